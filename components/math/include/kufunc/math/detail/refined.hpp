#pragma once

#include <kufunc/math/detail/scalar_function.hpp>
#include <kufunc/scalars/two_floats.hpp>

#include <cmath>

// float64 functions for devices. CUDA's own are up to 2.3 ULP out, which fails NumPy's accuracy
// tests, and miss whole numbers: pow(3, 1), log2(8) and hypot(63, 84) are all inexact.
KUFUNC_BEGIN_PRECISE
namespace kufunc::detail::refined {

using Wide = TwoFloats<double>;

/// Beyond these magnitudes the library's simple formulas are good enough.
inline constexpr double small = 1e-8;
inline constexpr double large = 1e8;

KOKKOS_INLINE_FUNCTION double log(Wide x) { return ieee::log(x.high) + x.low / x.high; }

KOKKOS_INLINE_FUNCTION double log2(double x) {
  int exponent = 0;
  const double mantissa = std::frexp(x, &exponent);
  const bool low = mantissa < Kokkos::numbers::sqrt2 / 2;
  return ieee::log2(low ? 2 * mantissa : mantissa) + (low ? exponent - 1 : exponent);
}

KOKKOS_INLINE_FUNCTION double pow(double base, double exponent) {
  if (exponent == 0.5 && base > 0) return ieee::sqrt(base);
  if (ieee::fabs(exponent) <= 1024 && exponent == ieee::trunc(exponent)) {
    Wide result{1};
    Wide square{base};
    for (auto bits = magnitude(static_cast<int>(exponent)); bits != 0; bits >>= 1U) {
      if ((bits & 1U) != 0) result = result * square;
      square = square * square;
    }
    const double size = ieee::fabs(result.high);
    if (size > 1e-290 && size < infinity<double>())
      return exponent < 0 ? (Wide{1} / result).high : result.high;
  }
  return ieee::pow(base, exponent);
}

KOKKOS_INLINE_FUNCTION double hypot(double x, double y) {
  const double larger = ieee::fmax(ieee::fabs(x), ieee::fabs(y));
  if (larger < 1e-140 || !ieee::isfinite(larger)) return ieee::hypot(x, y);
  // CUDA's own overflows at the largest finite number.
  const double scale = larger > 1e150 ? 0x1p-600 : 1;
  const double a = x * scale;
  const double b = y * scale;
  return square_root(exact_product(a, a) + exact_product(b, b)).high *
         (larger > 1e150 ? 0x1p600 : 1);
}

/// This one is for hosts, since glibc's misses whole numbers such as cbrt(27). It takes one step of
/// Newton's method, on a scale where the cube's two parts neither overflow nor underflow.
KOKKOS_INLINE_FUNCTION double cbrt(double x) {
  if (!ieee::isfinite(x) || x == 0) return ieee::cbrt(x);
  const double scale = ieee::fabs(x) < 1 ? 0x1p50 : 0x1p-50;
  const double scaled = x * (scale * scale * scale);
  const double root = ieee::cbrt(scaled);
  const Wide cube = exact_product(root, root) * Wide{root};
  return (root + ((scaled - cube.high) - cube.low) / (3 * root * root)) / scale;
}

/// Refines the library's value by one step of Newton's method, with the sine from its series.
KOKKOS_INLINE_FUNCTION Wide asin_up_to_half(Wide x) {
  const double angle = ieee::asin(x.high);
  double tail = 0;  // sin(angle) is angle * (1 + tail)
  for (int n = 17; n > 1; n -= 2) tail = angle * angle * (-1. / (n * (n - 1))) * (1 + tail);
  return {angle, ((x.high - angle) - angle * tail + x.low) / ieee::sqrt(1 - x.high * x.high)};
}

/// Near ±1, this uses arcsin x = pi/2 - 2 arcsin(sqrt((1 - x) / 2)).
KOKKOS_INLINE_FUNCTION double asin(double x) {
  const double size = ieee::fabs(x);
  if (size < small || size >= 1) return ieee::asin(x);
  const bool near_one = size > 0.5;
  const Wide angle = asin_up_to_half(near_one ? square_root(Wide{(1 - size) / 2}) : Wide{size});
  const Wide half_pi{Kokkos::numbers::pi / 2, 6.123233995736766e-17};
  const Wide result = near_one ? half_pi + Wide{-2 * angle.high, -2 * angle.low} : angle;
  return ieee::copysign(result.high + result.low, x);
}

KOKKOS_INLINE_FUNCTION double asinh(double x) {
  const double size = ieee::fabs(x);
  if (size < small || size > large) return ieee::asinh(x);
  return ieee::copysign(log(Wide{size} + square_root(exact_product(x, x) + Wide{1})), x);
}

KOKKOS_INLINE_FUNCTION double acosh(double x) {
  if (x <= 1 || x > large) return ieee::acosh(x);
  return log(Wide{x} + square_root(exact_product(x, x) + Wide{-1}));
}

KOKKOS_INLINE_FUNCTION double atanh(double x) {
  const double size = ieee::fabs(x);
  if (size < small || size >= 1) return ieee::atanh(x);
  return ieee::copysign(log(exact_sum(1., size) / exact_sum(1., -size)) / 2, x);
}

/// Whether a scalar function should use these.
template <Real T>
KOKKOS_FORCEINLINE_FUNCTION bool serves() {
  KOKKOS_IF_ON_DEVICE((return std::same_as<T, double>;))
  KOKKOS_IF_ON_HOST((return false;))
}

}  // namespace kufunc::detail::refined
KUFUNC_END_PRECISE
