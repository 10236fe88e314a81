#include "../compile_part.hpp"

namespace kufunc::detail {

void add_int8_methods(CompiledTable& table) {
  compile_part<TablePart::methods, DType::bool_, DType::int8, DType::uint8>(table);
}

}  // namespace kufunc::detail
