#include "../compile_part.hpp"

namespace kufunc::detail {

void add_complex128_methods(CompiledTable& table) {
  compile_part<TablePart::methods, DType::complex128>(table);
}

}  // namespace kufunc::detail
