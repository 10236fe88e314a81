#pragma once

#include <kufunc/scalars/ieee.hpp>

#include <cmath>
#include <concepts>
#include <limits>

namespace kufunc::detail {

// These are variables, because a kernel may not call the standard library's constexpr functions.
template <class T>
inline constexpr T lowest = std::numeric_limits<T>::lowest();
template <class T>
inline constexpr T highest = std::numeric_limits<T>::max();

/// Truncates. C++ leaves NaN and values out of range undefined, and hosts and GPUs differ on them.
template <std::integral To, std::floating_point From>
KOKKOS_FORCEINLINE_FUNCTION To saturate(From x) {
  // The largest integer may round up to a power of two, which is then the first value beyond it.
  constexpr auto limit = static_cast<From>(highest<To>);
  if constexpr (has_fast_math) {
    if (ieee::isnan(x)) return 0;
  }
  // A host branches where a GPU selects, so there one test settles the usual case.
  KOKKOS_IF_ON_HOST(
      (if (std::signed_integral<To> && std::abs(x) < limit) [[likely]] return static_cast<To>(x);))
  if (x >= limit) return highest<To>;
  if (x > static_cast<From>(lowest<To>)) return static_cast<To>(x);
  return x <= static_cast<From>(lowest<To>) ? lowest<To> : To{0};
}

}  // namespace kufunc::detail
