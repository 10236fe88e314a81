#include "exponents.hpp"

#include <kufunc/call/staging.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/engine/map/bounds.hpp>
#include <kufunc/scalars/convert.hpp>
#include <kufunc/views/detail/describe.hpp>

#include <array>
#include <limits>

namespace kufunc::detail {
namespace {

constexpr std::size_t exponent = 1;

std::int64_t scalar_value(const ArrayRef& scalar, DType dtype) {
  return visit_dtype(dtype, [&]<class T>(std::type_identity<T>) {
    return convert<std::int64_t>(load_unaligned<T>(scalar.data));
  });
}

/// A value of one input that is not allowed, where another input, if any, is true.
std::optional<std::int64_t> outlier_of(const Call& call, std::size_t input, DType as,
                                       std::optional<std::size_t> mask, Bounds allowed) {
  std::array arrays{call.arrays[input], call.arrays[mask.value_or(input)]};
  std::array operands{call.operands[input], call.operands[mask.value_or(input)]};
  Call reading = call;
  reading.input_count = mask ? 2 : 1;
  reading.arrays = std::span(arrays).first(reading.input_count);
  reading.operands = std::span(operands).first(reading.input_count);
  const Staging staging(reading);
  return find_outlier(call.exec, call.name, arrays[0], operands[0].stored, as,
                      mask ? &arrays[1] : nullptr, allowed);
}

/// It gives 0 if none is negative.
std::int64_t lowest_exponent(const Call& call, DType dtype) {
  std::optional<std::size_t> mask;
  if (const ArrayRef& last = call.arrays[call.input_count - 1]; call.masked) {
    if (last.is_scalar && scalar_value(last, DType::bool_) == 0) return 0;
    if (!last.is_scalar) mask = call.input_count - 1;
  }
  if (!call.arrays[exponent].is_scalar)
    return outlier_of(call, exponent, dtype, mask, {0, std::numeric_limits<std::int64_t>::max()})
        .value_or(0);
  const std::int64_t value = scalar_value(call.arrays[exponent], dtype);
  const bool unused = value < 0 && mask && !outlier_of(call, *mask, dtype, {}, {0, 0});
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
