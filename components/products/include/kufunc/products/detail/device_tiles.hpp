#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/layout/block_traversal.hpp>
#include <kufunc/engine/layout/offsets.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/slices/group_kernel.hpp>
#include <kufunc/products/detail/block_sums.hpp>
#include <kufunc/products/detail/product.hpp>

// A team computes one tile of a large C, or the whole of several small ones. It brings A and B into
// scratch a panel at a time, and each thread keeps a patch of the sums in registers.
namespace kufunc::detail {

inline constexpr int patch_side = DeviceTuning::Products::patch_side;

/// Where a tile of one operand lies in scratch, in elements.
struct Panel {
  int start;
  int slice_pitch;
  int row_pitch;
};

/// A team's tile of `rows` x `columns` in each of `slices`, and a panel's `depth`.
struct Tiling {
  int slices;
  int rows;
  int columns;
  int depth;
  int threads;
  int patches_down;
  int patches_across;
  Panel a;
  Panel b;  ///< transposed, so that a thread steps through both panels alike
  Panel c;  ///< reuses the scratch of the others, if every patch has a thread
  int elements;

  /// The panels in a block of the cascade. Ending a block costs about as much as four more steps
  /// in depth, so a block is long.
  int panels_in_block() const { return 3 * max_chain_length / 2 / depth; }

  KOKKOS_FUNCTION int patches() const { return slices * patches_down * patches_across; }
};

/// This may swap the plan's axes, since a team's slices are neighbours along the first.
Tiling choose_tiling(Plan& plan, const Product& product, bool has_all_threads);

/// Whether the tiles would be too few, for their depth, to keep a device busy.
bool starves_tiles(const SliceCall& call, const Product& product);

/// A cascade costs time, so tiles that need none have a kernel without it.
template <class T, bool Cascades>
class DeviceTiles {
  using Sum = ProductSum<T>;
  using Sums = Kokkos::Array<Kokkos::Array<Sum, patch_side>, patch_side>;

 public:
  DeviceTiles(const Plan& plan, const Product& product, const Tiling& tiling)
      : product_(product),
        tiling_(tiling),
        slice_count_(static_cast<int>(plan.extents[0])),
        tiles_across_(ceil_div<std::int64_t>(product.columns, tiling.columns)),
        tiles_down_(ceil_div<std::int64_t>(product.rows, tiling.rows)),
        groups_(ceil_div(slice_count_, tiling.slices)),
        patches_across_(tiling.patches_across),
        patches_down_(tiling.patches_down),
        panels_in_block_(tiling.panels_in_block()),
        slice_strides_(strides_along<3>(plan, 0)),
        outer_(plan),
        a_(traversal(plan.operands[0], tiling.a, tiling.rows, tiling.depth, product.a)),
        b_(traversal(plan.operands[1], tiling.b, tiling.columns, tiling.depth,
                     {product.b.column, product.b.row})),
        c_(traversal(plan.operands[2], tiling.c, tiling.rows, tiling.columns, product.c)) {
    for (std::size_t i = 0; i < 3; ++i) data_[i] = plan.operands[i].data;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    auto* const scratch =
        reinterpret_cast<T*>(team_scratch<max_level_0_bytes>(team, tiling_.elements * sizeof(T)));
    const Tile tile = locate(static_cast<std::uint32_t>(team.league_rank()));

    // A device has a thread for each patch. A smaller team takes its patches in turns.
    for (int first = 0; first < tiling_.patches(); first += team.team_size()) {
      const Patch patch = patch_at(static_cast<std::uint32_t>(first + team.team_rank()));
      Sums sums{};
      [[maybe_unused]] Sums levels[cascade_levels];
      [[maybe_unused]] std::uint32_t panel = 0;
      for (std::int64_t k = 0; k < product_.depth; k += tiling_.depth) {
        const auto depth =
            static_cast<int>(Kokkos::min<std::int64_t>(tiling_.depth, product_.depth - k));
        fetch(team, a_, tile.a + k * product_.a.column, scratch + tiling_.a.start,
              {tile.slices, tile.rows, depth});
        fetch(team, b_, tile.b + k * product_.b.row, scratch + tiling_.b.start,
              {tile.slices, tile.columns, depth});
        // The levels are in memory, so they are best reached while the panels are on their way.
        if constexpr (Cascades) start_panel(panel++, sums, levels);
        wait_for_async_copies();
        team.team_barrier();
        if (patch.slice < tile.slices) accumulate(scratch, tile, patch, depth, sums);
        team.team_barrier();
      }
      if constexpr (Cascades) carry(block_of(panel - 1), true, sums, levels);
      if (patch.slice < tile.slices) store_patch(scratch, tile, patch, sums);
    }
    team.team_barrier();
    const T* const results = scratch + tiling_.c.start;
    c_(team, {tile.slices, tile.rows, tile.columns},
       [&](std::int64_t to, int from) { tile.c[to] = results[from]; });
  }

