#pragma once

#include <kufunc/linalg/detail/routines.hpp>
#include <kufunc/math/detail/complex/arithmetic.hpp>
#include <kufunc/math/op/floating.hpp>

#include <Kokkos_Core.hpp>

// What lets one algorithm serve real and complex elements.
namespace kufunc::detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T conjugated(const T& x) {
  if constexpr (Complex<T>) {
    return {x.real(), -x.imag()};
  } else {
    return x;
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> squared_modulus(const T& x) {
  if constexpr (Complex<T>) {
    return x.real() * x.real() + x.imag() * x.imag();
  } else {
    return x * x;
  }
}

/// Within a factor of 1.5 of the modulus, without a square root. LAPACK pivots by it too.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> rough_modulus(const T& x) {
  if constexpr (Complex<T>) {
    return Kokkos::abs(x.real()) + Kokkos::abs(x.imag());
  } else {
    return Kokkos::abs(x);
  }
}

/// The larger of two moduli, or NaN if either is.
template <Real T>
KOKKOS_FORCEINLINE_FUNCTION T larger_or_nan(T largest, T modulus) {
  return modulus > largest || Kokkos::isnan(modulus) ? modulus : largest;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T inverse_of(const T& x) {
  if constexpr (Complex<T>) {
    return complex_reciprocal(x);
  } else {
    return 1 / x;
  }
}

/// NaN in every part.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T no_answer() {
  if constexpr (Complex<T>) {
    return {no_answer<RealOf<T>>(), no_answer<RealOf<T>>()};
  } else {
    return not_a_number<T>();
  }
}

/// The power of two that brings a modulus to between a half and one; 0 if it is not finite.
template <Real T>
KOKKOS_FORCEINLINE_FUNCTION int exponent_of(T modulus) {
  T mantissa{};
  std::int32_t exponent = 0;
  op::frexp{}(modulus, mantissa, exponent);
  return exponent;
}

/// Multiplies by a power of two, which does not round.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T scaled(const T& x, std::int64_t exponent) {
  if constexpr (Complex<T>) {
    return {scaled(x.real(), exponent), scaled(x.imag(), exponent)};
  } else {
    return op::ldexp{}(x, exponent);
  }
}

}  // namespace kufunc::detail
