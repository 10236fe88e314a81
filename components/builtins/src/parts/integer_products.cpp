#include "../compile_part.hpp"

namespace kufunc::detail {

void add_integer_products(CompiledTable& table) {
  compile_part<TablePart::products, DType::bool_, DType::int8, DType::uint8, DType::int16,
               DType::uint16, DType::int32, DType::uint32, DType::int64, DType::uint64>(table);
}

}  // namespace kufunc::detail
