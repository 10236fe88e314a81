#include <kufunc/ufunc/detail/scalars.hpp>
#include <kufunc/views/detail/text.hpp>

#include <cstring>

namespace kufunc::detail {

void throw_overflow(std::string_view name, Position position, const std::string& value,
                    DType dtype) {
  throw OverflowError(
      concat(name, ": ", position, " is ", value, ", which does not fit the loop's ", dtype));
}

void convert_scalar(Call& call, std::size_t i, DType dtype, std::byte* storage) {
  Operand& operand = call.operands[i];
  ArrayRef& array = call.arrays[i];
  if (operand.stored == dtype) return;

  visit_dtype(operand.stored, [&]<class From>(std::type_identity<From>) {
    From value{};
    std::memcpy(static_cast<void*>(&value), array.data, sizeof(From));
    visit_dtype(dtype, [&]<class To>(std::type_identity<To>) {
      const To converted =
          operand.type.weak ? adopt<To>(value, call.name, operand.position) : convert<To>(value);
      std::memcpy(storage, &converted, sizeof(To));
    });
  });
  operand.stored = dtype;
  array.data = storage;
  array.element_size = size_of(dtype);
}

}  // namespace kufunc::detail
