#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>

#include "determinant.hpp"
#include "sub_team.hpp"

// Gaussian elimination with partial pivoting, by a sub-team. Kokkos Kernels has no factorisation
// for several threads that pivots. The right-hand sides stand beside the matrix as more columns.
namespace kufunc::detail {

template <class T, class Threads>
class SubTeamLu {
 public:
  /// `work` has a row for each column; the caller fills those beyond the matrix.
  KOKKOS_FORCEINLINE_FUNCTION SubTeamLu(const Threads& team, const MatrixRef& a,
                                        ScratchMatrix<T> work)
      : team_(team), columns_(work), n_(a.rows()), width_(work.rows) {
    load_matrix<T>(team, a, [&](int i, int j, const T& value) { work[j][i] = value; });
    team.sync();
  }

  /// Each thread has whole columns, and finds the pivot for itself, so a step needs one barrier.
  /// Rows are not swapped in the pivot's own column; `on_pivot(k, row, value)` sees it.
  template <class OnPivot>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(const OnPivot& on_pivot) {
    for (int k = 0; k < n_; ++k) {
      T* const leading = columns_[k];
      const int row = find_pivot(leading, k);
      const T pivot = leading[row];
      on_pivot(k, row, pivot);
      if (is_subnormal(rough_modulus(pivot))) [[unlikely]] {
        // Scaling both sides of each division by this pivot keeps its reciprocal finite.
        is_singular_ = is_singular_ || pivot == T{};
        has_subnormal_pivot_ = true;
        const T inverse = pivot == T{} ? T{} : inverse_of(scaled_up(pivot));
        step(k, row, inverse, [&](int i) { return scaled_up(leading[i]) * inverse; });
      } else if constexpr (std::same_as<Threads, OneThread>) {
        // No other thread reads the column, so the multipliers can replace it.
        const T inverse = inverse_of(pivot);
        for (int i = k; i < n_; ++i) leading[i] *= inverse;
        step(k, row, inverse, [&](int i) { return leading[i]; });
      } else {
        const T inverse = inverse_of(pivot);
        step(k, row, inverse, [&](int i) { return leading[i] * inverse; });
      }
      team_.sync();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void substitute(const MatrixRef& x) const {
    const SideShare share(team_, width_ - n_);
    for (int k = n_ - 1; k >= 0; --k) {
      const T* const leading = columns_[k];
      // A subnormal pivot is still in its column, and is still the largest entry there.
      const bool is_scaled =
          has_subnormal_pivot_ && is_subnormal(rough_modulus(leading[find_pivot(leading, k)]));
      for (int j = n_ + share.first_side; j < width_; j += share.across) {
        const T solved = (is_scaled ? scaled_up(columns_[j][k]) : columns_[j][k]) * leading[n_];
        if (share.first_row == 0) x.set(k, j - n_, solved, !is_singular_);
        update(
            columns_[j], share.first_row, k, share.down, [&](int i) { return leading[i]; }, solved);
      }
      team_.sync();
    }
  }

  /// Turns column k into LAPACK's, whose multipliers have followed all later swaps.
  template <class PivotRow>
  KOKKOS_FORCEINLINE_FUNCTION void finish_column(int k, const T& pivot,
                                                 const PivotRow& pivot_row) const {
    T* const column = columns_[k];
    const bool is_scaled = is_subnormal(rough_modulus(pivot));
    if (is_scaled || !std::same_as<Threads, OneThread>) {
      for (int i = k; i < n_; ++i)
        column[i] = (is_scaled ? scaled_up(column[i]) : column[i]) * column[n_];
    }
    for (int i = k; i < n_; ++i) Kokkos::kokkos_swap(column[i], column[pivot_row(i)]);
    column[k] = pivot;
  }

 private:
  /// Swaps rows k and `row` of the later columns, and subtracts multiples of the pivot's row.
  template <class Multiplier>
  KOKKOS_FORCEINLINE_FUNCTION void step(int k, int row, const T& inverse,
                                        const Multiplier& multiplier) const {
    // The pivot's reciprocal goes in the entry below the matrix, which no step reads.
    if (team_.rank == 0) columns_[k][n_] = inverse;
    for (int j = k + 1 + team_.rank; j < width_; j += team_.size) {
      T* const column = columns_[j];
      const T top = column[k];
      const T chosen = column[row];
      update(column, k + 1, n_, 1, multiplier, chosen);
      column[row] = top - multiplier(k) * chosen;
      column[k] = chosen;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int find_pivot(const T* column, int k) const {
    int row = k;
    double largest = rough_modulus(column[k]);
    KUFUNC_UNROLL_BY(4)
    for (int i = k + 1; i < n_; ++i) {
      const double modulus = rough_modulus(column[i]);
      row = modulus > largest ? i : row;
      largest = modulus > largest ? modulus : largest;
    }
    return row;
  }

  /// Does `column[i] -= multiplier(i) * factor`. Several loads precede their stores, which the
  /// compiler cannot tell do not overlap them.
  template <class Multiplier>
  KOKKOS_FORCEINLINE_FUNCTION static void update(T* column, int i, int end, int stride,
                                                 const Multiplier& multiplier, T factor) {
    constexpr int batch = DeviceTuning::Linalg::load_batch;
    for (; i + (batch - 1) * stride < end; i += batch * stride) {
      Kokkos::Array<T, batch> values;
      KUFUNC_UNROLL
      for (int k = 0; k < batch; ++k)
        values[k] = column[i + k * stride] - multiplier(i + k * stride) * factor;
      KUFUNC_UNROLL
      for (int k = 0; k < batch; ++k) column[i + k * stride] = values[k];
    }
    KUFUNC_DO_NOT_UNROLL
    for (; i < end; i += stride) column[i] -= multiplier(i) * factor;
  }

  const Threads& team_;
  ScratchMatrix<T> columns_;
  int n_;
  int width_;
  bool is_singular_ = false;
  bool has_subnormal_pivot_ = false;
};

/// `solve`, or with the identity for `b`, `inv`.
template <class T>
struct SubTeamSolve {
  bool inverts;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& b, const MatrixRef& x,
                                              ScratchMatrix<T> columns) const {
    const int n = a.rows();
    if (inverts) {
      for (int j = team.rank; j < n; j += team.size) set_unit_vector(columns[n + j], n, j);
    } else {
      load_matrix<T>(team, b, [&](int i, int j, const T& value) { columns[n + j][i] = value; });
    }
    SubTeamLu<T, Threads> lu(team, a, columns);
    lu.eliminate([](int /*k*/, int /*row*/, const T& /*pivot*/) {});
    lu.substitute(x);
  }
};

/// `det`, `slogdet` or `lu_factor`, with that routine's one or two outputs. For `lu_factor`,
/// `pivots` has a row for their values and one for their rows.
template <class T>
struct SubTeamFactor {
  Lu routine;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& first, const MatrixRef& second,
                                              ScratchMatrix<T> columns,
                                              ScratchMatrix<T> pivots) const {
    Determinant<T> product;
    SubTeamLu<T, Threads> lu(team, a, columns);
    lu.eliminate([&](int k, int row, const T& pivot) {
      if (routine != Lu::factor) return product.multiply(pivot, row != k);
      if (team.rank != 0) return;
      pivots[0][k] = pivot;
      pivots[1][k] = static_cast<double>(row);
    });
    if (routine != Lu::factor) {
      if (team.rank == 0) product.write(routine == Lu::slogdet, first, second);
      return;
    }

    const auto pivot_row = [&](int k) { return static_cast<int>(Kokkos::real(pivots[1][k])); };
    for (int k = team.rank; k < a.rows(); k += team.size) {
      lu.finish_column(k, pivots[0][k], pivot_row);
      second.pivot(k) = pivot_row(k);
    }
    team.sync();
    // A NaN anywhere reaches the last pivot.
    store_matrix<T>(team, first, !Kokkos::isnan(rough_modulus(pivots[0][a.rows() - 1])),
                    [&](int i, int j) { return columns[j][i]; });
  }
};

}  // namespace kufunc::detail