 private:
  struct Tile {
    const T* a;
    const T* b;
    T* c;
    int slices;
    int rows;
    int columns;
  };
  /// A patch's rows are `patches_down` apart, and its columns `patches_across`.
  struct Patch {
    int slice;
    int row;
    int column;
  };

  BlockTraversal traversal(const PlanOperand& operand, const Panel& panel, int rows, int columns,
                           MatrixStrides strides) const {
    const BlockTraversal::BlockAxis slices{panel.slice_pitch == 0 ? 1 : tiling_.slices,
                                           operand.strides[0] / operand.element_size,
                                           panel.slice_pitch};
    return {{slices, {rows, strides.row, panel.row_pitch}, {columns, strides.column, 1}},
            tiling_.threads};
  }

  KOKKOS_FORCEINLINE_FUNCTION Tile locate(std::uint32_t index) const {
    const std::int64_t column = std::int64_t{tiles_across_.split(index)} * tiling_.columns;
    const std::int64_t row = std::int64_t{tiles_down_.split(index)} * tiling_.rows;
    const std::uint32_t slice = groups_.split(index) * static_cast<std::uint32_t>(tiling_.slices);
    const Offsets<3> offsets = outer_.offsets(index);
    const auto start = [&](int i) {
      return reinterpret_cast<T*>(advance(data_[i], offsets[i] + slice * slice_strides_[i]));
    };
    return {
        start(0) + row * product_.a.row,
        start(1) + column * product_.b.column,
        start(2) + row * product_.c.row + column * product_.c.column,
        Kokkos::min(tiling_.slices, slice_count_ - static_cast<int>(slice)),
        static_cast<int>(Kokkos::min<std::int64_t>(tiling_.rows, product_.rows - row)),
        static_cast<int>(Kokkos::min<std::int64_t>(tiling_.columns, product_.columns - column))};
  }

