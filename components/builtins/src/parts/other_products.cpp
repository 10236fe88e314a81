#include "../compile_part.hpp"

namespace kufunc::detail {

void add_other_products(CompiledTable& table) {
  compile_part<TablePart::products, DType::float16, DType::complex64, DType::complex128>(table);
}

}  // namespace kufunc::detail
