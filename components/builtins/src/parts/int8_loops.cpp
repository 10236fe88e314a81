#include "../compile_part.hpp"

namespace kufunc::detail {

void add_int8_loops(CompiledTable& table) {
  compile_part<TablePart::loops, DType::bool_, DType::int8, DType::uint8>(table);
}

}  // namespace kufunc::detail
