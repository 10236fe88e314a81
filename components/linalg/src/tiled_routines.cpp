#include "tiled_routines.hpp"

#include <algorithm>
#include <array>

#include "cholesky_tiled.hpp"
#include "eigh.hpp"
#include "lu.hpp"
#include "lu_tiled.hpp"
#include "qr_tiled.hpp"
#include "tridiagonal_tiled.hpp"

namespace kufunc::detail {
namespace {

using Tiles = DeviceLinalgTuning::Tiles;

std::int64_t matrix_order(const SliceCall& call) {
  return std::ranges::max(call.layouts[0].extents);
}

bool interleaves(const SliceCall& call) {
  return slices_interleave(call.plan.operands[0], call.layouts[0]);
}

// A build without a device uses none of these three.
[[maybe_unused]] bool suits_medium_tiles(std::int64_t n) {
  const auto has_n = [&](const auto& orders) { return n >= orders[0] && n <= orders[1]; };
  return std::ranges::any_of(Tiles::medium_orders, has_n) &&
         round_up<std::int64_t>(n, Tiles::medium_side) <= round_up<std::int64_t>(n, Tiles::side);
}

[[maybe_unused]] bool takes_small_tiles(const SliceCall& call) {
  return matrix_order(call) <= Tiles::max_small_order && !interleaves(call);
}

[[maybe_unused]] int choose_team_threads(const SliceCall& call, int grid_threads,
                                         int interleaved = Tiles::interleaved_matrices) {
  int threads = Tiles::min_team_threads;
  while (threads < DeviceLinalgTuning::team_threads &&
         (100 * (threads - threads % grid_threads) < Tiles::min_busy_percent * threads ||
          (interleaves(call) && threads < interleaved * grid_threads)))
    threads *= 2;
  return threads;
}

template <int Side>
int grid_size_of(const SliceCall& call) {
  const Shape& a = call.layouts[0].extents;
  return grid_size<Side>(static_cast<int>(a[0]), static_cast<int>(a[1]));
}

template <class Space, int Side, bool Solves>
void run_tiled_lu(Lu routine, bool is_single, const SliceCall& call) {
  const int size = grid_size_of<Side>(call);
  const std::array scratch{records_shape<GridLine<Side>>(size),
                           records_shape<PivotNote>(matrix_order(call))};
  using Second = std::conditional_t<Solves, AnyInput, AnyOutput>;
  run_sub_teams<Space, TypeList<AnyInput, Second, AnyOutput>,
                TypeList<ScratchCore<double>, ScratchCore<double>>, false,
                Tiles::whole_teams(Side)>(
      lu_call(routine, call, scratch).call(), size * size,
      OnMatrices<TiledLuRoutine<Side, Solves>>{{routine}, is_single},
      choose_team_threads(call, size * size));
}

template <class Space, int Side>
void run_tiled_cholesky(bool is_single, const SliceCall& call) {
  const int size = grid_size_of<Side>(call);
  const std::array scratch{records_shape<GridLine<Side>>(size)};
  run_sub_teams<Space, TypeList<AnyInput, AnyOutput>, TypeList<ScratchCore<double>>, false,
                Tiles::cholesky_teams(Side)>(
      MatrixCall(call, {0}, {1}, scratch).call(), size * size,
      OnMatrices<TiledCholesky<Side>>{{}, is_single}, choose_team_threads(call, size * size));
}

/// Each pass over the matrix solves a right-hand side for each column of the grid.
template <class Space, int Side, bool Solves>
bool run_tiled_qr(bool is_single, const SliceCall& call) {
  using Scratch = QrTiles<Side, Solves>;
  const int size = grid_size_of<Side>(call);
  const std::array scratch{records_shape<typename Scratch::Line>(size),
                           ColumnSums<Scratch::width>::shape(size),
                           records_shape<ReflectionNote>(matrix_order(call))};
  if (Solves && call.layouts[1].extents[1] > std::int64_t{Tiles::max_fitting_passes} * size)
    return false;
  const MatrixCall matrices =
      Solves ? MatrixCall(call, {0, 1}, {2}, scratch) : MatrixCall(call, {0}, {1, 2}, scratch);
  using Second = std::conditional_t<Solves, AnyInput, AnyOutput>;
  using Work = ScratchCore<double>;
  run_sub_teams<Space, TypeList<AnyInput, Second, AnyOutput>, TypeList<Work, Work, Work>, false,
                Tiles::whole_teams(Side)>(
      matrices.call(), size * size, OnMatrices<TiledQrRoutine<Side, Solves>>{{}, is_single},
      choose_team_threads(call, size * size, Tiles::interleaved_reflected_matrices));
  return true;
}

using EighOperands = TypeList<AnyInput, AnyOutput, AnyOutput>;

template <class Space, int Side = Tiles::side>
void run_tiled_tridiagonal(const Checkpoints& kept, bool is_single, SliceCall call) {
  using Scratch = TridiagonalTiles<Side>;
  const int size = grid_size_of<Side>(call);
  const std::array scratch{records_shape<typename Scratch::Offer>(size),
                           ColumnSums<Side + 1>::shape(size),
                           records_shape<typename Scratch::Step>(matrix_order(call))};
  call.scratch = scratch;
  using Work = ScratchCore<double>;
  run_sub_teams<Space, EighOperands, TypeList<Work, Work, Work>, false, Tiles::whole_teams(Side)>(
      call, size * size, OnMatrices<TiledTridiagonalRoutine<Side>>{{kept}, is_single},
      choose_team_threads(call, size * size, Tiles::interleaved_reflected_matrices));
}

template <class Space>
void run_eigh_in_strips(const SubTeamPass& pass, bool is_single, SliceCall call) {
  const std::int64_t n = matrix_order(call);
  const bool has_vectors = call.layouts[2].size() > 0;
  // For each vector, scratch also has two numbers, a rotation, and an element of padding.
  const std::int64_t room = scratch_limits<Space>().level_0 - 2 * DeviceLinalgTuning::bank_period;
  const std::int64_t strips = ceil_div(n, room / (n * std::int64_t{sizeof(double)}) - 5);
  const auto width = static_cast<int>(ceil_div(n, strips));
  auto scratch = Eigh<double>::scratch(n, has_vectors);
  scratch[0] = padded_shape(has_vectors ? n : 0, width);
  call.scratch = scratch;
  run_sub_teams<Space, EighOperands, Eigh<double>::Scratch, false>(
      call,
      has_vectors ? static_cast<int>(std::bit_ceil(static_cast<unsigned>(width)))
                  : sub_team_threads<Space>(n),
      OnMatrices<EighInStrips>{{pass, width}, is_single});
}

/// Returns what `run(std::type_identity<Space>)` does, or false unless a device's tiles can take
/// the call.
template <class Run>
bool with_device(const SliceCall& call, const Run& run, std::int64_t min_order = Tiles::min_order) {
  const std::int64_t n = matrix_order(call);
  if (call.slice_count() == 0 || n < min_order || n > Tiles::max_order) return false;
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
    const bool is_medium = suits_medium_tiles(n);
    const std::int64_t side = is_medium ? Tiles::medium_side : Tiles::side;
    const bool fills_tiles =
        n >= Tiles::min_filled_order && round_up(n, side) - n <= Tiles::max_spare_rows;
    // A small `lu_factor` is mostly moving data, which in scratch takes more instructions.
    const bool wins = scratch_bytes > scratch_limits<Space>().level_0 ||
                      (routine != Lu::solve && fills_tiles) ||
                      (routine == Lu::factor && n <= Tiles::max_small_order);
    // A grid takes few right-hand sides at a time.
    if (!wins || right_sides(routine, call) > n) return false;
    if (routine == Lu::solve || routine == Lu::inv) {
      is_medium ? run_tiled_lu<Space, Tiles::medium_side, true>(routine, is_single, call)
                : run_tiled_lu<Space, Tiles::side, true>(routine, is_single, call);
    } else if (is_medium) {
      run_tiled_lu<Space, Tiles::medium_side, false>(routine, is_single, call);
    } else if (routine == Lu::factor && takes_small_tiles(call)) {
      run_tiled_lu<Space, Tiles::small_side, false>(routine, is_single, call);
    } else {
      run_tiled_lu<Space, Tiles::side, false>(routine, is_single, call);
    }
    return true;
  });
}

