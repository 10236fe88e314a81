#include "../compile_part.hpp"

namespace kufunc::detail {

template void compile_part<TablePart::products, DType::bool_, DType::int8, DType::uint8,
                           DType::int16, DType::uint16, DType::int32, DType::uint32, DType::int64,
                           DType::uint64>(CompiledTable&);

}  // namespace kufunc::detail
