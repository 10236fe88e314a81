#include "../compile_part.hpp"

namespace kufunc::detail {

void add_complex128_loops(CompiledTable& table) {
  compile_part<TablePart::loops, DType::complex128>(table);
}

}  // namespace kufunc::detail
