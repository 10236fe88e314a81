#pragma once

#include <kufunc/linalg/detail/scaling.hpp>

#include "blocked_sum.hpp"
#include "lines.hpp"

namespace kufunc::detail {

/// The Householder reflection H = I - tau v v^H, for which H^H x = (beta, 0, ...) with beta real.
/// v starts with 1. The signs are those of LAPACK's `larfg`.
template <class T>
class Reflector {
 public:
  /// The vector is `x(i)`, for i from `first` up to `end`. Its squares must not overflow.
  template <class X>
  KOKKOS_FORCEINLINE_FUNCTION Reflector(int first, int end, const X& x) {
    const T alpha = x(first);
    beta_ = Kokkos::real(alpha);
    bool is_reduced = alpha == T(beta_);
    // With the test in its condition, the loop would not unroll.
    for (int i = first + 1; i < end; ++i) {
      is_reduced = is_reduced && x(i) == T{};
      if (!is_reduced) break;
    }
    if (is_reduced) return;

    reflect(alpha, sum_of(first, end, [&](int i) { return squared_modulus(x(i)); }), [&] {
      return sum_of(first, end, [&](int i) { return squared_modulus(scaled_up(x(i))); });
    });
  }

  /// `alpha` is the vector's largest element, and `square` the sum of all their squares. If that
  /// underflows, `scaled_up_square()` gives it for the vector `scaled_up`.
  template <class ScaledUpSquare>
  KOKKOS_FORCEINLINE_FUNCTION Reflector(T alpha, double square,
                                        const ScaledUpSquare& scaled_up_square) {
    if (alpha != T{}) reflect(alpha, square, scaled_up_square);
  }

  KOKKOS_FUNCTION double beta() const { return beta_; }
  KOKKOS_FUNCTION T tau() const { return tau_; }

  /// The element of v that belongs to this element of x, for any but the first.
  KOKKOS_FORCEINLINE_FUNCTION T element(const T& x) const { return x * scale_ * inverse_; }

 private:
  template <class ScaledUpSquare>
  KOKKOS_FORCEINLINE_FUNCTION void reflect(T alpha, double square,
                                           const ScaledUpSquare& scaled_up_square) {
    if (has_underflowed(square)) [[unlikely]] {
      scale_ = scaled_up(1.0);
      alpha *= scale_;
      square = scaled_up_square();
    }
    const double beta = -Kokkos::copysign(Kokkos::sqrt(square), Kokkos::real(alpha));
    tau_ = (beta - alpha) / beta;
    inverse_ = inverse_of(T(alpha - beta));
    beta_ = scale_ == 1 ? beta : scaled_down(beta);
  }

  double beta_ = 0;
  double scale_ = 1;
  T tau_{};
  T inverse_{};
};

/// Finds the largest element. Swapped to the front, it makes the reflection close to the
/// identity for all small elements, which keeps the rounding errors of large rows out of small
/// ones.
template <class X>
KOKKOS_FORCEINLINE_FUNCTION int index_of_largest(int first, int end, const X& x) {
  int index = first;
  double largest = 0;
  for (int i = first; i < end; ++i) {
    const double modulus = rough_modulus(x(i));
    index = modulus > largest ? i : index;
    largest = modulus > largest ? modulus : largest;
  }
  return index;
}

/// Replaces `x[first]` by beta and the later elements by v's, and returns tau.
template <class T, class Line>
KOKKOS_FORCEINLINE_FUNCTION T store_reflector(int first, int end, Line x) {
  const Reflector<T> reflector(first, end, [&](int i) { return x[i]; });
  x[first] = reflector.beta();
  update_line(x, first + 1, end, 1, [&](int /*i*/, T old) { return reflector.element(old); });
  return reflector.tau();
}

/// Applies such a stored reflection to the same elements of `y`. A conjugated tau gives H^H.
template <class T, class V, class Y>
KOKKOS_FORCEINLINE_FUNCTION void apply_reflector(int first, int end, V v, T tau, Y y) {
  if (tau == T{}) return;
  const T factor =
      tau * (y[first] + sum_of(first + 1, end, [&](int i) { return conjugated(v[i]) * y[i]; }));
  y[first] -= factor;
  update_line(y, first + 1, end, 1, [&](int i, T old) { return old - factor * v[i]; });
}

}  // namespace kufunc::detail
