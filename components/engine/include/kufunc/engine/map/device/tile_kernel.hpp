#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/body.hpp>
#include <kufunc/engine/map/device/access.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>
#include <kufunc/engine/map/device/team.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>

namespace kufunc::detail {

/// The elements in a body's tiles, of which each thread has at least two. It is 0, and the body has
/// no tile kernel, if those do not fit in scratch.
template <Body B>
inline constexpr int tile_area = [] {
  constexpr std::size_t bytes = std::max<std::size_t>(element_sizes<typename B::Inputs>.sum, 1);
  constexpr std::size_t area = std::bit_floor(
      std::max<std::size_t>(DeviceTuning::Map::tile_bytes / bytes, 2 * team_threads));
  // The narrowest tile has the most padding and the longest tables.
  constexpr std::size_t side =
      std::min<std::size_t>(area >> DeviceTuning::Map::min_tile_bits, team_threads);
  constexpr std::size_t scratch =
      (area + side) * bytes + (8 * side + 128) * (B::Inputs::size + B::Outputs::size);
  return B::Inputs::size == 0 || scratch > max_level_0_bytes ? 0 : static_cast<int>(area);
}();

/// What a tile kernel knows of a plan with N operands. It is the same for all bodies.
///
/// A team's scratch starts with a table for each operand, of the offsets of the tile's columns and
/// then of its rows. A copy of each input's tile follows.
template <std::size_t InputCount, std::size_t N>
struct TileGrid {
  Kokkos::Array<TileReading, InputCount> readings;
  Kokkos::Array<int, InputCount> x_pitches;  ///< in scratch
  Kokkos::Array<int, InputCount> y_pitches;
  Offsets<InputCount> scratch_offsets;
  Offset scratch_bytes;
  TileShape shape;
  int width;
  int height;
  Divider band;
  Divider tiles_across;
  int x_rank;
  bool prefetches_output;
  Indexer<N, Offset> axes;  ///< those of x, and then those of y

  [[gnu::noinline]] TileGrid(const Plan& plan, int area, Offset alignment)
      : prefetches_output(writes_between_gaps(plan)) {
    const TileLayout layout = arrange_tiles(plan, area);
    shape = layout.shape;
    width = static_cast<int>(layout.sides.width);
    height = static_cast<int>(layout.sides.height);
    band = Divider(layout.band);
    tiles_across = Divider(ceil_div(width, 1 << shape.width_bits));
    x_rank = layout.sides.x_axes.rank();
    for (const Shape& side : {layout.sides.x_axes, layout.sides.y_axes}) {
      for (const std::int64_t axis : side)
        axes.append_axis(plan.extents[axis], strides_along<N>(plan, axis));
    }
    scratch_bytes = static_cast<Offset>(table_length()) * Offset{N * sizeof(Offset)};
    for (std::size_t i = 0; i < InputCount; ++i) {
      readings[i] = layout.reading_of(plan.operands[i]);
      reserve_scratch(i, static_cast<int>(plan.operands[i].element_size), alignment);
    }
  }

  std::int64_t tile_count() const {
    const std::int64_t rows = band.divisor();
    return ceil_div<std::int64_t>(height, rows << shape.height_bits) * rows *
           tiles_across.divisor();
  }

  KOKKOS_FORCEINLINE_FUNCTION int first_row_entry() const { return 1 << shape.width_bits; }
  KOKKOS_FORCEINLINE_FUNCTION int table_length() const {
    return first_row_entry() + (1 << shape.height_bits);
  }

