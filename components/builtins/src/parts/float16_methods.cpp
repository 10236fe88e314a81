#include "../compile_part.hpp"

namespace kufunc::detail {

void add_float16_methods(CompiledTable& table) {
  compile_part<TablePart::methods, DType::float16>(table);
}

}  // namespace kufunc::detail
