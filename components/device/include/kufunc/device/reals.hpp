#pragma once

#include <kufunc/scalars/convert.hpp>
#include <kufunc/scalars/float16.hpp>
#include <kufunc/scalars/libm.hpp>
#include <kufunc/scalars/two_floats.hpp>

#include <Kokkos_Core.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>

KUFUNC_BEGIN_PRECISE
namespace kufunc {
namespace detail {

/// The nearest double, which `pow` does not give on every backend. It multiplies fives in twice the
/// precision, and the twos are exact.
KOKKOS_INLINE_FUNCTION double power_of_ten(std::int64_t exponent) {
  const auto twos = static_cast<int>(Kokkos::min<std::int64_t>(exponent, 400));
  TwoFloats<double> power{1};
  TwoFloats<double> square{5};
  for (int rest = twos; rest > 0; rest /= 2, square = square * square) {
    if (rest % 2 == 1) power = power * square;
  }
  return std::ldexp(power.high, twos);
}

}  // namespace detail

namespace device {

/// `a * b + c`, rounded once.
template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T fma(T a, T b, T c) {
  return detail::ieee::fma(a, b, c);
}
KOKKOS_FORCEINLINE_FUNCTION float16 fma(float16 a, float16 b, float16 c) {
  return float16::from_bits(detail::half_fma(a.bits(), b.bits(), c.bits()));
}

template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T cbrt(T x) {
  return detail::ieee::cbrt(x);
}

/// The nearest integer, ties to even. It saturates, and NaN gives 0.
template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t round(T x) {
  return detail::convert<std::int64_t>(detail::ieee::rint(x));
}

/// Rounds to so many decimals, ties to even, working in double as NumPy does.
template <std::floating_point T>
KOKKOS_INLINE_FUNCTION T round(T x, int decimals) {
  if (!detail::ieee::isfinite(x)) return x;
  if (decimals < 0) {
    const double unit = detail::power_of_ten(-std::int64_t{decimals});
    const double units = detail::ieee::rint(x / unit);
    return static_cast<T>(units == 0 ? units : units * unit);
  }
  // The scale is two factors, since one could overflow where the product does not.
  const double first = detail::power_of_ten(decimals > 22 ? decimals - 22 : decimals);
  const double second = decimals > 22 ? 1e22 : 1;
  const double scaled = x * first * second;
  if (!detail::ieee::isfinite(scaled)) return x;
  return static_cast<T>(detail::ieee::rint(scaled) / second / first);
}

// These skip a NaN, and compute in the wider type.
template <std::floating_point A, std::floating_point B>
KOKKOS_FORCEINLINE_FUNCTION auto max(A a, B b) {
  return detail::ieee::fmax(a, b);
}
template <std::floating_point A, std::floating_point B>
KOKKOS_FORCEINLINE_FUNCTION auto min(A a, B b) {
  return detail::ieee::fmin(a, b);
}

// As in Numba, these give the second for a tie or a NaN.
KOKKOS_FORCEINLINE_FUNCTION float16 hmax(float16 a, float16 b) { return a > b ? a : b; }
KOKKOS_FORCEINLINE_FUNCTION float16 hmin(float16 a, float16 b) { return a < b ? a : b; }

KOKKOS_FORCEINLINE_FUNCTION float16 habs(float16 x) {
  return float16::from_bits(x.bits() & 0x7FFFU);
}

}  // namespace device
}  // namespace kufunc
KUFUNC_END_PRECISE
