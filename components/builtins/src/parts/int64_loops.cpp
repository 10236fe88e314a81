#include "../compile_part.hpp"

namespace kufunc::detail {

void add_int64_loops(CompiledTable& table) {
  compile_part<TablePart::loops, DType::int64, DType::uint64>(table);
}

}  // namespace kufunc::detail
