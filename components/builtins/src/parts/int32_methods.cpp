#include "../compile_part.hpp"

namespace kufunc::detail {

void add_int32_methods(CompiledTable& table) {
  compile_part<TablePart::methods, DType::int32, DType::uint32>(table);
}

}  // namespace kufunc::detail
