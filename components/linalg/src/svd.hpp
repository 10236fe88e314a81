#pragma once

#include <algorithm>
#include <array>

#include "bidiagonal.hpp"
#include "bidiagonal_qr.hpp"
#include "diagonalisation.hpp"
#include "least_squares.hpp"
#include "sub_team.hpp"

namespace kufunc::detail {

/// The singular value decomposition, by Golub and Kahan's method, and what is solved by it. A wide
/// matrix is replaced by its adjoint, so here m is the longer side and n the shorter.
template <class T>
struct Svd {
  using Work = MatrixCore<T>;
  using Scratch = TypeList<Work, Work, Work, MatrixCore<PivotedReflection<T>>, MatrixCore<double>,
                           MatrixCore<LoggedRotation>, Work>;

  Orthogonal routine;

  /// `longer_vectors` is the number of singular vectors of length m, and `sides` of columns in `b`.
  static std::array<Shape, 7> scratch(std::int64_t m, std::int64_t n, std::int64_t longer_vectors,
                                      std::int64_t sides, bool logs) {
    return {padded_shape(n + 1, m),
            padded_shape(longer_vectors, m),
            padded_shape(longer_vectors > 0 ? n : 0, n),
            Shape{2, n},
            Shape{2, n},
            Shape{logs ? 2 : 0, n},
            least_squares_scratch(m, n, sides)};
  }

  /// For `lstsq` and `pinv`, `u` takes the result.
  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(
      const Threads& team, const MatrixRef& a, const MatrixRef& b, const MatrixRef& u,
      const MatrixRef& s, const MatrixRef& vt, ScratchMatrix<T> work, ScratchMatrix<T> longer,
      ScratchMatrix<T> shorter, ScratchMatrix<PivotedReflection<T>> steps,
      ScratchMatrix<double> numbers, ScratchMatrix<LoggedRotation> log,
      ScratchMatrix<T> sides) const {
    const bool is_wide = a.rows() < a.columns();
    const int m = Kokkos::max(a.rows(), a.columns());
    const int n = Kokkos::min(a.rows(), a.columns());
    load_matrix<T>(team, a, [&](int i, int j, const T& value) {
      work[is_wide ? i : j][is_wide ? j : i] = is_wide ? conjugated(value) : value;
    });
    const double scale = rescale_matrix(team, work, m, n, numbers.data);

    const bool has_vectors = longer.rows > 0;
    const Bidiagonal<T, Threads> reduced(team, work, m, n, steps.data);
    const LeastSquares<T, Threads> fit{team, b, u, sides, scale};
    const bool is_fitted = routine == Orthogonal::lstsq && fit.try_full_rank(reduced);
    if (routine == Orthogonal::lstsq && !team.sync_or(!is_fitted)) return;

    const Diagonalisation<T, Threads> found(team, n, numbers.data, {longer, has_vectors ? m : 0},
                                            {shorter, shorter.rows}, log);
    found.start_from(reduced);
    reduced.form_vectors(longer, shorter);
    const bool is_solved =
        found.template iterate<BidiagonalQr>(!Kokkos::isnan(scale) && !is_fitted);

    const ScratchMatrix<T> lefts = is_wide ? shorter : longer;
    const ScratchMatrix<T> rights = is_wide ? longer : shorter;
    const SingularTriplets<T> triplets{lefts, rights, numbers.data, n, is_solved};
    if (routine == Orthogonal::lstsq) return fit.solve(triplets, is_fitted);
    if (routine == Orthogonal::pinv) return store_pseudo_inverse(team, triplets, scale, u);

    // The values are negated, so that they sort into falling order.
    for (int k = team.rank; k < n; k += team.size) {
      for (int i = 0; found.value(k) < 0 && i < shorter.rows; ++i) shorter[k][i] = -shorter[k][i];
      found.value(k) = -Kokkos::abs(found.value(k));
    }
    team.sync();
    found.sort(is_solved);
    for (int k = team.rank; k < n; k += team.size)
      s.set(k, 0, -found.value(found.sorted(k)) / scale, is_solved);
    store_matrix<T>(team, u, is_solved, [&](int i, int j) { return lefts[found.sorted(j)][i]; });
    store_matrix<T>(team, vt, is_solved,
                    [&](int i, int j) { return conjugated(rights[found.sorted(i)][j]); });
  }

  /// As `rescale`, for a whole matrix. It begins and ends with a barrier.
  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION static double rescale_matrix(const Threads& team,
                                                           ScratchMatrix<T> columns, int m, int n,
                                                           double* spare) {
    team.sync();
    for (int j = team.rank; j < n; j += team.size) spare[j] = largest_part_in(columns[j], m);
    team.sync();
    const double largest = largest_part_in(spare, n);
    const double scale = scale_for(largest);
    for (int j = team.rank; j < n; j += team.size) scale_line(columns[j], m, scale);
    team.sync();
    return Kokkos::isfinite(largest) ? scale : no_answer<double>();
  }
};

}  // namespace kufunc::detail
