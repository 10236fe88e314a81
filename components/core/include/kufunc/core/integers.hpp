#pragma once

#include <Kokkos_Macros.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// The number, by Kokkos's convention unsigned, that a View gives for an extent or a stride.
template <class Integer>
KOKKOS_FUNCTION constexpr std::int64_t as_signed(Integer value) {
  return static_cast<std::int64_t>(value);
}

template <std::integral Integer>
constexpr Integer ceil_div(Integer n, Integer divisor) {
  return (n + divisor - 1) / divisor;
}

}  // namespace kufunc::detail
