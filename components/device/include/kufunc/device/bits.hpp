#pragma once

#include <kufunc/scalars/scalar_types.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

// Each works on an integer's two's complement bits, at its own width.
namespace kufunc::device {

template <detail::Integer T>
KOKKOS_FORCEINLINE_FUNCTION int popc(T x) {
  return Kokkos::Experimental::popcount_builtin(static_cast<std::make_unsigned_t<T>>(x));
}

/// The width for 0.
template <detail::Integer T>
KOKKOS_FORCEINLINE_FUNCTION int clz(T x) {
  return Kokkos::Experimental::countl_zero_builtin(static_cast<std::make_unsigned_t<T>>(x));
}

/// The position of the lowest set bit, counting from 1; 0 for 0.
template <detail::Integer T>
KOKKOS_FORCEINLINE_FUNCTION int ffs(T x) {
  const auto bits = static_cast<std::make_unsigned_t<T>>(x);
  return bits == 0 ? 0 : Kokkos::Experimental::countr_zero_builtin(bits) + 1;
}

/// The bits in reverse order.
template <detail::Integer T>
KOKKOS_FORCEINLINE_FUNCTION T brev(T x) {
  using Word = std::conditional_t<sizeof(T) <= 4, unsigned, unsigned long long>;
  Word bits = static_cast<std::make_unsigned_t<T>>(x);
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  bits =
      sizeof(Word) == 4 ? __brev(static_cast<unsigned>(bits)) : static_cast<Word>(__brevll(bits));
#else
  // Swaps the halves, then the halves of those, and so on.
  Word lower = ~Word{0};
  for (unsigned half = 4 * sizeof(Word); half > 0; half /= 2) {
    lower ^= lower << half;
    bits = (bits >> half & lower) | (bits & lower) << half;
  }
#endif
  return static_cast<T>(bits >> 8 * (sizeof(Word) - sizeof(T)));
}

/// Both values are evaluated, so there is no branch to take.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T selp(bool takes_first, T first, T second) {
  return takes_first ? first : second;
}

}  // namespace kufunc::device