 private:
  void reserve_scratch(std::size_t input, int size, Offset alignment) {
    // A row that is one bank longer than the tile is wide spreads a column over all banks.
    const auto [is_along_y, has_one_run] = readings[input];
    const int row = (size << shape.width_bits) + (size < 4 && 4 % size == 0 ? 4 : size);
    x_pitches[input] = has_one_run && is_along_y ? 0 : size;
    y_pitches[input] = has_one_run ? size - x_pitches[input] : row;
    const int bytes = has_one_run ? size * team_threads : row << shape.height_bits;
    scratch_offsets[input] = round_up(scratch_bytes, alignment);
    scratch_bytes = scratch_offsets[input] + static_cast<Offset>(bytes);
  }
};

/// The `tiles` strategy, for inputs whose layout disagrees with the output's. A team copies one
/// tile of each input to scratch, reading in that input's own order, and then computes from
/// scratch in the output's order. A side may span several axes, so the team first makes tables of
/// where each column and each row lies in each array.
template <Body B, class Inputs = B::Inputs, class Outputs = B::Outputs>
class TileKernel;

template <Body B, std::size_t... I, class... In, std::size_t... O, class... Out>
class TileKernel<B, IndexedTuple<std::index_sequence<I...>, In...>,
                 IndexedTuple<std::index_sequence<O...>, Out...>> {
  static constexpr std::size_t input_count = sizeof...(In);
  static constexpr std::size_t operand_count = input_count + sizeof...(Out);
  static constexpr Offset scratch_alignment = std::max({packet_bytes, alignof(In)...});

  /// A thread takes this many neighbouring rows or columns at a time, and reads their offsets at
  /// once.
  static constexpr int group =
      std::min(tile_area<B> / team_threads, int{packet_bytes / sizeof(Offset)});
  using OffsetGroup = Packet<Offset, group>;

  /// Narrow elements cannot be copied to scratch directly. They pass through registers, and only
  /// many of them at a time keep memory busy.
  template <class T>
  static constexpr bool is_narrow = sizeof(T) < 4;
  static constexpr int narrow_batch =
      std::min(tile_area<B> / team_threads, DeviceTuning::Map::max_elements_per_thread);

 public:
  TileKernel(const B& body, const Plan& plan)
      : sources_{{Source<In, TakesScalars<B>>(plan.operands[I])}...},
        targets_{{Target<Out>(plan.operands[input_count + O])}...},
        grid_(plan, tile_area<B>, scratch_alignment),
        body_(body) {}

  template <class Space>
  void launch(const Space& exec, const std::string& label) const {
    launch_kernel(label, *this, [&] {
      return team_policy<max_level_0_bytes>(exec, grid_.tile_count(),
                                            grid_.scratch_bytes + scratch_alignment);
    });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    auto index = static_cast<std::uint32_t>(team.league_rank());
    const std::uint32_t in_band = grid_.band.split(index);
    const auto x = static_cast<int>(grid_.tiles_across.split(index) << grid_.shape.width_bits);
    const auto y =
        static_cast<int>((index * grid_.band.divisor() + in_band) << grid_.shape.height_bits);
    if (y >= grid_.height) return;
    const ScratchTile tile{
        team_scratch<max_level_0_bytes, packet_bytes>(team, grid_.scratch_bytes, scratch_alignment),
        Kokkos::min(grid_.width - x, 1 << grid_.shape.width_bits),
        Kokkos::min(grid_.height - y, 1 << grid_.shape.height_bits)};

    share_in_team(team, grid_.table_length(), [&](int entry) { tabulate(tile, x, y, entry); });
    team.team_barrier();
    if (grid_.prefetches_output)
      share_in_team(team, team_threads, [&](int thread) { prefetch_outputs(tile, thread); });
    share_in_team(team, team_threads, [&](int thread) { (fetch<I, In>(tile, thread), ...); });
    wait_for_async_copies();
    team.team_barrier();
    share_in_team(team, team_threads, [&](int thread) { compute(tile, thread); });
  }

 private:
  /// A team's tile, whose sides are cut at the arrays' edges.
  struct ScratchTile {
    std::byte* scratch;
    int width;
    int height;
  };

  KOKKOS_FORCEINLINE_FUNCTION Offset* table(const ScratchTile& tile, std::size_t operand) const {
    return reinterpret_cast<Offset*>(tile.scratch) +
           static_cast<int>(operand) * grid_.table_length();
  }
  KOKKOS_FORCEINLINE_FUNCTION OffsetGroup group_at(const ScratchTile& tile, std::size_t operand,
                                                   int entry) const {
    return *reinterpret_cast<const OffsetGroup*>(table(tile, operand) + entry);
  }

  /// Rows and columns beyond an edge repeat the last one, so that fetching them needs no test.
  KOKKOS_FORCEINLINE_FUNCTION void tabulate(const ScratchTile& tile, int x, int y,
                                            int entry) const {
    const bool is_row = entry >= grid_.first_row_entry();
    const int index = is_row ? Kokkos::min(y + entry - grid_.first_row_entry(), grid_.height - 1)
                             : Kokkos::min(x + entry, grid_.width - 1);
    const Offsets<operand_count> offsets =
        grid_.axes.offsets(is_row ? grid_.x_rank : 0, is_row ? grid_.axes.rank() : grid_.x_rank,
                           static_cast<std::uint32_t>(index));
    KUFUNC_UNROLL
    for (std::size_t i = 0; i < operand_count; ++i) table(tile, i)[entry] = offsets[i];
  }

  template <std::size_t Index, class T>
  KOKKOS_FORCEINLINE_FUNCTION T& in_scratch(const ScratchTile& tile, int offset) const {
    return *reinterpret_cast<T*>(tile.scratch +
                                 (grid_.scratch_offsets[Index] + static_cast<Offset>(offset)));
  }

  /// Neighbouring threads take neighbouring elements of a run, which is a row or a column.
  template <std::size_t Index, class T>
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const ScratchTile& tile, int thread) const {
    const bool along_y = grid_.readings[Index].is_along_y;
    const int bits = along_y ? grid_.shape.height_bits : grid_.shape.width_bits;
    const int at = thread & ((1 << bits) - 1);
    // Whole groups of rows are fetched, because `compute` loads them whole.
    if (along_y ? (at & -group) >= tile.height : at >= tile.width) return;
    const int first_entry = along_y ? 0 : grid_.first_row_entry();
    const auto source = starting_at(
        get<Index>(sources_), table(tile, Index)[along_y ? grid_.first_row_entry() + at : at]);
    const int element_pitch = along_y ? grid_.y_pitches[Index] : grid_.x_pitches[Index];
    const int run_pitch = along_y ? grid_.x_pitches[Index] : grid_.y_pitches[Index];
    const auto cell = [&](int run) -> T& {
      return in_scratch<Index, T>(tile, at * element_pitch + run * run_pitch);
    };

    if (grid_.readings[Index].has_one_run) {
      if (thread == at) source.copy_to_scratch({0}, cell(0));
      return;
    }

    const int runs = along_y ? tile.width : tile.height;
    constexpr int batch = is_narrow<T> ? narrow_batch : group;
    KUFUNC_DO_NOT_UNROLL
    for (int run = (thread >> bits) * batch; run < runs; run += (team_threads >> bits) * batch) {
      Kokkos::Array<ElementAccess, batch> accesses;
      KUFUNC_UNROLL
      for (int first = 0; first < batch; first += group) {
        const OffsetGroup offsets = group_at(tile, Index, first_entry + run + first);
        KUFUNC_UNROLL
        for (int k = 0; k < group; ++k) accesses[first + k] = {offsets.get(k)};
      }
      copy_batch<T>(source, accesses, [&](int k) -> T& { return cell(run + k); });
    }
  }

