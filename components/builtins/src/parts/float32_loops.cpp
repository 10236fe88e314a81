#include "../compile_part.hpp"

namespace kufunc::detail {

void add_float32_loops(CompiledTable& table) {
  compile_part<TablePart::loops, DType::float32>(table);
}

}  // namespace kufunc::detail
