#include "../compile_part.hpp"

namespace kufunc::detail {

template void compile_part<TablePart::methods, DType::int16, DType::uint16>(CompiledTable&);

}  // namespace kufunc::detail
