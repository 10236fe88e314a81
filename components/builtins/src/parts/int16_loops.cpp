#include "../compile_part.hpp"

namespace kufunc::detail {

void add_int16_loops(CompiledTable& table) {
  compile_part<TablePart::loops, DType::int16, DType::uint16>(table);
}

}  // namespace kufunc::detail
