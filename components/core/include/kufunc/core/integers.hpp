#pragma once

#include <kufunc/core/annotations.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// Converts a size, or an extent or stride of a View, to the signed type that kufunc counts in.
template <class Integer>
KOKKOS_FUNCTION constexpr std::int64_t as_signed(Integer value) {
  return static_cast<std::int64_t>(value);
}

template <std::integral Integer>
constexpr Integer ceil_div(Integer n, Integer divisor) {
  return (n + divisor - 1) / divisor;
}

template <std::integral Integer>
constexpr Integer round_up(Integer n, Integer multiple) {
  return ceil_div(n, multiple) * multiple;
}

/// The exponent of the greatest power of two that is at most `n`, or 0 if there is none.
constexpr int floor_log2(std::int64_t n) {
  return n <= 1 ? 0 : static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n))) - 1;
}

/// The exponent of the least power of two that is at least `n`.
constexpr int ceil_log2(std::int64_t n) {
  return n <= 1 ? 0 : static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n - 1)));
}

/// The least size that cuts `extent` into as few parts as `max_size` does, so that the last part is
/// not much shorter than the others.
constexpr std::int64_t even_part(std::int64_t extent, std::int64_t max_size) {
  return ceil_div(extent, ceil_div(extent, max_size));
}

}  // namespace kufunc::detail
