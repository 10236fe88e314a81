#include "../compile_part.hpp"

namespace kufunc::detail {

template void compile_part<TablePart::loops, DType::complex128>(CompiledTable&);

}  // namespace kufunc::detail