  KOKKOS_FORCEINLINE_FUNCTION Patch patch_at(std::uint32_t index) const {
    const auto column = static_cast<int>(patches_across_.split(index));
    const auto row = static_cast<int>(patches_down_.split(index));
    return {static_cast<int>(index), row, column};
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void fetch(const Team& team, const BlockTraversal& traversal,
                                                const T* array, T* panel,
                                                BlockTraversal::Counts counts) {
    traversal(team, counts, [&](std::int64_t from, int to) { async_copy(array[from], panel[to]); });
  }

  /// Beyond the tile's edge it repeats the last row or column, whose sums `store_patch` leaves out.
  KOKKOS_FORCEINLINE_FUNCTION void accumulate(const T* scratch, const Tile& tile,
                                              const Patch& patch, int depth, Sums& sums) const {
    const auto panel_row = [&](const Panel& panel, int index, int count) {
      return scratch + (panel.start + patch.slice * panel.slice_pitch +
                        Kokkos::min(index, count - 1) * panel.row_pitch);
    };
    Kokkos::Array<const T*, patch_side> rows;
    Kokkos::Array<const T*, patch_side> columns;
    KUFUNC_UNROLL
    for (int i = 0; i < patch_side; ++i) {
      rows[i] = panel_row(tiling_.a, patch.row + i * tiling_.patches_down, tile.rows);
      columns[i] = panel_row(tiling_.b, patch.column + i * tiling_.patches_across, tile.columns);
    }
    KUFUNC_UNROLL_BY(4)
    for (int k = 0; k < depth; ++k) {
      KUFUNC_UNROLL
      for (int i = 0; i < patch_side; ++i) {
        KUFUNC_UNROLL
        for (int j = 0; j < patch_side; ++j)
          sums[i][j] += as_factor(rows[i][k]) * as_factor(columns[j][k]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t block_of(std::uint32_t panel) const {
    panels_in_block_.split(panel);
    return panel;
  }

  /// The first panel of a block ends the block before.
  KOKKOS_FORCEINLINE_FUNCTION void start_panel(std::uint32_t panel, Sums& sums,
                                               Sums* levels) const {
    std::uint32_t block = panel;
    if (panels_in_block_.split(block) > 0 || block == 0) return;
    carry(block - 1, false, sums, levels);
    sums = {};
  }

  KOKKOS_FORCEINLINE_FUNCTION static void carry(std::uint32_t block, bool is_last, Sums& sums,
                                                Sums* levels) {
    const auto add = [&](int level) {
      KUFUNC_UNROLL
      for (int i = 0; i < patch_side; ++i) {
        KUFUNC_UNROLL
        for (int j = 0; j < patch_side; ++j) sums[i][j] += levels[level][i][j];
      }
    };
    end_block(block, is_last, add, [&](int level) { levels[level] = sums; });
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_patch(T* scratch, const Tile& tile, const Patch& patch,
                                               const Sums& sums) const {
    T* const slice = scratch + (tiling_.c.start + patch.slice * tiling_.c.slice_pitch);
    KUFUNC_UNROLL
    for (int i = 0; i < patch_side; ++i) {
      const int row = patch.row + i * tiling_.patches_down;
      KUFUNC_UNROLL
      for (int j = 0; j < patch_side; ++j) {
        const int column = patch.column + j * tiling_.patches_across;
        if (row < tile.rows && column < tile.columns)
          slice[row * tiling_.c.row_pitch + column] = convert<T>(sums[i][j]);
      }
    }
  }

  Product product_;
  Tiling tiling_;
  int slice_count_;
  Divider tiles_across_;
  Divider tiles_down_;
  Divider groups_;
  Divider patches_across_;
  Divider patches_down_;
  Divider panels_in_block_;
  Kokkos::Array<std::byte*, 3> data_;
  Offsets<3> slice_strides_;
  PlanIndexer<3, 1> outer_;
  BlockTraversal a_;
  BlockTraversal b_;
  BlockTraversal c_;
};

/// The kernel is plain Kokkos, so it also runs, slowly, on a host space. Tests rely on that.
template <class T, class Space>
void launch_tiles(const Space& exec, const SliceCall& call, const Product& product) {
  for_each_piece(call.plan, [&](const Plan& piece) {
    std::array<PlanOperand, 3> operands{piece.operands[0], piece.operands[1], piece.operands[2]};
    Plan plan{piece.extents, operands, piece.input_count};
    const Tiling tiling = choose_tiling(plan, product, !RunsOnHost<Space>);
    const std::int64_t teams = ceil_div<std::int64_t>(product.rows, tiling.rows) *
                               ceil_div<std::int64_t>(product.columns, tiling.columns) *
                               ceil_div<std::int64_t>(plan.extents[0], tiling.slices) *
                               (element_count(plan.extents) / plan.extents[0]);
    const auto launch = [&]<bool Cascades>(std::bool_constant<Cascades>) {
      // On a host, C has scratch of its own.
      constexpr std::size_t max_bytes = (RunsOnHost<Space> ? 2 : 1) * max_level_0_bytes;
      constexpr unsigned at_once = Cascades ? DeviceTuning::Products::cascading_tile_teams : 0;
      launch_kernel(
          kernel_label(call.name, "tiles"),
          team_policy<max_bytes, at_once>(exec, teams, tiling.elements * sizeof(T), tiling.threads),
          DeviceTiles<T, Cascades>(plan, product, tiling));
    };
    if (product.depth > std::int64_t{tiling.panels_in_block()} * tiling.depth) {
      launch(std::bool_constant<RoundsSums<T>>{});
    } else {
      launch(std::false_type{});
    }
  });
}

}  // namespace kufunc::detail