bool run_if_tiled(Orthogonal routine, bool is_single, const SliceCall& call) {
  const bool solves = routine == Orthogonal::lstsq;
  const std::int64_t m = call.layouts[0].extents[0];
  const std::int64_t n = call.layouts[0].extents[1];
  const std::int64_t sides = solves ? call.layouts[1].extents[1] : 0;
  // A grid is square, so a wide or a thin matrix would leave much of it idle.
  if ((solves ? sides == 0 : routine != Orthogonal::qr) || n > m ||
      n < std::min<std::int64_t>(m / 2, Tiles::side))
    return false;
  const auto run = [&]<class Space>(std::type_identity<Space>) {
    if (!solves) {
      return m <= Tiles::max_small_order
                 ? run_tiled_qr<Space, Tiles::small_side, false>(is_single, call)
                 : run_tiled_qr<Space, Tiles::side, false>(is_single, call);
    }
    // Small tiles make a grid with more columns, for more right-hand sides.
    return m <= (sides > 1 ? Tiles::max_small_order : Tiles::small_side)
               ? run_tiled_qr<Space, Tiles::small_side, true>(is_single, call)
               : run_tiled_qr<Space, Tiles::side, true>(is_single, call);
  };
  return with_device(call, run, solves ? Tiles::min_fitted_rows : Tiles::min_order);
}

bool run_if_tiled_eigh(const SubTeamPass& pass, bool is_single, const SliceCall& call) {
  const auto run = [&]<class Space>(std::type_identity<Space>) {
    pass.kind == SubTeamPass::first
        ? run_tiled_tridiagonal<Space>(pass.checkpoints, is_single, call)
        : run_eigh_in_strips<Space>(pass, is_single, call);
    return true;
  };
  return pass.kind != SubTeamPass::only && with_device(call, run, Tiles::min_eigh_order);
}

bool tiles_beat_vendor_eigh(const SliceCall& call) {
  return call.slice_count() >= Tiles::min_eigh_stack &&
         with_device(call, [](auto /*space*/) { return true; });
}

bool run_if_tiled_cholesky(bool is_single, const SliceCall& call) {
  return with_device(call, [&]<class Space>(std::type_identity<Space>) {
    takes_small_tiles(call) ? run_tiled_cholesky<Space, Tiles::small_side>(is_single, call)
                            : run_tiled_cholesky<Space, Tiles::side>(is_single, call);
    return true;
  });
}

}  // namespace kufunc::detail
