#pragma once

#include <kufunc/backend/tuning/linalg_tuning.hpp>

#include "determinant.hpp"
#include "sub_team.hpp"

// Gaussian elimination with partial pivoting, by a sub-team. Kokkos Kernels has no factorisation
// for several threads that pivots. The right-hand sides stand beside the matrix as more columns.
//
// Outside a device's shared memory, a matrix is eliminated a *panel* of eight columns at a time.
// Their steps first reach only the panel, and then all later columns in one pass, which has an
// eighth of the loads and stores.
namespace kufunc::detail {

template <class T, class Threads>
class SubTeamLu {
  using Columns = decltype(with_own_rows<Threads>(ScratchMatrix<T>{}));
  static constexpr bool is_alone = std::same_as<Threads, OneThread>;
  static constexpr bool has_panels = is_alone || Threads::has_global_scratch;
  static constexpr int panel = DeviceLinalgTuning::lu_panel_width;
  static constexpr int unknowns_at_once = has_panels ? panel : DeviceLinalgTuning::panel_width;

 public:
  /// `columns` has a row for each column, with three spare entries. The caller fills those beyond
  /// the matrix.
  KOKKOS_FORCEINLINE_FUNCTION SubTeamLu(const Threads& team, const MatrixRef& a, Columns columns)
      : team_(team),
        columns_(columns),
        n_(a.rows()),
        width_(columns.rows),
        in_panels_(has_panels ? Kokkos::max(n_ / panel - 1, 0) * panel : 0) {
    load_matrix<T>(team, a, [&](int i, int j, const T& value) { columns[j][i] = value; });
    team.sync();
    if constexpr (has_panels) {
      for (int first = 0; first < in_panels_; first += panel) {
        KUFUNC_DO_NOT_UNROLL
        for (int k = first; k < first + panel; ++k) eliminate_in_panel(k, first);
        apply_panel(first);
      }
    }
    for (int k = in_panels_; k < n_; ++k) eliminate(k);
  }

  KOKKOS_FORCEINLINE_FUNCTION T pivot(int k) const { return columns_[k][n_ + 1]; }
  KOKKOS_FORCEINLINE_FUNCTION int pivot_row(int k) const {
    return static_cast<int>(Kokkos::real(columns_[k][n_ + 2]));
  }

  KOKKOS_FORCEINLINE_FUNCTION void substitute(const MatrixRef& x) const {
    const SideShare share(team_, width_ - n_);
    int left = n_;
    KUFUNC_DO_NOT_UNROLL
    while (left % unknowns_at_once != 0) substitute<1>(share, --left, x);
    KUFUNC_DO_NOT_UNROLL
    while (left > 0) substitute<unknowns_at_once>(share, left -= unknowns_at_once, x);
  }

