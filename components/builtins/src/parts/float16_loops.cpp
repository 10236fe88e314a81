#include "../compile_part.hpp"

namespace kufunc::detail {

void add_float16_loops(CompiledTable& table) {
  compile_part<TablePart::loops, DType::float16>(table);
}

}  // namespace kufunc::detail
