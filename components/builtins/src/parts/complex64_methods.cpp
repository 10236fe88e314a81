#include "../compile_part.hpp"

namespace kufunc::detail {

template void compile_part<TablePart::methods, DType::complex64>(CompiledTable&);

}  // namespace kufunc::detail
