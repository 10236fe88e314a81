#include "../compile_part.hpp"

namespace kufunc::detail {

void add_int64_methods(CompiledTable& table) {
  compile_part<TablePart::methods, DType::int64, DType::uint64>(table);
}

}  // namespace kufunc::detail
