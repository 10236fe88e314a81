#include "../compile_part.hpp"

namespace kufunc::detail {

void add_int32_loops(CompiledTable& table) {
  compile_part<TablePart::loops, DType::int32, DType::uint32>(table);
}

}  // namespace kufunc::detail
