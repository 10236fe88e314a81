#pragma once

#include <kufunc/core/integers.hpp>
#include <kufunc/scalars/ieee.hpp>
#include <kufunc/views/detail/axis_values.hpp>

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// A lazy operand learns its index from an input whose elements are their own addresses, because
/// the engine reorders and merges axes. That input starts here, where no memory lies.
inline constexpr std::uintptr_t counting_origin = std::uintptr_t{1} << 60;

KOKKOS_FORCEINLINE_FUNCTION const std::byte* counting_start() {
  return reinterpret_cast<const std::byte*>(counting_origin);  // NOLINT(*-no-int-to-ptr)
}

/// How far an element of that input lies from the first.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t count_at(const std::byte* address) {
  return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(address) - counting_origin);
}

[[noreturn]] void throw_bad_range(const char* message);
[[noreturn]] void throw_long_range();

/// The length of `arange`. Throws ValueError for a step of 0, and ShapeError beyond `max_elements`.
KOKKOS_INLINE_FUNCTION std::int64_t count_range(std::int64_t start, std::int64_t stop,
                                                std::int64_t step) {
  if (step == 0)
    KUFUNC_THROW_OR_ABORT(throw_bad_range("arange: the step is 0"), "arange's step is 0.");
  if (step > 0 ? stop <= start : stop >= start) return 0;
  // Unsigned, since the distance may exceed 2^63.
  const auto toward_stop = [&](std::uint64_t x) { return step > 0 ? x : 0 - x; };
  const std::uint64_t distance =
      toward_stop(static_cast<std::uint64_t>(stop) - static_cast<std::uint64_t>(start));
  const std::uint64_t count = (distance - 1) / toward_stop(static_cast<std::uint64_t>(step)) + 1;
  if (count > max_elements) KUFUNC_THROW_OR_ABORT(throw_long_range(), "arange is too long.");
  return as_signed(count);
}

/// The length of a real `arange`, which also throws ValueError for NaN.
KOKKOS_INLINE_FUNCTION std::int64_t count_range(double start, double stop, double step) {
  if (step == 0)
    KUFUNC_THROW_OR_ABORT(throw_bad_range("arange: the step is 0"), "arange's step is 0.");
  const double steps = (stop - start) / step;
  if (ieee::isnan(steps)) {
    KUFUNC_THROW_OR_ABORT(throw_bad_range("arange: (stop - start) / step is NaN"),
                          "arange's length is NaN.");
  }
  // A quotient that underflows still leaves room for the start.
  if (steps == 0) return stop != start && (stop > start) == (step > 0) ? 1 : 0;
  if (steps > static_cast<double>(max_elements))
    KUFUNC_THROW_OR_ABORT(throw_long_range(), "arange is too long.");
  return steps < 0 ? 0 : static_cast<std::int64_t>(Kokkos::ceil(steps));
}

}  // namespace kufunc::detail
