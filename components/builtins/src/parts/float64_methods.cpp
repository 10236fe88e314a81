#include "../compile_part.hpp"

namespace kufunc::detail {

void add_float64_methods(CompiledTable& table) {
  compile_part<TablePart::methods, DType::float64>(table);
}

}  // namespace kufunc::detail
