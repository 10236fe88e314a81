#pragma once

#include "matrices.hpp"
#include "reflector.hpp"

namespace kufunc::detail {

/// What a step of the reduction did to the rows, or to the columns.
template <class T>
struct PivotedReflection {
  T tau;
  int pivot;
};

/// Reduces a matrix that is no wider than it is tall to a real upper bidiagonal one, B = U^H A V,
/// by Householder reflections (Golub and Van Loan, section 5.4.8). Before each reflection, a swap
/// brings its vector's largest element to the front.
///
/// Afterwards the reflections' vectors are stored in the entries that they cleared.
template <class T, class Threads>
class Bidiagonal {
  using Step = PivotedReflection<T>;

 public:
  /// `columns` has one spare row after the matrix's n, and `steps` has room for 2n.
  KOKKOS_FORCEINLINE_FUNCTION Bidiagonal(const Threads& team, ScratchMatrix<T> columns, int m,
                                         int n, Step* steps)
      : team_(team), columns_(columns), m_(m), n_(n), left_(steps), right_(steps + n) {
    for (int k = 0; k < n; ++k) {
      clear_column(k);
      if (k + 1 < n) clear_row(k);
    }
  }

  KOKKOS_FUNCTION double diagonal(int k) const { return Kokkos::real(columns_[k][k]); }
  KOKKOS_FUNCTION double off_diagonal(int k) const {
    return k + 1 < n_ ? Kokkos::real(columns_[k + 1][k]) : 0.0;
  }

  /// Forms this thread's columns of U and V, for as many as `u` and `v` have rows.
  KOKKOS_FORCEINLINE_FUNCTION void form_vectors(ScratchMatrix<T> u, ScratchMatrix<T> v) const {
    for (int j = team_.rank; j < u.rows; j += team_.size) {
      set_unit_vector(u[j], m_, j);
      for (int k = Kokkos::min(j, n_ - 1); k >= 0; --k)
        undo(left_[k], k, m_, [&](int i) { return columns_[k][i]; }, u[j]);
    }
    for (int j = team_.rank; j < v.rows; j += team_.size) {
      set_unit_vector(v[j], n_, j);
      for (int k = j - 1; k >= 0; --k)
        undo(right_[k], k + 1, n_, [&](int i) { return columns_[i][k]; }, v[j]);
    }
  }

 private:
  template <class X>
  KOKKOS_FORCEINLINE_FUNCTION static Step store_step(int first, int end, const X& x) {
    const int pivot = index_of_largest(first, end, x);
    Kokkos::kokkos_swap(x(first), x(pivot));
    return {store_reflector<T>(first, end, x), pivot};
  }

  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION static void undo(const Step& step, int first, int end, const V& v,
                                               T* y) {
    apply_reflector(first, end, v, step.tau, y);
    Kokkos::kokkos_swap(y[first], y[step.pivot]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear_column(int k) const {
    T* const column = columns_[k];
    const auto v = [=](int i) -> T& { return column[i]; };
    if (team_.rank == 0) left_[k] = store_step(k, m_, v);
    team_.sync();
    const Step step = left_[k];
    for (int j = k + 1 + team_.rank; j < n_; j += team_.size) {
      Kokkos::kokkos_swap(columns_[j][k], columns_[j][step.pivot]);
      apply_reflector(k, m_, v, conjugated(step.tau), columns_[j]);
    }
    team_.sync();
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear_row(int k) const {
    const int first = k + 1;
    const auto v = [&](int j) -> T& { return columns_[j][k]; };
    if (team_.rank == 0) {
      for (int j = first; Complex<T> && j < n_; ++j) v(j) = conjugated(v(j));
      right_[k] = store_step(first, n_, v);
    }
    team_.sync();
    reflect_rows(first, right_[k], v);
    team_.sync();
  }

  /// Each thread has its own rows, but works along the columns, which are contiguous.
  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION void reflect_rows(int first, const Step step, const V& v) const {
    const auto for_own_rows = [&](const auto& visit) {
      for (int i = first + team_.rank; i < m_; i += team_.size) visit(i);
    };
    const auto add = [&](T* to, T factor, const T* from) {
      for_own_rows([&](int i) { to[i] += factor * from[i]; });
    };
    T* const leading = columns_[first];
    T* const products = columns_[n_];
    for_own_rows([&](int i) { Kokkos::kokkos_swap(leading[i], columns_[step.pivot][i]); });
    if (step.tau == T{}) return;

    for_own_rows([&](int i) { products[i] = leading[i]; });
    for (int j = first + 1; j < n_; ++j) add(products, v(j), columns_[j]);
    add(leading, -step.tau, products);
    for (int j = first + 1; j < n_; ++j) add(columns_[j], -step.tau * conjugated(v(j)), products);
  }

  const Threads& team_;
  ScratchMatrix<T> columns_;
  int m_;
  int n_;
  Step* left_;
  Step* right_;
};

}  // namespace kufunc::detail
