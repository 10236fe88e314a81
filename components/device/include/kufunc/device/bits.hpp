#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/scalars/scalar_types.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

// Each works on an integer's two's complement bits, at its own width.
namespace kufunc::device {

template <detail::Integer T>
KOKKOS_FORCEINLINE_FUNCTION int popc(T x) {
  return Kokkos::Experimental::popcount_builtin(static_cast<std::make_unsigned_t<T>>(x));
}

/// Counts the leading zeros, of which 0 has as many as the type has bits.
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
  const Word bits = detail::intrinsics::reverse_bits(Word{static_cast<std::make_unsigned_t<T>>(x)});
  return static_cast<T>(bits >> 8 * (sizeof(Word) - sizeof(T)));
}

/// Both values are evaluated, so there is no branch to take.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T selp(bool takes_first, T first, T second) {
  return takes_first ? first : second;
}

}  // namespace kufunc::device
