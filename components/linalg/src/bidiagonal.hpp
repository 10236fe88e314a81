#pragma once

#include "matrices.hpp"
#include "reflector.hpp"
#include "sub_team.hpp"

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
    KUFUNC_UNROLL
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
    KUFUNC_UNROLL
    for (int j = team_.rank; j < u.rows; j += team_.size) {
      set_unit_vector(u[j], m_, j);
      KUFUNC_UNROLL
      for (int k = Kokkos::min(j, n_ - 1); k >= 0; --k) undo(left_[k], k, m_, columns_[k], u[j]);
    }
    KUFUNC_UNROLL
    for (int j = team_.rank; j < v.rows; j += team_.size) {
      set_unit_vector(v[j], n_, j);
      KUFUNC_UNROLL
      for (int k = j - 1; k >= 0; --k) undo(right_[k], k + 1, n_, columns_.column(k), v[j]);
    }
  }

  /// Whether every singular value is sure to exceed this fraction of the largest. Demmel and
  /// Kahan's recurrence gives the 1-norm of B's inverse, which is within a root of n of its 2-norm.
  KOKKOS_FORCEINLINE_FUNCTION bool has_values_above(double fraction) const {
    double largest = 0;
    for (int k = 0; k < n_; ++k) {
      largest = larger_or_nan(
          largest, larger_or_nan(Kokkos::abs(diagonal(k)), Kokkos::abs(off_diagonal(k))));
    }
    // The largest value is at most twice the largest entry, and another 2 allows for rounding.
    const double limit = 4 * Kokkos::sqrt(static_cast<double>(n_)) * fraction * largest;
    double share = 1;
    for (int k = 0; k < n_; ++k) {
      const double bound = Kokkos::abs(diagonal(k)) * share;
      if (!(bound > limit)) return false;
      share = bound / (bound + Kokkos::abs(off_diagonal(k)));
    }
    return true;
  }

  /// Replaces the first n of m numbers by V B^-1 U^H y, the least-squares solution at full rank.
  KOKKOS_FORCEINLINE_FUNCTION void solve(T* y) const {
    for (int k = 0; k < n_; ++k) redo(left_[k], k, m_, columns_[k], y);
    T later{};
    for (int k = n_ - 1; k >= 0; --k) y[k] = later = (y[k] - off_diagonal(k) * later) / diagonal(k);
    for (int k = n_ - 2; k >= 0; --k) undo(right_[k], k + 1, n_, columns_.column(k), y);
  }

  /// Replaces n numbers by the m of U B^-H V^H y, the solution of least norm for the adjoint.
  KOKKOS_FORCEINLINE_FUNCTION void solve_adjoint(T* y) const {
    for (int k = 0; k + 1 < n_; ++k) redo(right_[k], k + 1, n_, columns_.column(k), y);
    for (int k = 0; k < n_; ++k)
      y[k] = (k == 0 ? y[k] : y[k] - off_diagonal(k - 1) * y[k - 1]) / diagonal(k);
    for (int i = n_; i < m_; ++i) y[i] = T{};
    for (int k = n_ - 1; k >= 0; --k) undo(left_[k], k, m_, columns_[k], y);
  }

 private:
  template <class Line>
  KOKKOS_FORCEINLINE_FUNCTION static Step store_step(int first, int end, Line x) {
    const int pivot = index_of_largest(first, end, [&](int i) { return x[i]; });
    Kokkos::kokkos_swap(x[first], x[pivot]);
    return {store_reflector<T>(first, end, x), pivot};
  }

  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION static void undo(const Step& step, int first, int end, const V& v,
                                               T* y) {
    apply_reflector(first, end, v, step.tau, y);
    Kokkos::kokkos_swap(y[first], y[step.pivot]);
  }

  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION static void redo(const Step& step, int first, int end, const V& v,
                                               T* y) {
    Kokkos::kokkos_swap(y[first], y[step.pivot]);
    apply_reflector(first, end, v, conjugated(step.tau), y);
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear_column(int k) const {
    T* const v = columns_[k];
    if (team_.rank == 0) left_[k] = store_step(k, m_, v);
    team_.sync();
    const Step step = left_[k];
    for (int j = k + 1 + team_.rank; j < n_; j += team_.size) redo(step, k, m_, v, columns_[j]);
    team_.sync();
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear_row(int k) const {
    const int first = k + 1;
    const StridedLine<T> v = columns_.column(k);
    if (team_.rank == 0) {
      for (int j = first; Complex<T> && j < n_; ++j) v[j] = conjugated(v[j]);
      right_[k] = store_step(first, n_, v);
    }
    team_.sync();
    const Step step = right_[k];
    for (int i = first + team_.rank; i < m_; i += team_.size) {
      const StridedLine<T> row = columns_.column(i);
      Kokkos::kokkos_swap(row[first], row[step.pivot]);
      if constexpr (!std::same_as<Threads, OneThread>)
        apply_reflector(first, n_, Conjugated{v}, step.tau, row);
    }
    if constexpr (std::same_as<Threads, OneThread>) reflect_all_rows(first, step.tau, v);
    team_.sync();
  }

  struct Conjugated {
    StridedLine<T> line;
    KOKKOS_FORCEINLINE_FUNCTION T operator[](int i) const { return conjugated(line[i]); }
  };

  /// A host works along the columns, which are contiguous.
  KOKKOS_FORCEINLINE_FUNCTION void reflect_all_rows(int first, T tau, StridedLine<T> v) const {
    if (tau == T{}) return;
    const auto add = [&](T* to, T factor, const T* from) {
      for (int i = first; i < m_; ++i) to[i] += factor * from[i];
    };
    T* const products = columns_[n_];
    for (int i = first; i < m_; ++i) products[i] = columns_[first][i];
    for (int j = first + 1; j < n_; ++j) add(products, v[j], columns_[j]);
    add(columns_[first], -tau, products);
    for (int j = first + 1; j < n_; ++j) add(columns_[j], -tau * conjugated(v[j]), products);
  }

  const Threads& team_;
  ScratchMatrix<T> columns_;
  int m_;
  int n_;
  Step* left_;
  Step* right_;
};

}  // namespace kufunc::detail
