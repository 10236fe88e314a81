#pragma once

#include <kufunc/linalg/detail/routines.hpp>
#include <kufunc/math/detail/complex/complex_arithmetic.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

// These functions let one algorithm serve real and complex elements.
namespace kufunc::detail {

/// Matrices are factored in double precision, as NumPy does. In single precision, the product of
/// two small entries underflows, and one large entry rounds the others away.
template <class T>
using InDouble = std::conditional_t<Complex<T>, Kokkos::complex<double>, double>;
template <class T>
using InSingle = std::conditional_t<Complex<T>, Kokkos::complex<float>, float>;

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

/// The larger of two moduli, or NaN if either is.
template <Real T>
KOKKOS_FORCEINLINE_FUNCTION T larger_or_nan(T largest, T modulus) {
  return modulus > largest || Kokkos::isnan(modulus) ? modulus : largest;
}

/// This is within a factor of 1.5 of the modulus, and needs no square root. LAPACK pivots by it
/// too.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> rough_modulus(const T& x) {
  if constexpr (Complex<T>) {
    return Kokkos::abs(x.real()) + Kokkos::abs(x.imag());
  } else {
    return Kokkos::abs(x);
  }
}

/// Another estimate of the modulus, which cannot overflow. It is NaN if either part is.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION RealOf<T> larger_part(const T& x) {
  if constexpr (Complex<T>) {
    return larger_or_nan(Kokkos::abs(x.real()), Kokkos::abs(x.imag()));
  } else {
    return Kokkos::abs(x);
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T inverse_of(const T& x) {
  if constexpr (Complex<T>) {
    // Smith's method adds the parts, which overflows in the last binade.
    const double scale = rough_modulus(x) > 0x1p1023 ? 0.5 : 1.0;
    return complex_reciprocal(x * scale) * scale;
  } else {
    return 1 / x;
  }
}

/// Returns NaN in every part.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T no_answer() {
  if constexpr (Complex<T>) {
    return {no_answer<RealOf<T>>(), no_answer<RealOf<T>>()};
  } else {
    return not_a_number<T>();
  }
}

/// Writes column k of the identity.
template <class Line>
KOKKOS_FORCEINLINE_FUNCTION void set_unit_vector(Line column, int length, int k) {
  for (int i = 0; i < length; ++i) column[i] = i == k ? 1.0 : 0.0;
}

/// Rounds a result to the output's type, or writes NaN if the slice has no answer.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void set_result(T& output, const InDouble<T>& value,
                                            bool has_answer = true) {
  output = has_answer ? static_cast<T>(value) : no_answer<T>();
}

}  // namespace kufunc::detail
