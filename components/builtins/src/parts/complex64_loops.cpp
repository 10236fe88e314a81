#include "../compile_part.hpp"

namespace kufunc::detail {

void add_complex64_loops(CompiledTable& table) {
  compile_part<TablePart::loops, DType::complex64>(table);
}

}  // namespace kufunc::detail
