#include "../compile_part.hpp"

namespace kufunc::detail {

template void compile_part<TablePart::products, DType::float32, DType::float64>(CompiledTable&);

}  // namespace kufunc::detail
