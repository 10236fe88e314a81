#pragma once

#include <kufunc/backend/tuning/linalg_tuning.hpp>
#include <kufunc/device/warp.hpp>

#include <Kokkos_BitManipulation.hpp>

#include "determinant.hpp"
#include "sub_team.hpp"

// Gaussian elimination with partial pivoting, by a sub-team within one warp. Each lane holds a row
// in registers, with the right-hand sides as more columns, and so an update takes one load.
//
// Rows never move: a lane only notes the *position* that the swaps have given its row. When a row
// becomes the pivot's, its lane writes it back to scratch, where the others read it.
namespace kufunc::detail {

/// A row has up to `Capacity` entries. All lanes of a warp take every step, even idle ones.
template <int Capacity, class Threads>
class WarpLu {
  static constexpr int chunk = DeviceLinalgTuning::lu_register_chunk;

 public:
  /// A row of scratch has room for the end of its last chunk, and then for two notes on a step.
  static Shape scratch_shape(std::int64_t n, std::int64_t width) {
    return padded_shape(n, width + chunk + 1);
  }

  /// `rows` holds the matrix and the right-hand sides, which together have `width` columns.
  KOKKOS_FORCEINLINE_FUNCTION WarpLu(const Threads& team, ScratchMatrix<double> rows, int width)
      : team_(team),
        rows_(rows),
        n_(rows.rows),
        width_(width),
        first_lane_(warp::laneid() & -team.size),
        position_(team.rank < n_ ? team.rank : no_row) {
    load_entries(0);
    KUFUNC_DO_NOT_UNROLL
    for (int k = 0; k < n_; ++k) eliminate(k);
    team.sync();
  }

  /// An entry of the factors, in LAPACK's order, or after `substitute` of the solutions.
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j) const { return rows_[note(i, 1)][j]; }
  KOKKOS_FORCEINLINE_FUNCTION double pivot(int k) const { return (*this)(k, k); }
  KOKKOS_FORCEINLINE_FUNCTION int pivot_row(int k) const { return note(k, 2); }

  KOKKOS_FORCEINLINE_FUNCTION void substitute(const MatrixRef& x) {
    const int sides = width_ - n_;
    load_entries(n_);
    KUFUNC_DO_NOT_UNROLL
    for (int k = n_ - 1; k >= 0; --k) {
      if (position_ == k) {
        for_each_entry(sides, [&](int j) { own_row()[n_ + j] = divided(entries_[j], own_pivot_); });
      }
      warp::sync();
      if (position_ == no_row || position_ >= k) continue;
      const double* const solved = rows_[note(k, 1)] + n_;
      const double factor = own_row()[k];
      for_each_entry(sides, [&](int j) { entries_[j] -= factor * solved[j]; });
    }
    team_.sync();
    store_matrix<double>(team_, x, !is_singular_, [&](int i, int j) { return (*this)(i, n_ + j); });
  }

 private:
  static constexpr int no_row = -1;

  /// Both sides of a division by a subnormal pivot are scaled, which keeps its reciprocal finite.
  struct Divisor {
    double scale = 1;
    double reciprocal = 0;
  };

  KOKKOS_FORCEINLINE_FUNCTION static double divided(double x, Divisor divisor) {
    return x * divisor.scale * divisor.reciprocal;
  }

  KOKKOS_FORCEINLINE_FUNCTION double* own_row() const { return rows_[team_.rank]; }

  /// Note 1 of step k is the rank that holds its pivot, and note 2 that row's earlier position.
  KOKKOS_FORCEINLINE_FUNCTION int& note(int k, int number) const {
    return *reinterpret_cast<int*>(rows_[k] + (rows_.pitch - number));
  }

