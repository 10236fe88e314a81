#include "../compile_part.hpp"

namespace kufunc::detail {

template void compile_part<TablePart::loops, DType::bool_, DType::int8, DType::uint8>(
    CompiledTable&);

}  // namespace kufunc::detail
