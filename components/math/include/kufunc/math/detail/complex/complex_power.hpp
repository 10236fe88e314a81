#pragma once

#include <kufunc/math/detail/complex/complex_exponential.hpp>

KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

/// C's product, in which an infinite factor gives an infinite result though its other part is NaN.
KOKKOS_INLINE_FUNCTION Complex128 product_keeping_infinity(Complex128 a, Complex128 b) {
  const Complex128 plain = complex_product(a, b);
  const bool lost = ieee::isnan(plain.real()) && ieee::isnan(plain.imag());
  if (!lost || !(has_infinity(a) || has_infinity(b))) return plain;

  const auto direction = [](Complex128 z) {
    const auto part = [&](double x) {
      if (has_infinity(z)) return ieee::copysign(ieee::isinf(x) ? 1. : 0., x);
      return ieee::isnan(x) ? ieee::copysign(0., x) : x;
    };
    return Complex128(part(z.real()), part(z.imag()));
  };
  const Complex128 w = complex_product(direction(a), direction(b));
  return {infinity<double>() * w.real(), infinity<double>() * w.imag()};
}

template <Complex C>
KOKKOS_INLINE_FUNCTION C power_by_squaring(C base, int exponent) {
  // These do not start from 1, whose zero would turn an infinite part into NaN.
  if (exponent == 1) return base;
  if (exponent == 2) return complex_product(base, base);
  if (exponent == 3) return complex_product(base, complex_product(base, base));
  C result(1, 0);
  for (auto bits = magnitude(exponent); bits != 0; bits >>= 1U) {
    if ((bits & 1U) != 0) result = complex_product(result, base);
    base = complex_product(base, base);
  }
  return exponent < 0 ? complex_quotient(C(1, 0), result) : result;
}

/// As in NumPy, small whole exponents multiply, which keeps (1 + i)² exactly 2i.
template <Complex C>
[[gnu::noinline]] KOKKOS_FUNCTION C complex_power(C base, C exponent) {
  using T = C::value_type;
  const T n = exponent.real();
  if (ieee::equal(n, 0) && ieee::equal(exponent.imag(), 0)) return {1, 0};
  if (ieee::equal(base.real(), 0) && ieee::equal(base.imag(), 0))
    return ieee::less<T>(0, n) ? C(0, 0) : C(not_a_number<T>(), not_a_number<T>());
  if (ieee::equal(exponent.imag(), 0) && ieee::less(ieee::fabs(n), 100) &&
      ieee::equal(n, ieee::trunc(n))) {
    return power_by_squaring(base, static_cast<int>(n));
  }
  return convert<C>(complex_exp(product_keeping_infinity(exponent, complex_log(base))));
}

}  // namespace kufunc::detail
KUFUNC_END_PRECISE
