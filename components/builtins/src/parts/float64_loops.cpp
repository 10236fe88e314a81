#include "../compile_part.hpp"

namespace kufunc::detail {

void add_float64_loops(CompiledTable& table) {
  compile_part<TablePart::loops, DType::float64>(table);
}

}  // namespace kufunc::detail
