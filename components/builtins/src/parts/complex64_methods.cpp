#include "../compile_part.hpp"

namespace kufunc::detail {

void add_complex64_methods(CompiledTable& table) {
  compile_part<TablePart::methods, DType::complex64>(table);
}

}  // namespace kufunc::detail
