#pragma once

#include <kufunc/math/detail/complex/exponential.hpp>

// The inverse circular and hyperbolic functions, after W. Kahan, "Branch cuts for complex
// elementary functions" (1987). The sign of a zero picks the side of a cut.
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
  const double height = Kokkos::abs(y);
  // Far out, 1 - z² rounds to -z².
  if (Kokkos::fmax(Kokkos::abs(x), height) > 1e9) {
    return {Kokkos::atan2(x, height), Kokkos::atan2(height, x),
            Kokkos::copysign(log_modulus(x, y) + ln2, y)};
  }
  if (x == 0) return {x, half_pi, Kokkos::asinh(y)};
  // Close to the real segment, the products below would underflow.
  if (Kokkos::abs(x) < 1 && height < 1e-150) {
    return {Kokkos::asin(x), Kokkos::acos(x), y / Kokkos::sqrt((1 - x) * (1 + x))};
  }
  const Complex128 below = complex_sqrt({1 - x, -y});
  const Complex128 above = complex_sqrt({1 + x, y});
  return {Kokkos::atan2(x, below.real() * above.real() - below.imag() * above.imag()),
          2 * Kokkos::atan2(below.real(), above.real()),
          Kokkos::asinh(below.real() * above.imag() - below.imag() * above.real())};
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
  return {Kokkos::abs(arcs.sine_imag), Kokkos::copysign(arcs.cosine_real, z.imag())};
}

[[gnu::noinline]] KOKKOS_INLINE_FUNCTION Complex128 complex_arctanh(Complex128 z) {
  const double x = Kokkos::abs(z.real());
  const double y = Kokkos::abs(z.imag());
  double real = 0;
  double imag = Kokkos::isnan(y) ? y : half_pi;
  if (Kokkos::fmax(x, y) > 1e150) {
    if (!has_infinity(z)) {
      const double half_modulus = Kokkos::hypot(x / 2, y / 2);
      real = x / 4 / half_modulus / half_modulus;
      if (Kokkos::isnan(x)) imag = x;
    }
  } else {
    if (x == 1 && y < 1e-150) {
      real = (ln2 - Kokkos::log(y)) / 2;
    } else if (x != 0) {
      real = Kokkos::log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    }
    imag = Kokkos::atan2(2 * y, 0 - norm_plus(x, y, -1)) / 2;
  }
  return {Kokkos::copysign(real, z.real()), Kokkos::copysign(imag, z.imag())};
}

}  // namespace kufunc::detail