  /// Visits whole chunks, with indices that are constants, so that the entries stay in registers.
  template <int Limit = Capacity, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_entry(int count, const Visit& visit) {
    KUFUNC_UNROLL
    for (int j = 0; j < Limit; ++j) {
      if (j % chunk == 0 && j >= count) break;
      visit(j);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void load_entries(int first) {
    if (position_ == no_row) return;
    for_each_entry(width_ - first, [&](int j) { entries_[j] = own_row()[first + j]; });
  }

  /// The rank with the first of the largest entries, of the rows from position k on. Their high
  /// words nearly always decide. A NaN wins.
  KOKKOS_FORCEINLINE_FUNCTION int find_pivot(int k) const {
    const auto bits = Kokkos::bit_cast<std::uint64_t>(Kokkos::abs(entries_[0]));
    bool is_candidate = position_ >= k;
    warp::Mask candidates = 0;
    const auto is_decided_by = [&](std::uint32_t key) {
      std::uint32_t best = is_candidate ? key : 0;
      for (int distance = team_.size / 2; distance > 0; distance /= 2)
        best = Kokkos::max(best, warp::shfl_xor(best, distance));
      is_candidate = is_candidate && key == best;
      candidates = warp::ballot(is_candidate) >> first_lane_ & ((warp::Mask{1} << team_.size) - 1);
      return !warp::any((candidates & (candidates - 1)) != 0);
    };
    if (!is_decided_by(static_cast<std::uint32_t>(bits >> 32)) &&
        !is_decided_by(static_cast<std::uint32_t>(bits)))
      is_decided_by(~static_cast<std::uint32_t>(position_));
    return Kokkos::Experimental::countr_zero_builtin(static_cast<std::uint32_t>(candidates));
  }

  /// The entries start at column k, and each step moves them one to the left.
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(int k) {
    const int chosen = find_pivot(k);
    const double found = warp::shfl(entries_[0], first_lane_ + chosen);
    const int earlier = warp::shfl(position_, first_lane_ + chosen);
    const double scale = is_subnormal(Kokkos::abs(found)) ? scaled_up(1.0) : 1;
    const Divisor divisor{scale, found == 0 ? 0 : 1 / (found * scale)};
    is_singular_ = is_singular_ || found == 0;
    if (team_.rank == chosen) {
      for_each_entry(width_ - k, [&](int j) { own_row()[k + j] = entries_[j]; });
      note(k, 1) = chosen;
      note(k, 2) = earlier;
      position_ = k;
      own_pivot_ = divisor;
    } else if (position_ == k) {
      position_ = earlier;
    }
    warp::sync();
    if (position_ <= k) return;
    const double* const top = rows_[chosen] + (k + 1);
    const double multiplier = divided(entries_[0], divisor);
    own_row()[k] = multiplier;
    for_each_entry<Capacity - 1>(
        width_ - k - 1, [&](int j) { entries_[j] = entries_[j + 1] - multiplier * top[j]; });
  }

  const Threads& team_;
  ScratchMatrix<double> rows_;
  int n_;
  int width_;
  int first_lane_;
  int position_;
  Kokkos::Array<double, Capacity> entries_{};
  Divisor own_pivot_;
  bool is_singular_ = false;
};

/// Any routine of LU. Its operands are `a`, `b` and `x`, or else `a` and up to two outputs.
template <int Capacity>
struct LuInWarp {
  Lu routine;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& second, const MatrixRef& third,
                                              ScratchMatrix<double> rows) const {
    const int n = a.rows();
    const bool solves = routine == Lu::solve || routine == Lu::inv;
    load_matrix<double>(team, a, [&](int i, int j, double value) { rows[i][j] = value; });
    if (routine == Lu::solve)
      load_matrix<double>(team, second,
                          [&](int i, int j, double value) { rows[i][n + j] = value; });
    if (routine == Lu::inv && team.rank < n) set_unit_vector(rows[team.rank] + n, n, team.rank);
    team.sync();
    WarpLu<Capacity, Threads> lu(team, rows, solves ? n + third.columns() : n);
    solves ? lu.substitute(third) : store_factors<double>(team, routine, lu, n, second, third);
  }
};

}  // namespace kufunc::detail