  template <class T, std::size_t Count, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static void copy_batch(
      const Source<T, TakesScalars<B>>& source, const Kokkos::Array<ElementAccess, Count>& accesses,
      const Cell& cell) {
    constexpr int count = Count;
    if constexpr (is_narrow<T>) {
      Kokkos::Array<Slot<T>, Count> loaded;
      KUFUNC_UNROLL
      for (int k = 0; k < count; ++k) loaded[k] = source.at(accesses[k]);
      KUFUNC_UNROLL
      for (int k = 0; k < count; ++k) cell(k) = loaded[k].value;
    } else {
      KUFUNC_UNROLL
      for (int k = 0; k < count; ++k) source.copy_to_scratch(accesses[k], cell(k));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_outputs(const ScratchTile& tile, int thread) const {
    const int x = thread & ((1 << grid_.shape.width_bits) - 1);
    KUFUNC_DO_NOT_UNROLL
    for (int y = thread >> grid_.shape.width_bits; y < tile.height;
         y += team_threads >> grid_.shape.width_bits) {
      (get<O>(targets_).prefetch_output(
           {table(tile, input_count + O)[x] +
            table(tile, input_count + O)[grid_.first_row_entry() + y]}),
       ...);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void compute(const ScratchTile& tile, int thread) const {
    const int x = thread & ((1 << grid_.shape.width_bits) - 1);
    if (x >= tile.width) return;
    const Tuple<Target<Out>...> columns{
        {starting_at(get<O>(targets_), table(tile, input_count + O)[x])}...};
    KUFUNC_DO_NOT_UNROLL
    for (int y = (thread >> grid_.shape.width_bits) * group; y < tile.height;
         y += (team_threads >> grid_.shape.width_bits) * group) {
      const Kokkos::Array<OffsetGroup, sizeof...(Out)> rows{
          group_at(tile, input_count + O, grid_.first_row_entry() + y)...};
      Kokkos::Array<Slot<typename B::Inputs>, group> loaded;
      KUFUNC_UNROLL
      for (int k = 0; k < group; ++k) {
        loaded[k] = typename B::Inputs{
            {in_scratch<I, In>(tile, x * grid_.x_pitches[I] + (y + k) * grid_.y_pitches[I])}...};
      }
      KUFUNC_UNROLL
      for (int k = 0; k < group; ++k) {
        if (y + k >= tile.height || !is_selected(body_, loaded[k].value)) continue;
        const typename B::Outputs outputs = body_(loaded[k].value);
        (get<O>(columns).store(ElementAccess{rows[O].get(k)}, get<O>(outputs)), ...);
      }
    }
  }

  Tuple<Source<In, TakesScalars<B>>...> sources_;
  Tuple<Target<Out>...> targets_;
  TileGrid<input_count, operand_count> grid_;
  B body_;
};

}  // namespace kufunc::detail