  /// Turns column k into LAPACK's, whose multipliers have followed all later swaps.
  KOKKOS_FORCEINLINE_FUNCTION void finish_column(int k) const {
    if (k >= in_panels_) store_multipliers(k);
    swap_rows(columns_[k], k < in_panels_ ? (k / panel + 1) * panel : k + 1, n_);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION T inverse(int k) const { return columns_[k][n_]; }

  /// Both sides of each division by such a pivot are scaled, which keeps its reciprocal finite.
  KOKKOS_FORCEINLINE_FUNCTION bool is_scaled(int k) const {
    return has_subnormal_pivot_ && is_subnormal(rough_modulus(pivot(k)));
  }

  /// Notes the pivot of step k, and returns its reciprocal.
  KOKKOS_FORCEINLINE_FUNCTION T take_pivot(int k, int row, const T& found) {
    T divisor = found;
    if (is_subnormal(rough_modulus(found))) [[unlikely]] {
      is_singular_ = is_singular_ || found == T{};
      has_subnormal_pivot_ = true;
      divisor = scaled_up(found);
    }
    const T reciprocal = found == T{} ? T{} : inverse_of(divisor);
    if (team_.rank == 0) {
      columns_[k][n_] = reciprocal;
      columns_[k][n_ + 1] = found;
      columns_[k][n_ + 2] = static_cast<double>(row);
    }
    return reciprocal;
  }

  /// Each thread has whole columns, and finds the pivot for itself, so a step needs one barrier.
  /// Rows are not swapped in the pivot's own column.
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(int k) {
    const auto leading = columns_[k];
    const int row = find_pivot(leading, k, k + 1, 1).loc;
    const T found = leading[row];
    const T reciprocal = take_pivot(k, row, found);
    if (is_subnormal(rough_modulus(found))) [[unlikely]] {
      step(k, row, [&](int i) { return scaled_up(leading[i]) * reciprocal; });
    } else if constexpr (is_alone) {
      // No other thread reads the column, so the multipliers can replace it.
      for (int i = k; i < n_; ++i) leading[i] *= reciprocal;
      step(k, row, [&](int i) { return leading[i]; });
    } else {
      step(k, row, [&](int i) { return leading[i] * reciprocal; });
    }
    team_.sync();
  }

  /// Here each thread has whole rows of the panel, and leaves the multipliers as LAPACK does.
  KOKKOS_FORCEINLINE_FUNCTION void eliminate_in_panel(int k, int first) {
    auto best = find_pivot(columns_[k], k, k + 1 + team_.rank, team_.size);
    if constexpr (!is_alone) {
      // A NaN on the diagonal has to win for every thread, as it does for one.
      if (Kokkos::isnan(best.val)) best.val = Kokkos::Experimental::infinity_v<double>;
      team_.team.team_reduce(Kokkos::MaxFirstLoc<double, int>(best));
    }
    for (int j = first + team_.rank; j < first + panel; j += team_.size)
      Kokkos::kokkos_swap(columns_[j][k], columns_[j][best.loc]);
    team_.sync();

    const auto rest_of_row = [&](int i) {
      Kokkos::Array<T, panel> entries{};
      KUFUNC_UNROLL
      for (int j = 0; j < panel; ++j) {
        if (k + j < first + panel) entries[j] = columns_[k + j][i];
      }
      return entries;
    };
    const auto top = rest_of_row(k);
    const T reciprocal = take_pivot(k, best.loc, top[0]);
    const bool scales = is_subnormal(rough_modulus(top[0]));
    for (int i = k + 1 + team_.rank; i < n_; i += team_.size) {
      const auto own = rest_of_row(i);
      const T multiplier = (scales ? scaled_up(own[0]) : own[0]) * reciprocal;
      columns_[k][i] = multiplier;
      KUFUNC_UNROLL
      for (int j = 1; j < panel; ++j) {
        if (k + j < first + panel) columns_[k + j][i] = own[j] - multiplier * top[j];
      }
    }
    team_.sync();
  }

  /// Swaps rows k and `row` of the later columns, and subtracts multiples of the pivot's row.
  template <class Multiplier>
  KOKKOS_FORCEINLINE_FUNCTION void step(int k, int row, const Multiplier& multiplier) const {
    for (int j = k + 1 + team_.rank; j < width_; j += team_.size) {
      const auto column = columns_[j];
      const T top = column[k];
      const T chosen = column[row];
      update_line(column, k + 1, n_, 1, [&](int i, T old) { return old - multiplier(i) * chosen; });
      column[row] = top - multiplier(k) * chosen;
      column[k] = chosen;
    }
  }

  /// The first of the largest among row k and every `stride`-th row from `i` on.
  KOKKOS_FORCEINLINE_FUNCTION Kokkos::ValLocScalar<double, int> find_pivot(const auto& column,
                                                                           int k, int i,
                                                                           int stride) const {
    Kokkos::ValLocScalar<double, int> best{rough_modulus(column[k]), k};
    KUFUNC_UNROLL_BY(4)
    for (; i < n_; i += stride) {
      const double modulus = rough_modulus(column[i]);
      best.loc = modulus > best.val ? i : best.loc;
      best.val = modulus > best.val ? modulus : best.val;
    }
    return best;
  }

  /// Does the swaps of the steps from `first` up to `end`.
  KOKKOS_FORCEINLINE_FUNCTION void swap_rows(const auto& column, int first, int end) const {
    for (int k = first; k < end; ++k) Kokkos::kokkos_swap(column[k], column[pivot_row(k)]);
  }

  /// Leaves the pivot on the diagonal of column k, and the multipliers below it.
  KOKKOS_FORCEINLINE_FUNCTION void store_multipliers(int k) const {
    const auto column = columns_[k];
    const bool scales = is_scaled(k);
    const T factor = inverse(k);
    if (scales || !is_alone) {
      update_line(column, k, n_, 1,
                  [&](int /*i*/, T old) { return (scales ? scaled_up(old) : old) * factor; });
    }
    column[pivot_row(k)] = column[k];
    column[k] = pivot(k);
  }

  /// Does the steps of the panel that starts at `first` to all later columns.
  KOKKOS_FORCEINLINE_FUNCTION void apply_panel(int first) const {
    const int end = first + panel;
    for (int j = end + team_.rank; j < width_; j += team_.size) {
      const auto column = columns_[j];
      swap_rows(column, first, end);
      Kokkos::Array<T, panel> tops{};
      const auto reduced = [&](int i, T value, int steps) {
        KUFUNC_UNROLL
        for (int k = 0; k < steps; ++k) value -= columns_[first + k][i] * tops[k];
        return value;
      };
      KUFUNC_UNROLL
      for (int k = 0; k < panel; ++k) tops[k] = reduced(first + k, column[first + k], k);
      KUFUNC_UNROLL
      for (int k = 1; k < panel; ++k) column[first + k] = tops[k];
      update_line(column, end, n_, 1, [&](int i, T old) { return reduced(i, old, panel); });
    }
    team_.sync();
  }

  /// Solves for `Count` unknowns from `first` on, and takes them out of the rows above.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void substitute(const SideShare& share, int first,
                                              const MatrixRef& x) const {
    for (int j = n_ + share.first_side; j < width_; j += share.across) {
      const auto side = columns_[j];
      Kokkos::Array<T, Count> solved{};
      const auto reduced = [&](int i, T value, int known_from) {
        KUFUNC_UNROLL
        for (int k = Count - 1; k >= known_from; --k) value -= columns_[first + k][i] * solved[k];
        return value;
      };
      KUFUNC_UNROLL
      for (int k = Count - 1; k >= 0; --k) {
        const T rest = reduced(first + k, side[first + k], k + 1);
        solved[k] = (is_scaled(first + k) ? scaled_up(rest) : rest) * inverse(first + k);
      }
      KUFUNC_UNROLL
      for (int k = 0; k < Count; ++k) {
        if (share.first_row == 0) x.set(first + k, j - n_, solved[k], !is_singular_);
      }
      update_line(side, share.first_row, first, share.down,
                  [&](int i, T old) { return reduced(i, old, 0); });
    }
    team_.sync();
  }

