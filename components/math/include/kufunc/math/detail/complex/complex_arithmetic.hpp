#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/math/detail/scalar_function.hpp>

// NumPy's formulas, operation for operation, so that every backend gives the same bits.
KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

template <Complex C>
KOKKOS_FORCEINLINE_FUNCTION bool has_infinity(C z) {
  return ieee::isinf(z.real()) || ieee::isinf(z.imag());
}

template <Complex C>
KOKKOS_FORCEINLINE_FUNCTION C complex_product(C a, C b) {
  return {unfused_product(a.real(), b.real()) - unfused_product(a.imag(), b.imag()),
          unfused_product(a.real(), b.imag()) + unfused_product(a.imag(), b.real())};
}

/// Smith's method, which scales by the divisor's larger part.
template <Complex C>
KOKKOS_INLINE_FUNCTION C complex_quotient(C a, C b) {
  using T = C::value_type;
  if (ieee::equal(b.real(), 0) && ieee::equal(b.imag(), 0))
    return {a.real() * infinity<T>(), a.imag() * infinity<T>()};
  if (ieee::less_equal(ieee::fabs(b.imag()), ieee::fabs(b.real()))) {
    const T ratio = b.imag() / b.real();
    const T scale = 1 / (b.real() + unfused_product(b.imag(), ratio));
    return {unfused_product(a.real() + unfused_product(a.imag(), ratio), scale),
            unfused_product(a.imag() - unfused_product(a.real(), ratio), scale)};
  }
  const T ratio = b.real() / b.imag();
  const T scale = 1 / (b.imag() + unfused_product(b.real(), ratio));
  return {unfused_product(unfused_product(a.real(), ratio) + a.imag(), scale),
          unfused_product(unfused_product(a.imag(), ratio) - a.real(), scale)};
}

template <Complex C>
KOKKOS_INLINE_FUNCTION C complex_reciprocal(C z) {
  using T = C::value_type;
  if (ieee::less_equal(ieee::fabs(z.imag()), ieee::fabs(z.real()))) {
    const T ratio = z.imag() / z.real();
    const T divisor = z.real() + unfused_product(z.imag(), ratio);
    return {1 / divisor, -ratio / divisor};
  }
  const T ratio = z.real() / z.imag();
  const T divisor = unfused_product(z.real(), ratio) + z.imag();
  return {ratio / divisor, -1 / divisor};
}

/// z / |z|, which has a value too if just one part is infinite.
template <Complex C>
KOKKOS_INLINE_FUNCTION C complex_sign(C z) {
  using T = C::value_type;
  const bool real_is_infinite = ieee::isinf(z.real());
  if (real_is_infinite != ieee::isinf(z.imag())) {
    return real_is_infinite ? C(ieee::copysign(T{1}, z.real()), 0)
                            : C(0, ieee::copysign(T{1}, z.imag()));
  }
  if (ieee::equal(z.real(), 0) && ieee::equal(z.imag(), 0)) return {0, 0};
  // The modulus itself may overflow or be subnormal.
  const T larger = ieee::fmax(ieee::fabs(z.real()), ieee::fabs(z.imag()));
  const T x = z.real() / larger;
  const T y = z.imag() / larger;
  const T modulus = ieee::hypot(x, y);
  return {x / modulus, y / modulus};
}

}  // namespace kufunc::detail
KUFUNC_END_PRECISE
