#include "lu.hpp"

#include <array>

#include "lapack_routines.hpp"
#include "lu_sub_team.hpp"
#include "tiled_routines.hpp"

namespace kufunc::detail {
namespace {

template <class Space, class T>
bool run_if_unrolled(Lu routine, bool is_single, const SliceCall& call) {
  if (routine == Lu::factor) return false;
  if constexpr (RunsOnHost<Space>) {
    return unrolled_lu_on_host<T>(routine, is_single, call);
  } else {
    return is_single ? unrolled_lu_on_device<InSingle<T>>(routine, call)
                     : unrolled_lu_on_device<T>(routine, call);
  }
}

template <class Space, class T>
void run_general_lu(Lu routine, bool is_single, const SliceCall& call) {
  // Scratch has a row for each column of the matrix and of the right-hand sides.
  const std::int64_t n = call.layouts[0].extents[0];
  const std::int64_t columns = n + right_sides(routine, call);
  const std::array<Shape, 1> scratch{padded_shape(columns, n + 3)};
  if (Real<T> &&
      run_if_tiled(routine, is_single, call, element_count(scratch[0]) * as_signed(sizeof(T))))
    return;
  const MatrixCall matrices = lu_call(routine, call, scratch);
  using Work = ScratchCore<T>;
  if (routine == Lu::solve || routine == Lu::inv) {
    run_sub_teams<Space, TypeList<AnyInput, AnyInput, AnyOutput>, TypeList<Work>>(
        matrices.call(), sub_team_threads<Space>(columns),
        OnMatrices<SubTeamSolve<T>>{{routine == Lu::inv}, is_single});
  } else {
    run_sub_teams<Space, TypeList<AnyInput, AnyOutput, AnyOutput>, TypeList<Work>>(
        matrices.call(), sub_team_threads<Space>(columns),
        OnMatrices<SubTeamFactor<T>>{{routine}, is_single});
  }
}

}  // namespace

std::int64_t right_sides(Lu routine, const SliceCall& call) {
  if (routine == Lu::inv) return call.layouts[0].extents[0];
  if (routine != Lu::solve) return 0;
  const Shape& b = call.layouts[1].extents;
  return b.rank() == 1 ? 1 : b[1];
}

MatrixCall lu_call(Lu routine, const SliceCall& call, std::span<const Shape> scratch) {
  constexpr int absent = MatrixCall::absent;
  switch (routine) {
    case Lu::solve: return {call, {0, 1}, {2}, scratch};
    case Lu::inv: return {call, {0, absent}, {1}, scratch};
    case Lu::det: return {call, {0}, {1, absent}, scratch};
    default: return {call, {0}, {1, 2}, scratch};
  }
}

void run_routine(Lu routine, DType dtype, const SliceCall& call) {
  if (run_in_lapack(routine, dtype, call)) return;
  const bool is_single = in_single_precision(dtype);
  with_space_and_type(call, dtype,
                      [&]<class Space, class T>(std::type_identity<Space>, std::type_identity<T>) {
                        if (!run_if_unrolled<Space, T>(routine, is_single, call))
                          run_general_lu<Space, T>(routine, is_single, call);
                      });
}

}  // namespace kufunc::detail
