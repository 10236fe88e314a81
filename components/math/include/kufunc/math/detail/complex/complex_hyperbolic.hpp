#pragma once

#include <kufunc/math/detail/complex/complex_exponential.hpp>

// The hyperbolic functions, from which the circular ones follow by symmetry.
KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

/// Reflects in the line x = y. For an odd function f, reflected(f(reflected(z))) is -i f(iz).
KOKKOS_INLINE_FUNCTION Complex128 reflected(Complex128 z) { return {z.imag(), z.real()}; }

KOKKOS_INLINE_FUNCTION double cosh_times(double x, double factor) {
  const double size = ieee::fabs(x);
  return size > largest_exponent ? exp_times(size, factor, 0.5) : ieee::cosh(x) * factor;
}

KOKKOS_INLINE_FUNCTION double sinh_times(double x, double factor) {
  if (ieee::fabs(x) > largest_exponent) return cosh_times(x, x < 0 ? -factor : factor);
  return ieee::sinh(x) * factor;
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Complex128 complex_sinh(Complex128 z) {
  const double x = z.real();
  const double y = z.imag();
  if (y == 0) return {ieee::sinh(x), y};
  if (!ieee::isfinite(y) && (x == 0 || ieee::isinf(x))) return {x, not_a_number<double>()};
  return {sinh_times(x, ieee::cos(y)), cosh_times(x, ieee::sin(y))};
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Complex128 complex_cosh(Complex128 z) {
  const double x = z.real();
  const double y = z.imag();
  if (y == 0) return {ieee::cosh(x), ieee::signbit(x) ? -y : y};
  if (!ieee::isfinite(y) && x == 0) return {not_a_number<double>(), 0};
  if (!ieee::isfinite(y) && ieee::isinf(x)) return {infinity<double>(), not_a_number<double>()};
  return {cosh_times(x, ieee::cos(y)), sinh_times(x, ieee::sin(y))};
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Complex128 complex_tanh(Complex128 z) {
  const double x = z.real();
  const double y = z.imag();
  if (y == 0) return {ieee::tanh(x), y};
  if (!ieee::isfinite(y)) {
    if (ieee::isinf(x)) return {ieee::copysign(1., x), ieee::copysign(0., y)};
    return {x == 0 ? x : not_a_number<double>(), not_a_number<double>()};
  }
  const double cosine = ieee::cos(y);
  const double sine_cosine = ieee::sin(y) * cosine;
  // From here on the real part rounds to 1.
  if (ieee::fabs(x) > 22) {
    const double decay = ieee::exp(-ieee::fabs(x));
    return {ieee::copysign(1., x), 4 * sine_cosine * decay * decay};
  }
  const double sinh = ieee::sinh(x);
  const double divisor = sinh * sinh + cosine * cosine;
  return {sinh * ieee::cosh(x) / divisor, sine_cosine / divisor};
}

}  // namespace kufunc::detail
KUFUNC_END_PRECISE
