#pragma once

#include <kufunc/math/detail/complex/complex_exponential.hpp>

// The inverse circular and hyperbolic functions, after W. Kahan, "Branch cuts for complex
// elementary functions" (1987). The sign of a zero picks the side of a cut.
KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

inline constexpr double half_pi = Kokkos::numbers::pi / 2;

/// arcsin z and arccos z, whose imaginary parts differ only in sign.
struct Arcs {
  double sine_real;
  double cosine_real;
  double sine_imag;
};

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Arcs complex_arcs(Complex128 z) {
  const double x = z.real();
  const double y = z.imag();
  const double height = ieee::fabs(y);
  // For large z, 1 - z² rounds to -z².
  if (ieee::fmax(ieee::fabs(x), height) > 1e9) {
    return {ieee::atan2(x, height), ieee::atan2(height, x),
            ieee::copysign(log_modulus(x, y) + ln2, y)};
  }
  if (x == 0) return {x, half_pi, ieee::asinh(y)};
  // Close to the real segment, the products below would underflow.
  if (ieee::fabs(x) < 1 && height < 1e-150) {
    return {ieee::asin(x), ieee::acos(x), y / ieee::sqrt((1 - x) * (1 + x))};
  }
  const Complex128 below = complex_sqrt({1 - x, -y});
  const Complex128 above = complex_sqrt({1 + x, y});
  return {ieee::atan2(x, below.real() * above.real() - below.imag() * above.imag()),
          2 * ieee::atan2(below.real(), above.real()),
          ieee::asinh(below.real() * above.imag() - below.imag() * above.real())};
}

KOKKOS_INLINE_FUNCTION Complex128 complex_arcsin(Complex128 z) {
  const Arcs arcs = complex_arcs(z);
  return {arcs.sine_real, arcs.sine_imag};
}

KOKKOS_INLINE_FUNCTION Complex128 complex_arccos(Complex128 z) {
  const Arcs arcs = complex_arcs(z);
  return {arcs.cosine_real, -arcs.sine_imag};
}

KOKKOS_INLINE_FUNCTION Complex128 complex_arccosh(Complex128 z) {
  const Arcs arcs = complex_arcs(z);
  return {ieee::fabs(arcs.sine_imag), ieee::copysign(arcs.cosine_real, z.imag())};
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Complex128 complex_arctanh(Complex128 z) {
  const double x = ieee::fabs(z.real());
  const double y = ieee::fabs(z.imag());
  double real = 0;
  double imag = ieee::isnan(y) ? y : half_pi;
  if (ieee::fmax(x, y) > 1e150) {
    if (!has_infinity(z)) {
      const double half_modulus = ieee::hypot(x / 2, y / 2);
      real = x / 4 / half_modulus / half_modulus;
      if (ieee::isnan(x)) imag = x;
    }
  } else {
    if (x == 1 && y < 1e-150) {
      real = (ln2 - ieee::log(y)) / 2;
    } else if (x != 0) {
      real = ieee::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    }
    imag = ieee::atan2(2 * y, 0 - norm_plus(x, y, -1)) / 2;
  }
  return {ieee::copysign(real, z.real()), ieee::copysign(imag, z.imag())};
}

}  // namespace kufunc::detail
KUFUNC_END_PRECISE
