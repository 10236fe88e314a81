#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/scalars/libm.hpp>

#include <concepts>

// Twice the precision of a floating-point type, as a rounded value and its rounding error (Dekker,
// 1971). It holds only away from overflow and underflow.
KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

template <std::floating_point T>
struct TwoFloats {
  T high;
  T low = 0;
};

template <std::floating_point T>
KOKKOS_FUNCTION TwoFloats<T> exact_sum(T a, T b) {
  const T sum = a + b;
  const T from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

template <std::floating_point T>
KOKKOS_FUNCTION TwoFloats<T> exact_product(T a, T b) {
  const T product = unfused_product(a, b);
  return {product, ieee::fma(a, b, -product)};
}

template <std::floating_point T>
KOKKOS_FUNCTION TwoFloats<T> operator+(TwoFloats<T> a, TwoFloats<T> b) {
  const TwoFloats<T> sum = exact_sum(a.high, b.high);
  return exact_sum(sum.high, sum.low + (a.low + b.low));
}

template <std::floating_point T>
KOKKOS_FUNCTION TwoFloats<T> operator*(TwoFloats<T> a, TwoFloats<T> b) {
  const TwoFloats<T> product = exact_product(a.high, b.high);
  return exact_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

template <std::floating_point T>
KOKKOS_FUNCTION TwoFloats<T> operator/(TwoFloats<T> a, TwoFloats<T> b) {
  const T quotient = a.high / b.high;
  const T rest = ieee::fma(-quotient, b.high, a.high) + (a.low - quotient * b.low);
  return exact_sum(quotient, rest / b.high);
}

/// `x` must be positive.
template <std::floating_point T>
KOKKOS_FUNCTION TwoFloats<T> square_root(TwoFloats<T> x) {
  const T root = ieee::sqrt(x.high);
  return exact_sum(root, (ieee::fma(-root, root, x.high) + x.low) / (2 * root));
}

}  // namespace kufunc::detail
KUFUNC_END_PRECISE
