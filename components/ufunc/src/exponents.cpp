#include "exponents.hpp"

#include <kufunc/engine/detail/bounds.hpp>
#include <kufunc/ufunc/detail/staging.hpp>
#include <kufunc/views/detail/convert.hpp>
#include <kufunc/views/detail/describe.hpp>
#include <kufunc/views/detail/text.hpp>

#include <array>

namespace kufunc::detail {
namespace {

constexpr std::size_t exponent = 1;

std::int64_t scalar_value(const ArrayRef& scalar, DType dtype) {
  return visit_dtype(dtype, [&]<class T>(std::type_identity<T>) {
    return convert<std::int64_t>(load_unaligned<T>(scalar.data));
  });
}

/// The bounds of one input where another, if any, is true.
Bounds bounds_of(const Call& call, std::size_t input, DType as, std::optional<std::size_t> mask) {
  std::array arrays{call.arrays[input], call.arrays[mask.value_or(input)]};
  std::array operands{call.operands[input], call.operands[mask.value_or(input)]};
  Call reading = call;
  reading.input_count = mask ? 2 : 1;
  reading.arrays = std::span(arrays).first(reading.input_count);
  reading.operands = std::span(operands).first(reading.input_count);
  const Staging staging(reading);
  return integer_bounds(call.exec, call.name, arrays[0], operands[0].stored, as,
                        mask ? &arrays[1] : nullptr);
}

std::int64_t lowest_exponent(const Call& call, DType dtype) {
  std::optional<std::size_t> mask;
  if (const ArrayRef& last = call.arrays[call.input_count - 1]; call.masked) {
    if (last.is_scalar && scalar_value(last, DType::bool_) == 0) return 0;
    if (!last.is_scalar) mask = call.input_count - 1;
  }
  if (!call.arrays[exponent].is_scalar) return bounds_of(call, exponent, dtype, mask).lowest;
  const std::int64_t value = scalar_value(call.arrays[exponent], dtype);
  const bool unused = value < 0 && mask && bounds_of(call, *mask, dtype, {}).highest == 0;
  return unused ? 0 : value;
}

}  // namespace

void check_exponents(const Call& call, DType dtype) {
  const DType stored = call.operands[exponent].stored;
  const bool never_negative = kind_of(stored) <= Kind::unsigned_integer && can_cast(stored, dtype);
  if (kind_of(dtype) != Kind::signed_integer || never_negative) return;
  if (const std::int64_t lowest = lowest_exponent(call, dtype); lowest < 0) {
    throw ValueError(concat(call.name, ": ", call.operands[exponent], " holds ", lowest,
                            ", and integers to negative integer powers are not allowed"));
  }
}

}  // namespace kufunc::detail
