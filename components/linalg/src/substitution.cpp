#include <kufunc/linalg/detail/scaling.hpp>

#include <array>

#include "sub_team.hpp"

// `solve_triangular`, `cho_solve` and `lu_solve` are one or two passes of substitution.
namespace kufunc::detail {
namespace {

struct Pass {
  bool is_forward;
  bool is_adjoint;  ///< it uses the adjoint of the stored triangle
  bool has_unit_diagonal;
};

/// `columns` has a row for each column of the matrix, and then of the right-hand sides.
template <class T>
struct Substitute {
  Substitution routine;
  bool is_upper;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& pivots, const MatrixRef& b,
                                              const MatrixRef& x, ScratchMatrix<T> columns) const {
    const int n = a.rows();
    const bool is_lu = routine == Substitution::lu;
    load_matrix<T>(team, a, [&](int i, int j, const T& value) { columns[j][i] = value; });
    load_matrix<T>(team, b, [&](int i, int j, const T& value) { columns[n + j][i] = value; });
    team.sync();
    if (is_lu) swap_rows(team, pivots, columns);

    const int passes = routine == Substitution::triangular ? 1 : 2;
    KUFUNC_DO_NOT_UNROLL
    for (int number = 0; number < passes; ++number) {
      const bool is_first = number == 0;
      const Pass pass{passes == 1 ? !is_upper : is_first,
                      routine == Substitution::cholesky && is_first == is_upper, is_lu && is_first};
      eliminate(team, pass, n, columns);
      for (int j = n + team.rank; j < columns.rows; j += team.size)
        divide(pass, n, columns, columns[j]);
      team.sync();
    }
    store_matrix<T>(team, x, true, [&](int i, int j) { return columns[n + j][i]; });
  }

  /// A pivot that names no row spoils the slice.
  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION static void swap_rows(const Threads& team, const MatrixRef& pivots,
                                                    ScratchMatrix<T> columns) {
    const int n = pivots.rows();
    for (int j = n + team.rank; j < columns.rows; j += team.size) {
      for (int k = 0; k < n; ++k) {
        const int row = pivots.pivot(k);
        if (row >= 0 && row < n) {
          Kokkos::kokkos_swap(columns[j][k], columns[j][row]);
        } else {
          columns[j][k] = no_answer<T>();
        }
      }
    }
    team.sync();
  }

  KOKKOS_FORCEINLINE_FUNCTION static T entry(Pass pass, ScratchMatrix<T> columns, int i, int k) {
    return pass.is_adjoint ? conjugated(columns[i][k]) : columns[k][i];
  }

  KOKKOS_FORCEINLINE_FUNCTION static T unknown(Pass pass, ScratchMatrix<T> columns, const T* side,
                                               int k) {
    if (pass.has_unit_diagonal) return side[k];
    const T diagonal = entry(pass, columns, k, k);
    return diagonal == T{} ? no_answer<T>() : quotient_of(side[k], diagonal);
  }

  /// Leaves each unknown times its diagonal entry, since several threads read it as they go.
  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION static void eliminate(const Threads& team, Pass pass, int n,
                                                    ScratchMatrix<T> columns) {
    const SideShare share(team, columns.rows - n);
    for (int step = 0; step + 1 < n; ++step) {
      const int k = pass.is_forward ? step : n - 1 - step;
      const int begin = pass.is_forward ? k + 1 : 0;
      const int end = pass.is_forward ? n : k;
      for (int j = n + share.first_side; j < columns.rows; j += share.across) {
        T* const side = columns[j];
        const T solved = unknown(pass, columns, side, k);
        for (int i = begin + share.first_row; i < end; i += share.down)
          side[i] -= entry(pass, columns, i, k) * solved;
      }
      team.sync();
    }
  }

  /// A NaN reaches only the later unknowns by itself, and here it spoils the rest.
  KOKKOS_FORCEINLINE_FUNCTION static void divide(Pass pass, int n, ScratchMatrix<T> columns,
                                                 T* side) {
    for (int k = 0; k < n; ++k) side[k] = unknown(pass, columns, side, k);
    if (!Kokkos::isnan(largest_part_in(side, n))) return;
    for (int k = 0; k < n; ++k) side[k] = no_answer<T>();
  }
};

}  // namespace

void run_routine(Substitution routine, DType dtype, const SliceCall& call) {
  const std::int64_t n = call.layouts[0].extents[0];
  const std::int64_t columns = n + call.layouts.back().extents[1];
  const std::array<Shape, 1> scratch{padded_shape(columns, n)};
  const MatrixCall matrices = routine == Substitution::lu
                                  ? MatrixCall(call, {0, 1, 2}, {3}, scratch)
                                  : MatrixCall(call, {0, MatrixCall::absent, 1}, {2}, scratch);
  with_space_and_type(
      call, dtype, [&]<class Space, class T>(std::type_identity<Space>, std::type_identity<T>) {
        run_sub_teams<Space, TypeList<AnyInput, AnyInput, AnyInput, AnyOutput>,
                      TypeList<MatrixCore<T>>>(
            matrices.call(), sub_team_threads(columns),
            OnMatrices<Substitute<T>>{{routine, call.is_upper}, in_single_precision(dtype)});
      });
}

}  // namespace kufunc::detail
