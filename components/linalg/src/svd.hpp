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
  using Work = ScratchCore<T>;
  using Scratch = TypeList<Work, Work, Work, ScratchCore<PivotedReflection<T>>, ScratchCore<double>,
                           ScratchCore<LoggedRotation>, Work>;

  Orthogonal routine;
  SubTeamPass pass{};

  /// `longer_vectors` is the number of singular vectors of length m, and `sides` of columns in `b`.
  static std::array<Shape, 7> scratch(std::int64_t m, std::int64_t n, std::int64_t longer_vectors,
                                      std::int64_t sides, bool logs) {
    return {padded_shape(n + 1, m),
            padded_shape(longer_vectors, m),
            padded_shape(longer_vectors > 0 ? n : 0, n),
            Shape{2, n},
            Shape{2, n},
            Shape{logs ? 1 : 0, min_log_length(2, n)},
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
    const Diagonalisation<T, Threads, BidiagonalQr> found(
        team, n, numbers.data, {longer, longer.rows > 0 ? m : 0}, {shorter, shorter.rows}, log);
    double scale = 1;
    bool is_fitted = false;
    const auto fit = [&] { return LeastSquares<T, Threads>{team, b, u, sides, scale}; };
    if (!found.resume(pass, scale)) {
      load(team, a, work);
      scale = rescale_matrix(team, work, m, n, numbers.data);
      const Bidiagonal<T, Threads> reduced(team, work, m, n, steps.data);
      is_fitted = routine == Orthogonal::lstsq && fit().try_full_rank(reduced);
      if (routine == Orthogonal::lstsq && !team.sync_or(!is_fitted)) return;
      found.start_from(reduced);
      reduced.form_vectors(longer, shorter);
      if (found.suspend(pass, scale)) return;
    }
    const bool is_solved = found.iterate(!Kokkos::isnan(scale) && !is_fitted);

    const ScratchMatrix<T> lefts = is_wide ? shorter : longer;
    const ScratchMatrix<T> rights = is_wide ? longer : shorter;
    const SingularTriplets<T> triplets{lefts, rights, numbers.data, n, is_solved};
    if (routine == Orthogonal::lstsq) return fit().solve(triplets, is_fitted);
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

  /// The rows of `columns` take the matrix's columns, or those of its adjoint if it is wide.
  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION static void load(const Threads& team, const MatrixRef& a,
                                               ScratchMatrix<T> columns) {
    const bool is_wide = a.rows() < a.columns();
    load_matrix<T>(team, a, [&](int i, int j, const T& value) {
      columns[is_wide ? i : j][is_wide ? j : i] = is_wide ? conjugated(value) : value;
    });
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

/// `svd`, or with empty `u` and `vt` `svdvals`. With constant extents, the compiler unrolls the
/// loops.
struct SvdOfOrder3 {
  template <class Stored>
  using Cores = TypeList<Core<const Stored, 3, 3>, MatrixCore<Stored>, Core<Stored, 3, 1>,
                         MatrixCore<Stored>>;
  using Scratch = TypeList<>;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const MatrixRef& a, const MatrixRef& u,
                                              const MatrixRef& s, const MatrixRef& vt) const {
    double work[4 * 3];
    double lefts[3 * 3];
    double rights[3 * 3];
    PivotedReflection<double> steps[2 * 3];
    double numbers[2 * 3];
    const auto run = [&]<int Vectors>(std::integral_constant<int, Vectors>) {
      Svd<double>{Orthogonal::svd}(OneThread{}, a, a, u, s, vt, {work, 4, 3}, {lefts, Vectors, 3},
                                   {rights, Vectors, 3}, {steps, 2, 3}, {numbers, 2, 3}, {}, {});
    };
    u.rows() > 0 ? run(std::integral_constant<int, 3>{}) : run(std::integral_constant<int, 0>{});
  }
};

}  // namespace kufunc::detail
