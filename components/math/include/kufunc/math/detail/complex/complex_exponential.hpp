#pragma once

#include <kufunc/math/detail/complex/complex_arithmetic.hpp>
#include <kufunc/scalars/two_floats.hpp>

#include <cmath>

// Square roots, exponentials and logarithms with the special values of C99 Annex G. Like all the
// transcendental complex functions they compute in double, and stay out of line to keep kernels
// small.
KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

using Complex128 = Kokkos::complex<double>;

inline constexpr double ln2 = Kokkos::numbers::ln2;

/// This is just below where `exp` overflows.
inline constexpr double largest_exponent = 709;

/// A power of four that brings a modulus away from overflow and from the subnormals.
KOKKOS_INLINE_FUNCTION double safe_scale(double x, double y) {
  const double larger = ieee::fmax(ieee::fabs(x), ieee::fabs(y));
  if (larger > 0x1p1020) return 0.25;
  return larger < 0x1p-960 ? 0x1p108 : 1;
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Complex128 complex_sqrt(Complex128 z) {
  const double x = z.real();
  const double y = z.imag();
  if (ieee::isinf(y)) return {infinity<double>(), y};
  if (x == 0 && y == 0) return {0, y};
  const double scale = safe_scale(x, y);
  const double sum = ieee::fabs(x * scale) + ieee::hypot(x * scale, y * scale);
  const double larger = ieee::sqrt(sum / 2) / ieee::sqrt(scale);
  const double smaller = ieee::fabs(y) / (2 * larger);
  if (x < 0) return {smaller, ieee::copysign(larger, y)};
  return {larger, ieee::copysign(smaller, y)};
}

/// `weight * exp(x) * factor`, which may be finite though `exp(x)` is not.
KOKKOS_INLINE_FUNCTION double exp_times(double x, double factor, double weight = 1) {
  for (int step = 0; step < 2 && x > largest_exponent; ++step) {
    factor *= ieee::exp(largest_exponent);
    x -= largest_exponent;
    factor *= weight;
    weight = 1;
  }
  return weight * ieee::exp(x) * factor;
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Complex128 complex_exp(Complex128 z) {
  const double x = z.real();
  const double y = z.imag();
  if (y == 0) return {ieee::exp(x), y};
  if (ieee::isinf(x) && !ieee::isfinite(y)) {
    return x < 0 ? Complex128(0, ieee::copysign(0., y)) : Complex128(x, not_a_number<double>());
  }
  return {exp_times(x, ieee::cos(y)), exp_times(x, ieee::sin(y))};
}

/// The whole part of the exponent is applied exactly.
KOKKOS_INLINE_FUNCTION Complex128 complex_exp2(Complex128 z) {
  const double whole = ieee::fabs(z.real()) < 4096 ? ieee::trunc(z.real()) : 0;
  const Complex128 w = complex_exp({(z.real() - whole) * ln2, z.imag() * ln2});
  return {::ldexp(w.real(), static_cast<int>(whole)), ::ldexp(w.imag(), static_cast<int>(whole))};
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Complex128 complex_expm1(Complex128 z) {
  const Complex128 w = complex_exp(z);
  if (!(ieee::fabs(z.real()) < 1)) return {w.real() - 1, w.imag()};
  const double half_sine = ieee::sin(z.imag() / 2);
  return {ieee::expm1(z.real()) * ieee::cos(z.imag()) - 2 * half_sine * half_sine, w.imag()};
}

/// x² + y² + c, accurate though most of it cancels.
KOKKOS_INLINE_FUNCTION double norm_plus(double x, double y, double c) {
  return (TwoFloats<double>{c} + exact_product(x, x) + exact_product(y, y)).high;
}

/// Whether the logarithm of a rounded modulus would lose digits.
KOKKOS_INLINE_FUNCTION bool is_near_unit_circle(double x, double y) {
  const double norm = x * x + y * y;
  return norm > 0.4 && norm < 4;
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION double log_modulus(double x, double y) {
  if (is_near_unit_circle(x, y)) return ieee::log1p(norm_plus(x, y, -1)) / 2;
  const double scale = safe_scale(x, y);
  const double scaled = ieee::log(ieee::hypot(x * scale, y * scale));
  return scale == 1 ? scaled : scaled - ieee::log(scale);
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Complex128 complex_log(Complex128 z) {
  return {log_modulus(z.real(), z.imag()), ieee::atan2(z.imag(), z.real())};
}

KOKKOS_INLINE_FUNCTION Complex128 complex_log_times(Complex128 z, double factor) {
  const Complex128 w = complex_log(z);
  return {unfused_product(w.real(), factor), unfused_product(w.imag(), factor)};
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Complex128 complex_log1p(Complex128 z) {
  const double x = z.real();
  const double y = z.imag();
  const Complex128 w = complex_log({1 + x, y});
  if (!is_near_unit_circle(1 + x, y)) return w;
  return {ieee::log1p(norm_plus(x, y, 2 * x)) / 2, w.imag()};
}

}  // namespace kufunc::detail
KUFUNC_END_PRECISE
