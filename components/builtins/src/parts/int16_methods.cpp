#include "../compile_part.hpp"

namespace kufunc::detail {

void add_int16_methods(CompiledTable& table) {
  compile_part<TablePart::methods, DType::int16, DType::uint16>(table);
}

}  // namespace kufunc::detail
