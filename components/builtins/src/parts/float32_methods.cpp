#include "../compile_part.hpp"

namespace kufunc::detail {

void add_float32_methods(CompiledTable& table) {
  compile_part<TablePart::methods, DType::float32>(table);
}

}  // namespace kufunc::detail
