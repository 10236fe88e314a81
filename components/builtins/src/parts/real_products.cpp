#include "../compile_part.hpp"

namespace kufunc::detail {

void add_real_products(CompiledTable& table) {
  compile_part<TablePart::products, DType::float32, DType::float64>(table);
}

}  // namespace kufunc::detail
