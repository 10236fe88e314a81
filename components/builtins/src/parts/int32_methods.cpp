#include "../compile_part.hpp"

namespace kufunc::detail {

template void compile_part<TablePart::methods, DType::int32, DType::uint32>(CompiledTable&);

}  // namespace kufunc::detail
