#include "../compile_part.hpp"

namespace kufunc::detail {

template void compile_part<TablePart::products, DType::float16, DType::complex64,
                           DType::complex128>(CompiledTable&);

}  // namespace kufunc::detail
