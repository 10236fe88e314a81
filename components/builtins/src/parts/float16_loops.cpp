#include "../compile_part.hpp"

namespace kufunc::detail {

template void compile_part<TablePart::loops, DType::float16>(CompiledTable&);

}  // namespace kufunc::detail
