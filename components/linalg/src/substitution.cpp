#include <kufunc/backend/tuning/linalg_tuning.hpp>
#include <kufunc/linalg/detail/scaling.hpp>

#include <algorithm>
#include <array>

#include "lapack_routines.hpp"
#include "sub_team.hpp"

// `solve_triangular`, `cho_solve` and `lu_solve` are one or two passes of substitution.
namespace kufunc::detail {
namespace {

struct Pass {
  bool is_forward;
  bool is_adjoint;  ///< it uses the adjoint of the stored triangle
  bool has_unit_diagonal;
  int from;  ///< where a row of scratch has the right-hand side
  int to;    ///< and where it gets the unknowns
};

/// The matrix is read where it lies, since each entry is needed once for each right-hand side.
/// `sides` has a row for each of those, with room for what is left of it and for its unknowns.
template <class T>
struct Substitute {
  static constexpr int panel = DeviceLinalgTuning::panel_width;

  Substitution routine;
  bool is_upper;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& pivots, const MatrixRef& b,
                                              const MatrixRef& x, ScratchMatrix<T> work) const {
    const auto sides = with_own_rows<Threads>(work);
    const int n = a.rows();
    const bool is_lu = routine == Substitution::lu;
    load_matrix<T>(team, b, [&](int i, int j, const T& value) { sides[j][i] = value; });
    team.sync();
    if (is_lu) swap_rows(team, pivots, sides);

    const SideShare share(team, sides.rows);
    const int passes = routine == Substitution::triangular ? 1 : 2;
    KUFUNC_DO_NOT_UNROLL
    for (int number = 0; number < passes; ++number) {
      const bool is_first = number == 0;
      const Pass pass{passes == 1 ? !is_upper : is_first,
                      routine == Substitution::cholesky && is_first == is_upper, is_lu && is_first,
                      is_first ? 0 : n, is_first ? n : 0};
      a.with_reader<T>([&](const auto& read) {
        int done = 0;
        KUFUNC_DO_NOT_UNROLL
        for (; done + panel <= n; done += panel)
          solve<panel>(team, share, pass, read, n, done, sides);
        KUFUNC_DO_NOT_UNROLL
        for (; done < n; ++done) solve<1>(team, share, pass, read, n, done, sides);
      });
    }

    // A NaN reaches only the later unknowns by itself, and here it spoils the rest.
    const int unknowns = passes == 1 ? n : 0;
    const int verdict = 2 * n;
    for (int j = team.rank; j < sides.rows; j += team.size) {
      double largest = 0;
      for (int i = 0; i < n; ++i)
        largest = larger_or_nan(largest, larger_part(sides[j][unknowns + i]));
      sides[j][verdict] = largest;
    }
    team.sync();
    store_matrix<T>(team, x, true, [&](int i, int j) {
      return Kokkos::isnan(Kokkos::real(sides[j][verdict])) ? no_answer<T>()
                                                            : sides[j][unknowns + i];
    });
  }

  /// A pivot that names no row spoils the slice.
  template <class Threads, class Sides>
  KOKKOS_FORCEINLINE_FUNCTION static void swap_rows(const Threads& team, const MatrixRef& pivots,
                                                    Sides sides) {
    const int n = pivots.rows();
    for (int j = team.rank; j < sides.rows; j += team.size) {
      for (int k = 0; k < n; ++k) {
        const int row = pivots.pivot(k);
        if (row >= 0 && row < n) {
          Kokkos::kokkos_swap(sides[j][k], sides[j][row]);
        } else {
          sides[j][k] = no_answer<T>();
        }
      }
    }
    team.sync();
  }

  /// Solves for the `Count` unknowns that follow the first `done`, and takes them out of the rest.
  template <int Count, class Threads, class Read, class Sides>
  // NOLINTNEXTLINE(readability-function-cognitive-complexity): its loops share arrays in registers
  KOKKOS_FORCEINLINE_FUNCTION static void solve(const Threads& team, const SideShare& share,
                                                Pass pass, const Read& read, int n, int done,
                                                Sides sides) {
    const auto row_at = [&](int k) { return pass.is_forward ? done + k : n - 1 - done - k; };
    const auto entry = [&](int i, int k) {
      const T stored = read(pass.is_adjoint ? k : i, pass.is_adjoint ? i : k);
      return pass.is_adjoint ? conjugated(stored) : stored;
    };
    for (int j = share.first_side; j < sides.rows; j += share.across) {
      const auto side = sides[j];
      // All of the diagonal block is loaded before the first division, which no load may pass.
      T block[Count][Count]{};
      KUFUNC_UNROLL
      for (int e = 0; e < Count * Count; ++e) {
        if (e % Count <= e / Count)
          block[e / Count][e % Count] = entry(row_at(e / Count), row_at(e % Count));
      }
      Kokkos::Array<T, Count> solved{};
      KUFUNC_UNROLL
      for (int k = 0; k < Count; ++k) {
        T rest = side[pass.from + row_at(k)];
        KUFUNC_UNROLL
        for (int earlier = 0; earlier < k; ++earlier) rest -= block[k][earlier] * solved[earlier];
        if (!pass.has_unit_diagonal)
          rest = block[k][k] == T{} ? no_answer<T>() : quotient_of(rest, block[k][k]);
        solved[k] = rest;
        if (share.first_row == 0) side[pass.to + row_at(k)] = rest;
      }
      const int begin = pass.from + (pass.is_forward ? done + Count : 0);
      update_line(side, begin + share.first_row, begin + n - done - Count, share.down,
                  [&](int i, T rest) {
                    KUFUNC_UNROLL
                    for (int k = 0; k < Count; ++k)
                      rest -= entry(i - pass.from, row_at(k)) * solved[k];
                    return rest;
                  });
    }
    team.sync();
  }
};

}  // namespace

void run_routine(Substitution routine, DType dtype, const SliceCall& call) {
  if (run_in_lapack(routine, dtype, call)) return;
  const std::int64_t n = call.layouts[0].extents[0];
  const std::int64_t sides = call.layouts.back().extents[1];
  // On average, half of a triangle's rows are left.
  const std::int64_t rows = std::max({n / 2, std::min<std::int64_t>(n, 8), sides});
  const std::array<Shape, 1> scratch{padded_shape(sides, 2 * n + 1)};
  const MatrixCall matrices = routine == Substitution::lu
                                  ? MatrixCall(call, {0, 1, 2}, {3}, scratch)
                                  : MatrixCall(call, {0, MatrixCall::absent, 1}, {2}, scratch);
  with_space_and_type(
      call, dtype, [&]<class Space, class T>(std::type_identity<Space>, std::type_identity<T>) {
        run_sub_teams<Space, TypeList<AnyInput, AnyInput, AnyInput, AnyOutput>,
                      TypeList<ScratchCore<T>>>(
            matrices.call(), sub_team_threads<Space>(rows),
            OnMatrices<Substitute<T>>{{routine, call.is_upper}, in_single_precision(dtype)});
      });
}

}  // namespace kufunc::detail
