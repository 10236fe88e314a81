#include "tiled_routines.hpp"

#include <array>

#include "cholesky_tiled.hpp"
#include "lu.hpp"
#include "lu_tiled.hpp"

namespace kufunc::detail {
namespace {

using Tiles = DeviceLinalgTuning::Tiles;

std::int64_t matrix_order(const SliceCall& call) { return call.layouts[0].extents[0]; }

bool interleaves(const SliceCall& call) {
  return slices_interleave(call.plan.operands[0], call.layouts[0]);
}

// A build without a device uses neither of these.
[[maybe_unused]] bool takes_small_tiles(const SliceCall& call) {
  return matrix_order(call) <= Tiles::max_small_order && !interleaves(call);
}

[[maybe_unused]] int choose_team_threads(const SliceCall& call, int grid_threads) {
  int threads = Tiles::min_team_threads;
  while (threads < DeviceLinalgTuning::team_threads &&
         (100 * (threads - threads % grid_threads) < Tiles::min_busy_percent * threads ||
          (interleaves(call) && threads < Tiles::interleaved_matrices * grid_threads)))
    threads *= 2;
  return threads;
}

template <int Side>
int grid_size(const SliceCall& call) {
  return static_cast<int>(ceil_div<std::int64_t>(matrix_order(call), Side));
}

template <class Space, int Side, bool Solves>
void run_tiled_lu(Lu routine, bool is_single, const SliceCall& call) {
  const int size = grid_size<Side>(call);
  const std::array scratch{records_shape<GridLine<Side>>(size),
                           records_shape<PivotNote>(matrix_order(call))};
  using Second = std::conditional_t<Solves, AnyInput, AnyOutput>;
  run_sub_teams<Space, TypeList<AnyInput, Second, AnyOutput>,
                TypeList<ScratchCore<double>, ScratchCore<double>>, false, Tiles::lu_teams(Side)>(
      lu_call(routine, call, scratch).call(), size * size,
      OnMatrices<TiledLuRoutine<Side, Solves>>{{routine}, is_single},
      choose_team_threads(call, size * size));
}

template <class Space, int Side>
void run_tiled_cholesky(bool is_single, const SliceCall& call) {
  const int size = grid_size<Side>(call);
  const std::array scratch{records_shape<GridLine<Side>>(size)};
  run_sub_teams<Space, TypeList<AnyInput, AnyOutput>, TypeList<ScratchCore<double>>, false,
                Tiles::cholesky_teams(Side)>(
      MatrixCall(call, {0}, {1}, scratch).call(), size * size,
      OnMatrices<TiledCholesky<Side>>{{}, is_single}, choose_team_threads(call, size * size));
}

/// Returns what `run(std::type_identity<Space>)` does, or false unless a device's tiles can take
/// the call. The smallest matrices are too short to be read well by a grid.
template <class Run>
bool with_device(const SliceCall& call, const Run& run) {
  const std::int64_t n = matrix_order(call);
  if (call.slice_count() == 0 || n <= Tiles::small_side || n > Tiles::max_order) return false;
  bool has_run = false;
  with_kernel_space(call.exec, [&]<class Space>([[maybe_unused]] std::type_identity<Space> space) {
    if constexpr (!RunsOnHost<Space>) has_run = run(space);
  });
  return has_run;
}

}  // namespace

bool run_if_tiled(Lu routine, bool is_single, const SliceCall& call, std::int64_t scratch_bytes) {
  return with_device(call, [&]<class Space>(std::type_identity<Space>) {
    const std::int64_t n = matrix_order(call);
    const bool fills_tiles = n >= Tiles::min_filled_order &&
                             round_up<std::int64_t>(n, Tiles::side) - n <= Tiles::max_spare_rows;
    // A small `lu_factor` is mostly moving data, which in scratch takes more instructions.
    const bool wins = scratch_bytes > scratch_limits<Space>().level_0 ||
                      (routine != Lu::solve && fills_tiles) ||
                      (routine == Lu::factor && n <= Tiles::max_small_order);
    // A grid takes few right-hand sides at a time.
    if (!wins || right_sides(routine, call) > n) return false;
    if (routine == Lu::solve || routine == Lu::inv) {
      run_tiled_lu<Space, Tiles::side, true>(routine, is_single, call);
    } else if (routine == Lu::factor && takes_small_tiles(call)) {
      run_tiled_lu<Space, Tiles::small_side, false>(routine, is_single, call);
    } else {
      run_tiled_lu<Space, Tiles::side, false>(routine, is_single, call);
    }
    return true;
  });
}

bool run_if_tiled_cholesky(bool is_single, const SliceCall& call) {
  return with_device(call, [&]<class Space>(std::type_identity<Space>) {
    takes_small_tiles(call) ? run_tiled_cholesky<Space, Tiles::small_side>(is_single, call)
                            : run_tiled_cholesky<Space, Tiles::side>(is_single, call);
    return true;
  });
}

}  // namespace kufunc::detail
