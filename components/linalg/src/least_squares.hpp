#pragma once

#include <kufunc/linalg/detail/scaling.hpp>

#include "blocked_sum.hpp"
#include "sub_team.hpp"

namespace kufunc::detail {

/// `lstsq` and `pinv`, from the singular values, of either sign, of a matrix times `scale`.
template <class T>
struct LeastSquares {
  ScratchMatrix<T> lefts;
  ScratchMatrix<T> rights;
  double* values;  ///< with room for as many more
  int count;
  double scale;
  bool is_solved;

  /// A row holds a right-hand side, its coefficients in the singular vectors, and its scale.
  static Shape scratch(std::int64_t longer, std::int64_t shorter, std::int64_t sides) {
    return padded_shape(sides, longer + shorter + 1);
  }

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void invert(const Threads& team, const MatrixRef& inverse) const {
    constexpr double numpys_cutoff = 1e-15;
    const double cutoff = numpys_cutoff * largest_part_in(values, count);
    double* const weights = values + count;
    for (int k = team.rank; k < count; k += team.size)
      weights[k] = Kokkos::abs(values[k]) > cutoff ? scale / values[k] : 0;
    team.sync();
    store_matrix<T>(team, inverse, is_solved, [&](int i, int j) {
      return sum_of(0, count,
                    [&](int k) { return rights[k][i] * conjugated(lefts[k][j]) * weights[k]; });
    });
  }

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void solve(const Threads& team, const MatrixRef& b,
                                         const MatrixRef& x, ScratchMatrix<T> sides) const {
    const int rows = b.rows();
    const double cutoff = Kokkos::Experimental::epsilon_v<double> * Kokkos::max(rows, x.rows()) *
                          largest_part_in(values, count);
    load_matrix<T>(team, b, [&](int i, int j, const T& value) { sides[j][i] = value; });
    team.sync();
    for (int j = team.rank; j < sides.rows; j += team.size)
      sides[j][rows + count] = rescale(sides[j], rows);
    team.sync();
    for (int entry = team.rank; entry < sides.rows * count; entry += team.size) {
      T* const side = sides[entry / count];
      const int k = entry % count;
      const T dot = sum_of(0, rows, [&](int i) { return conjugated(lefts[k][i]) * side[i]; });
      side[rows + k] = Kokkos::abs(values[k]) > cutoff ? dot / values[k] : T{};
    }
    team.sync();
    store_matrix<T>(team, x, is_solved, [&](int i, int j) {
      const double own_scale = Kokkos::real(sides[j][rows + count]);
      const T sum = sum_of(0, count, [&](int k) { return rights[k][i] * sides[j][rows + k]; });
      return Kokkos::isnan(own_scale) ? no_answer<T>()
                                      : scaled(sum, exponent_of(scale) - exponent_of(own_scale));
    });
  }
};

}  // namespace kufunc::detail
