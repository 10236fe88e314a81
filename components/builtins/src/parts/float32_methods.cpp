#include "../compile_part.hpp"

namespace kufunc::detail {

template void compile_part<TablePart::methods, DType::float32>(CompiledTable&);

}  // namespace kufunc::detail
