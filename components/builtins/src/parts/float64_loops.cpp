#include "../compile_part.hpp"

namespace kufunc::detail {

template void compile_part<TablePart::loops, DType::float64>(CompiledTable&);

}  // namespace kufunc::detail
