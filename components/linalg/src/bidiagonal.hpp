#pragma once

#include "matrices.hpp"
#include "reflector.hpp"

namespace kufunc::detail {

/// Reduces a matrix that is no wider than it is tall to an upper bidiagonal one, B = U^T A V, by
/// Householder reflections (Golub and Van Loan, section 5.4.8). Before each reflection, a swap
/// brings its vector's largest element to the front.
///
/// Afterwards the reflections' vectors are stored in the entries that they cleared.
class Bidiagonal {
 public:
  /// What a step did to the rows, or to the columns.
  struct Step {
    double tau;
    int pivot;
  };

  /// `steps` has room for 2n, and `spare` for m numbers.
  KOKKOS_FORCEINLINE_FUNCTION Bidiagonal(ScratchMatrix<double> columns, int m, int n, Step* steps,
                                         double* spare)
      : columns_(columns), m_(m), n_(n), left_(steps), right_(steps + n) {
    for (int k = 0; k < n; ++k) {
      clear_column(k);
      if (k + 1 < n) clear_row(k, spare);
    }
  }

  KOKKOS_FUNCTION double diagonal(int k) const { return columns_[k][k]; }
  KOKKOS_FUNCTION double off_diagonal(int k) const { return k + 1 < n_ ? columns_[k + 1][k] : 0.0; }

  /// Forms the m columns of U, and the n columns of V.
  KOKKOS_FORCEINLINE_FUNCTION void form_vectors(ScratchMatrix<double> u,
                                                ScratchMatrix<double> v) const {
    for (int j = 0; j < m_; ++j) {
      set_unit_vector(u[j], m_, j);
      for (int k = Kokkos::min(j, n_ - 1); k >= 0; --k)
        undo(left_[k], k, m_, [&](int i) { return columns_[k][i]; }, u[j]);
    }
    for (int j = 0; j < n_; ++j) {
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
    return {store_reflector(first, end, x), pivot};
  }

  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION static void undo(const Step& step, int first, int end, const V& v,
                                               double* y) {
    apply_reflector(first, end, v, step.tau, y);
    Kokkos::kokkos_swap(y[first], y[step.pivot]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear_column(int k) const {
    double* const column = columns_[k];
    const auto v = [=](int i) -> double& { return column[i]; };
    const Step step = left_[k] = store_step(k, m_, v);
    for (int j = k + 1; j < n_; ++j) {
      Kokkos::kokkos_swap(columns_[j][k], columns_[j][step.pivot]);
      apply_reflector(k, m_, v, step.tau, columns_[j]);
    }
  }

  /// Works on whole columns, which are contiguous, so `products` collects the rows' sums.
  KOKKOS_FORCEINLINE_FUNCTION void clear_row(int k, double* products) const {
    const int first = k + 1;
    const auto v = [&](int j) -> double& { return columns_[j][k]; };
    const Step step = right_[k] = store_step(first, n_, v);
    double* const leading = columns_[first];
    for (int i = first; i < m_; ++i) Kokkos::kokkos_swap(leading[i], columns_[step.pivot][i]);
    if (step.tau == 0) return;

    const auto add = [&](double* to, double factor, const double* from) {
      for (int i = first; i < m_; ++i) to[i] += factor * from[i];
    };
    for (int i = first; i < m_; ++i) products[i] = leading[i];
    for (int j = first + 1; j < n_; ++j) add(products, v(j), columns_[j]);
    add(leading, -step.tau, products);
    for (int j = first + 1; j < n_; ++j) add(columns_[j], -step.tau * v(j), products);
  }

  ScratchMatrix<double> columns_;
  int m_;
  int n_;
  Step* left_;
  Step* right_;
};

}  // namespace kufunc::detail
