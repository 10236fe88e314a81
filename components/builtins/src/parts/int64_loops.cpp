#include "../compile_part.hpp"

namespace kufunc::detail {

template void compile_part<TablePart::loops, DType::int64, DType::uint64>(CompiledTable&);

}  // namespace kufunc::detail
