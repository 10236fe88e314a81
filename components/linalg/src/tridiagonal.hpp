#pragma once

#include "crew.hpp"
#include "numbers.hpp"

namespace kufunc::detail {

/// Reduces a Hermitian matrix to a real tridiagonal one, T = Q^H A Q, by Householder reflections
/// (Golub and Van Loan, section 8.3.1). The matrix is first scaled to a norm near 1.
///
/// Afterwards row k holds T's diagonal entry, then the reflection's vector from its second element
/// on, with T's next entry in place of the first. Column n holds the reflections' factors.
template <class T, class Crew>
class Tridiagonal {
  using R = RealOf<T>;

 public:
  /// Reads the lower triangle. The rows have two entries more than the matrix.
  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION Tridiagonal(const Crew& crew, const A& a, Lines<T> rows)
      : crew_(crew), rows_(rows), n_(a.extent_int(0)) {
    load(a);
    for (int k = 0; k + 1 < n_; ++k) reflect(k);
  }

  KOKKOS_FUNCTION bool is_finite() const { return is_finite_; }
  KOKKOS_FUNCTION int exponent() const { return exponent_; }
  KOKKOS_FUNCTION R diagonal(int k) const { return Kokkos::real(rows_[k][k]); }
  KOKKOS_FUNCTION R off_diagonal(int k) const {
    return k + 1 < n_ ? Kokkos::real(rows_[k][k + 1]) : R{};
  }

  /// Forms this thread's rows of Q, whose columns are the lines of `q`.
  KOKKOS_FORCEINLINE_FUNCTION void form_q(Lines<T> q) const {
    for (int i = crew_.rank; i < n_; i += crew_.size) {
      for (int j = 0; j < n_; ++j) q[j][i] = T(i == j ? 1 : 0);
      for (int k = 0; k + 1 < n_; ++k) {
        const T* const v = rows_[k];
        T sum = q[k + 1][i];
        for (int j = k + 2; j < n_; ++j) sum += q[j][i] * v[j];
        sum *= v[n_];
        q[k + 1][i] -= sum;
        for (int j = k + 2; j < n_; ++j) q[j][i] -= sum * conjugated(v[j]);
      }
    }
  }

 private:
  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION void load(const A& a) {
    transfer(
        crew_, a, [&](int i, int j) { return j <= i ? a(i, j) : T{}; },
        [&](int i, int j, const T& value) {
          if (j < i) rows_[j][i] = conjugated(value);
          if (j <= i) rows_[i][j] = j < i ? value : T(Kokkos::real(value));
        });
    crew_.sync();
    for (int i = crew_.rank; i < n_; i += crew_.size) {
      R largest = 0;
      for (int j = 0; j <= i; ++j) largest = larger_or_nan(largest, rough_modulus(rows_[i][j]));
      spare(i) = largest;
    }
    crew_.sync();
    R largest = 0;
    for (int i = 0; i < n_; ++i) largest = larger_or_nan(largest, Kokkos::real(spare(i)));
    is_finite_ = Kokkos::isfinite(largest);
    exponent_ = exponent_of(largest);
    for (int i = crew_.rank; i < n_; i += crew_.size) {
      for (int j = 0; j < n_; ++j) rows_[i][j] = scaled(rows_[i][j], -exponent_);
    }
    crew_.sync();
  }

  KOKKOS_FORCEINLINE_FUNCTION T& spare(int i) const { return rows_[i][n_ + 1]; }

  /// I - tau v v^H, where v starts with 1, takes column k below the diagonal to (beta, 0, ...).
  KOKKOS_FORCEINLINE_FUNCTION void reflect(int k) const {
    constexpr R epsilon = Kokkos::Experimental::epsilon_v<R>;
    const int first = k + 1;
    const T alpha = rows_[first][k];
    R square = squared_modulus(alpha - Kokkos::real(alpha));
    for (int i = first + 1; i < n_; ++i) square += squared_modulus(rows_[i][k]);
    // A remainder this far below the matrix's norm does not count, and its square might underflow.
    const bool is_done = square <= epsilon * epsilon * epsilon * epsilon;
    const R real = Kokkos::real(alpha);
    const R beta = is_done ? real : -Kokkos::copysign(Kokkos::sqrt(square + real * real), real);
    const T tau = is_done ? T{} : (beta - alpha) / beta;
    const T scale = is_done ? T{} : inverse_of(T(alpha - beta));

    T* const stored = rows_[k];
    for (int i = first + crew_.rank; i < n_; i += crew_.size)
      stored[i] = i == first ? T(beta) : rows_[i][k] * scale;
    if (crew_.rank == 0) stored[n_] = tau;
    crew_.sync();
    const auto v = [&](int i) { return i == first ? T(1) : stored[i]; };

    for (int i = first + crew_.rank; i < n_; i += crew_.size) {
      T sum = rows_[i][first];
      for (int j = first + 1; j < n_; ++j) sum += rows_[i][j] * stored[j];
      spare(i) = tau * sum;
    }
    crew_.sync();

    T gamma{};
    for (int i = first; i < n_; ++i) gamma += conjugated(spare(i)) * v(i);
    gamma *= tau * R(-0.5);
    const auto w = [&](int i) { return spare(i) + gamma * v(i); };
    for (int i = first + crew_.rank; i < n_; i += crew_.size) {
      const T own_v = v(i);
      const T own_w = w(i);
      for (int j = first; j < n_; ++j)
        rows_[i][j] -= own_v * conjugated(w(j)) + own_w * conjugated(v(j));
    }
    crew_.sync();
  }

  const Crew& crew_;
  Lines<T> rows_;
  int n_;
  int exponent_ = 0;
  bool is_finite_ = true;
};

}  // namespace kufunc::detail
