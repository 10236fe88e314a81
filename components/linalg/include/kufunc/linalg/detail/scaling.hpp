#pragma once

#include <kufunc/linalg/detail/numbers.hpp>
#include <kufunc/math/op/floating.hpp>

// Multiplication by a power of two does not round, so it keeps numbers in range at no cost in
// accuracy.
namespace kufunc::detail {

/// The power of two that brings a modulus to between a half and one; 0 if it is not finite.
KOKKOS_FORCEINLINE_FUNCTION int exponent_of(double modulus) {
  double mantissa = 0;
  std::int32_t exponent = 0;
  op::frexp{}(modulus, mantissa, exponent);
  return exponent;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T scaled(const T& x, int exponent) {
  if constexpr (Complex<T>) {
    return {scaled(x.real(), exponent), scaled(x.imag(), exponent)};
  } else {
    return op::ldexp{}(x, exponent);
  }
}

/// The sum of the squares of 2^30 numbers with this exponent is still finite.
inline constexpr int max_scaled_exponent = 480;

/// The factor that brings a matrix's largest entry up or down towards that, which leaves the most
/// room for small entries.
KOKKOS_FORCEINLINE_FUNCTION double scale_for(double largest) {
  return scaled(1.0, Kokkos::min(max_scaled_exponent - exponent_of(largest), 1000));
}

template <class Line>
KOKKOS_FORCEINLINE_FUNCTION double largest_part_in(Line x, int count) {
  double largest = 0;
  for (int i = 0; i < count; ++i) largest = larger_or_nan(largest, larger_part(x[i]));
  return largest;
}

/// Whether the reciprocal of a number with this modulus may overflow. Zero counts too.
KOKKOS_FORCEINLINE_FUNCTION bool is_subnormal(double modulus) { return modulus < 0x1p-1022; }

/// Whether a sum of squares is so small that its terms may have lost digits to underflow.
KOKKOS_FORCEINLINE_FUNCTION bool has_underflowed(double square) { return square < 0x1p-900; }

/// After this, any number but zero has a finite reciprocal and a normal square.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T scaled_up(const T& x) {
  return x * 0x1p600;
}

KOKKOS_FORCEINLINE_FUNCTION double scaled_down(double x) { return x * 0x1p-600; }

/// The factor for both sides of a division, which keeps a subnormal divisor's reciprocal finite.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION double division_scale(const T& divisor) {
  return is_subnormal(rough_modulus(divisor)) ? scaled_up(1.0) : 1;
}

/// `x / divisor`, also where the divisor's reciprocal overflows.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T quotient_of(const T& x, const T& divisor) {
  if constexpr (Complex<T>) {
    const double scale = division_scale(divisor);
    return x * scale * inverse_of(divisor * scale);
  } else {
    return x / divisor;
  }
}

}  // namespace kufunc::detail
