#pragma once

#include <kufunc/math/detail/complex/exponential.hpp>

// The hyperbolic functions, from which the circular ones follow by symmetry.
namespace kufunc::detail {

/// Reflects in the line x = y. For an odd function f, reflected(f(reflected(z))) is -i f(iz).
KOKKOS_INLINE_FUNCTION Complex128 reflected(Complex128 z) { return {z.imag(), z.real()}; }

KOKKOS_INLINE_FUNCTION double cosh_times(double x, double factor) {
  const double size = Kokkos::abs(x);
  return size > largest_exponent ? exp_times(size, factor, 0.5) : Kokkos::cosh(x) * factor;
}

KOKKOS_INLINE_FUNCTION double sinh_times(double x, double factor) {
  if (Kokkos::abs(x) > largest_exponent) return cosh_times(x, x < 0 ? -factor : factor);
  return Kokkos::sinh(x) * factor;
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Complex128 complex_sinh(Complex128 z) {
  const double x = z.real();
  const double y = z.imag();
  if (y == 0) return {Kokkos::sinh(x), y};
  if (!Kokkos::isfinite(y) && (x == 0 || Kokkos::isinf(x))) return {x, not_a_number<double>()};
  return {sinh_times(x, Kokkos::cos(y)), cosh_times(x, Kokkos::sin(y))};
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Complex128 complex_cosh(Complex128 z) {
  const double x = z.real();
  const double y = z.imag();
  if (y == 0) return {Kokkos::cosh(x), Kokkos::signbit(x) ? -y : y};
  if (!Kokkos::isfinite(y) && x == 0) return {not_a_number<double>(), 0};
  if (!Kokkos::isfinite(y) && Kokkos::isinf(x)) return {infinity<double>(), not_a_number<double>()};
  return {cosh_times(x, Kokkos::cos(y)), sinh_times(x, Kokkos::sin(y))};
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Complex128 complex_tanh(Complex128 z) {
  const double x = z.real();
  const double y = z.imag();
  if (y == 0) return {Kokkos::tanh(x), y};
  if (!Kokkos::isfinite(y)) {
    if (Kokkos::isinf(x)) return {Kokkos::copysign(1., x), Kokkos::copysign(0., y)};
    return {x == 0 ? x : not_a_number<double>(), not_a_number<double>()};
  }
  const double cosine = Kokkos::cos(y);
  const double sine_cosine = Kokkos::sin(y) * cosine;
  // From here on the real part rounds to 1.
  if (Kokkos::abs(x) > 22) {
    const double decay = Kokkos::exp(-Kokkos::abs(x));
    return {Kokkos::copysign(1., x), 4 * sine_cosine * decay * decay};
  }
  const double sinh = Kokkos::sinh(x);
  const double divisor = sinh * sinh + cosine * cosine;
  return {sinh * Kokkos::cosh(x) / divisor, sine_cosine / divisor};
}

}  // namespace kufunc::detail
