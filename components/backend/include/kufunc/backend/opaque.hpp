#pragma once

#include <kufunc/backend/fast_math.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

// Ways to hide a value from the optimiser.
KUFUNC_BEGIN_PRECISE
namespace kufunc::detail::ieee {

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// Returns `x`, of which the compiler then knows nothing, provided that it cannot see that `zero`
/// is 0. Unlike assembly on the value itself, this lets loops vectorise.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T hidden_by(std::uint32_t zero, T x) {
  const auto zeros = static_cast<Bits<T>>(std::uint64_t{zero} << 32 | zero);
  return Kokkos::bit_cast<T>(Kokkos::bit_cast<Bits<T>>(x) ^ zeros);
}

/// Returns `x`, which fast math can then neither merge with its neighbours nor take to be finite.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T opaque(T x) {
#ifdef KUFUNC_DETAIL_FAST_MATH
  if constexpr (sizeof(T) <= 8) {
#ifdef __SYCL_DEVICE_ONLY__
    const volatile std::uint32_t zero = 0;
#else
    std::uint32_t zero = 0;
    asm("" : "+r"(zero));
#endif
    x = hidden_by(zero, x);
  }
#endif
  return x;
}

}  // namespace kufunc::detail::ieee
KUFUNC_END_PRECISE