  const Threads& team_;
  Columns columns_;
  int n_;
  int width_;
  int in_panels_;  ///< the number of columns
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
                                              ScratchMatrix<T> work) const {
    const auto columns = with_own_rows<Threads>(work);
    const int n = a.rows();
    if (inverts) {
      for (int j = team.rank; j < n; j += team.size) set_unit_vector(columns[n + j], n, j);
    } else {
      load_matrix<T>(team, b, [&](int i, int j, const T& value) { columns[n + j][i] = value; });
    }
    SubTeamLu<T, Threads>(team, a, columns).substitute(x);
  }
};

/// `det`, `slogdet` or `lu_factor`, with that routine's one or two outputs.
template <class T>
struct SubTeamFactor {
  Lu routine;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& first, const MatrixRef& second,
                                              ScratchMatrix<T> work) const {
    const auto columns = with_own_rows<Threads>(work);
    const int n = a.rows();
    const SubTeamLu<T, Threads> lu(team, a, columns);
    if (routine != Lu::factor) {
      if (team.rank != 0) return;
      Determinant<T> product;
      for (int k = 0; k < n; ++k) product.multiply(lu.pivot(k), lu.pivot_row(k) != k);
      return product.write(routine == Lu::slogdet, first, second);
    }

    for (int k = team.rank; k < n; k += team.size) {
      lu.finish_column(k);
      second.pivot(k) = lu.pivot_row(k);
    }
    team.sync();
    // A NaN anywhere reaches the last pivot.
    store_matrix<T>(team, first, !Kokkos::isnan(rough_modulus(lu.pivot(n - 1))),
                    [&](int i, int j) { return columns[j][i]; });
  }
};

}  // namespace kufunc::detail
