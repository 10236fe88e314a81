#pragma once

#include <kufunc/linalg/detail/scaling.hpp>

#include "bidiagonal.hpp"
#include "blocked_sum.hpp"
#include "sub_team.hpp"

// `lstsq` and `pinv`, for a matrix that has been multiplied by a scale.
namespace kufunc::detail {

// Up to these fractions of the largest singular value, NumPy takes one to be zero.
inline constexpr double pseudo_inverse_cutoff = 1e-15;

KOKKOS_FORCEINLINE_FUNCTION double least_squares_cutoff(int rows, int columns) {
  return Kokkos::Experimental::epsilon_v<double> * Kokkos::max(rows, columns);
}

/// The values may have either sign.
template <class T>
struct SingularTriplets {
  ScratchMatrix<T> lefts;
  ScratchMatrix<T> rights;
  double* values;  ///< with room for as many more
  int count;
  bool is_solved;
};

template <class T, class Threads>
KOKKOS_FORCEINLINE_FUNCTION void store_pseudo_inverse(const Threads& team,
                                                      const SingularTriplets<T>& svd, double scale,
                                                      const MatrixRef& inverse) {
  const double cutoff = pseudo_inverse_cutoff * largest_part_in(svd.values, svd.count);
  double* const weights = svd.values + svd.count;
  for (int k = team.rank; k < svd.count; k += team.size)
    weights[k] = Kokkos::abs(svd.values[k]) > cutoff ? scale / svd.values[k] : 0;
  team.sync();
  store_matrix<T>(team, inverse, svd.is_solved, [&](int i, int j) {
    return sum_of(0, svd.count, [&](int k) {
      return svd.rights[k][i] * conjugated(svd.lefts[k][j]) * weights[k];
    });
  });
}

/// A row holds a right-hand side, its coefficients in the singular vectors, and last its scale.
inline Shape least_squares_scratch(std::int64_t longer, std::int64_t shorter, std::int64_t sides) {
  return padded_shape(sides, longer + shorter + 1);
}

template <class T, class Threads>
struct LeastSquares {
  const Threads& team;
  const MatrixRef& b;
  const MatrixRef& x;
  ScratchMatrix<T> sides;
  double scale;

  /// Loads the right-hand sides. If no singular value can fall below the cut-off, as is usual, it
  /// solves for them at a fraction of the cost of the singular vectors, and returns true.
  KOKKOS_FORCEINLINE_FUNCTION bool try_full_rank(const Bidiagonal<T, Threads>& reduced) const {
    load_matrix<T>(team, b, [&](int i, int j, const T& value) { sides[j][i] = value; });
    team.sync();
    const bool has_full_rank = !Kokkos::isnan(scale) && reduced.has_values_above(relative_cutoff());
    for (int j = team.rank; j < sides.rows; j += team.size) {
      scale_of(j) = rescale(sides[j], b.rows());
      if (has_full_rank)
        b.rows() < x.rows() ? reduced.solve_adjoint(sides[j]) : reduced.solve(sides[j]);
    }
    team.sync();
    if (has_full_rank) store(true, [&](int i, int j) { return sides[j][i]; });
    return has_full_rank;
  }

  /// Follows `try_full_rank`. If that `is_done`, it only keeps step with the team's barriers.
  KOKKOS_FORCEINLINE_FUNCTION void solve(const SingularTriplets<T>& svd, bool is_done) const {
    const int rows = b.rows();
    const int count = svd.count;
    const double cutoff = relative_cutoff() * largest_part_in(svd.values, count);
    for (int entry = team.rank; !is_done && entry < sides.rows * count; entry += team.size) {
      T* const side = sides[entry / count];
      const int k = entry % count;
      const T dot = sum_of(0, rows, [&](int i) { return conjugated(svd.lefts[k][i]) * side[i]; });
      side[rows + k] = Kokkos::abs(svd.values[k]) > cutoff ? dot / svd.values[k] : T{};
    }
    team.sync();
    if (is_done) return;
    store(svd.is_solved, [&](int i, int j) {
      return sum_of(0, count, [&](int k) { return svd.rights[k][i] * sides[j][rows + k]; });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION double relative_cutoff() const {
    return least_squares_cutoff(b.rows(), x.rows());
  }

  KOKKOS_FORCEINLINE_FUNCTION T& scale_of(int side) const { return sides[side][sides.pitch - 1]; }

  template <class Read>
  KOKKOS_FORCEINLINE_FUNCTION void store(bool is_solved, const Read& read) const {
    store_matrix<T>(team, x, is_solved, [&](int i, int j) {
      const double own_scale = Kokkos::real(scale_of(j));
      return Kokkos::isnan(own_scale)
                 ? no_answer<T>()
                 : scaled(read(i, j), exponent_of(scale) - exponent_of(own_scale));
    });
  }
};

}  // namespace kufunc::detail
