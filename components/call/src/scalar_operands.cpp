#include <kufunc/call/scalar_operands.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/views/detail/describe.hpp>

#include <cstring>

namespace kufunc::detail {

void throw_overflow(std::string_view name, Position position, const std::string& value,
                    DType dtype) {
  throw OverflowError(
      concat(name, ": ", position, " is ", value, ", which does not fit the loop's ", dtype));
}

bool scalar_fits(const Call& call, std::size_t i, DType dtype) {
  const Operand& operand = call.operands[i];
  if (!operand.type.weak || !is_integer(operand.stored)) return true;
  return visit_dtype(dtype, [&]<class To>(std::type_identity<To>) {
    const std::byte* const value = call.arrays[i].data;
    return operand.stored == DType::int64 ? fits<To>(load_unaligned<std::int64_t>(value))
                                          : fits<To>(load_unaligned<std::uint64_t>(value));
  });
}

void clamp_bound(Call& call, std::size_t i, DType dtype) {
  if (scalar_fits(call, i, dtype)) return;
  Operand& operand = call.operands[i];
  visit_dtype(dtype, [&]<class To>(std::type_identity<To>) {
    const auto clamp = [&]<class Value>(Value bound) {
      const auto clamped = clamped_bound<To>(bound, i);
      std::memcpy(operand.value, &clamped, sizeof(Value));
    };
    if (operand.stored == DType::int64) {
      clamp(load_unaligned<std::int64_t>(call.arrays[i].data));
    } else {
      clamp(load_unaligned<std::uint64_t>(call.arrays[i].data));
    }
  });
  call.arrays[i].data = operand.value;
}

void convert_scalar(Call& call, std::size_t i, DType dtype) {
  Operand& operand = call.operands[i];
  ArrayRef& array = call.arrays[i];
  if (operand.stored == dtype) return;

  visit_dtype(operand.stored, [&]<class From>(std::type_identity<From>) {
    const auto value = load_unaligned<From>(array.data);
    visit_dtype(dtype, [&]<class To>(std::type_identity<To>) {
      const To converted =
          operand.type.weak ? adopt<To>(value, call.name, operand.position) : convert<To>(value);
      std::memcpy(operand.value, &converted, sizeof(To));
    });
  });
  operand.stored = dtype;
  array.data = operand.value;
  array.element_size = size_of(dtype);
}

}  // namespace kufunc::detail
