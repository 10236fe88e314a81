#pragma once

#include "reflector.hpp"
#include "sub_team.hpp"

namespace kufunc::detail {

/// Reduces a Hermitian matrix to a real tridiagonal one, T = Q^H A Q, by Householder reflections
/// (Golub and Van Loan, section 8.3.1). The matrix is first multiplied by `scale()`. Before each
/// reflection, a swap brings its vector's largest element to the front.
///
/// Afterwards row k holds T's diagonal entry, then the reflection's vector from its second element
/// on, with T's next entry in place of the first. Column n holds the reflections' factors, and
/// column n + 1 the rows that were swapped in.
template <class T, class Threads>
class Tridiagonal {
 public:
  /// Reads the lower triangle. The rows have two entries more than the matrix.
  KOKKOS_FORCEINLINE_FUNCTION Tridiagonal(const Threads& team, const MatrixRef& a,
                                          ScratchMatrix<T> rows)
      : team_(team), rows_(with_own_rows<Threads>(rows)), n_(a.rows()) {
    load(a);
    KUFUNC_UNROLL
    for (int k = 0; k + 1 < n_; ++k) reflect(k);
  }

  /// It is NaN if an entry is not finite.
  KOKKOS_FUNCTION double scale() const { return is_finite_ ? scale_ : no_answer<double>(); }
  KOKKOS_FUNCTION double diagonal(int k) const { return Kokkos::real(rows_[k][k]); }
  KOKKOS_FUNCTION double off_diagonal(int k) const {
    return k + 1 < n_ ? Kokkos::real(rows_[k][k + 1]) : 0.0;
  }

  /// `form_q` leaves the columns of Q in the rows of this.
  KOKKOS_FORCEINLINE_FUNCTION static ScratchMatrix<T> vectors_in(ScratchMatrix<T> rows) {
    return {rows.data, rows.rows, Threads::has_global_scratch ? rows.rows : rows.pitch};
  }

  /// It goes backwards, so that each column takes the place of a reflection that has been applied.
  KOKKOS_FORCEINLINE_FUNCTION void form_q() const {
    KUFUNC_UNROLL
    for (int first = n_ - 1; first >= 0; --first) {
      team_.sync();
      for (int j = first + team_.rank; j < n_; j += team_.size) {
        const auto y = rows_[j];
        y[first] = T{};
        if (j == first) set_unit_vector(y + first, n_ - first, 0);
        if (first == 0) continue;
        const auto v = rows_[first - 1];
        apply_reflector(first, n_, v, v[n_], y);
        Kokkos::kokkos_swap(y[first], y[static_cast<int>(Kokkos::real(spare(first - 1)))]);
      }
    }
    // From now on a thread has its own element of every vector, and not its own vectors.
    if constexpr (Threads::has_global_scratch) {
      team_.sync();
      for (int i = team_.rank; i < n_; i += team_.size) {
        for (int j = 0; j < i; ++j) Kokkos::kokkos_swap(rows_[i][j], rows_[j][i]);
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void load(const MatrixRef& a) {
    load_matrix<T, true>(team_, a, [&](int i, int j, const T& value) {
      if (j < i) rows_[j][i] = conjugated(value);
      if (j <= i) rows_[i][j] = j < i ? value : T(Kokkos::real(value));
    });
    team_.sync();
    for (int i = team_.rank; i < n_; i += team_.size) spare(i) = largest_part_in(rows_[i], i + 1);
    team_.sync();
    double largest = 0;
    for (int i = 0; i < n_; ++i) largest = larger_or_nan(largest, Kokkos::real(spare(i)));
    is_finite_ = Kokkos::isfinite(largest);
    scale_ = scale_for(largest);
    for (int i = team_.rank; i < n_; i += team_.size) scale_line(rows_[i], n_, scale_);
    team_.sync();
  }

  KOKKOS_FORCEINLINE_FUNCTION T& spare(int i) const { return rows_[i][n_ + 1]; }

  /// Touches only the part of the matrix from row and column `first` on.
  KOKKOS_FORCEINLINE_FUNCTION void swap_rows_and_columns(int first, int other) const {
    if (other == first) return;
    for (int i = first + team_.rank; i < n_; i += team_.size) {
      if (i == first) {
        Kokkos::kokkos_swap(rows_[first][first], rows_[other][other]);
      } else if (i == other) {
        Kokkos::kokkos_swap(rows_[first][other], rows_[other][first]);
      } else {
        Kokkos::kokkos_swap(rows_[i][first], rows_[i][other]);
        Kokkos::kokkos_swap(rows_[first][i], rows_[other][i]);
      }
    }
  }

  /// Clears column k below the subdiagonal.
  KOKKOS_FORCEINLINE_FUNCTION void reflect(int k) const {
    const int first = k + 1;
    const int pivot = index_of_largest(first, n_, [&](int i) { return rows_[i][k]; });
    const auto x = [&](int i) {
      return rows_[i == first || i == pivot ? first + pivot - i : i][k];
    };
    const Reflector<T> reflector(first, n_, x);
    const T tau = reflector.tau();

    const auto stored = rows_[k];
    for (int i = first + team_.rank; i < n_; i += team_.size)
      stored[i] = i == first ? T(reflector.beta()) : reflector.element(x(i));
    if (team_.rank == 0) {
      stored[n_] = tau;
      spare(k) = static_cast<double>(pivot);
    }
    swap_rows_and_columns(first, pivot);
    team_.sync();
    const auto v = [&](int i) { return i == first ? T(1) : stored[i]; };

    for (int i = first + team_.rank; i < n_; i += team_.size) {
      T sum = rows_[i][first];
      for (int j = first + 1; j < n_; ++j) sum += rows_[i][j] * stored[j];
      spare(i) = tau * sum;
    }
    team_.sync();

    T correction{};
    for (int i = first; i < n_; ++i) correction += conjugated(spare(i)) * v(i);
    correction *= tau * -0.5;
    const auto w = [&](int i) { return spare(i) + correction * v(i); };
    for (int i = first + team_.rank; i < n_; i += team_.size) {
      const T own_v = v(i);
      const T own_w = w(i);
      update_line(rows_[i], first, n_, 1, [&](int j, T old) {
        return old - (own_v * conjugated(w(j)) + own_w * conjugated(v(j)));
      });
    }
    team_.sync();
  }

  const Threads& team_;
  decltype(with_own_rows<Threads>(ScratchMatrix<T>{})) rows_;
  int n_;
  double scale_ = 1;
  bool is_finite_ = true;
};

}  // namespace kufunc::detail
