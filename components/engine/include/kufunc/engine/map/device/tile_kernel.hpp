#pragma once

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

/// The elements in a body's tiles. Their inputs take about 16 KiB, which leaves a multiprocessor
/// room for eight teams and a cache, but a thread has at least two elements. It is 0, and the body
/// has no tile kernel, if those do not fit in scratch.
template <Body B>
inline constexpr int tile_area = [] {
  constexpr std::size_t bytes = std::max<std::size_t>(element_sizes<typename B::Inputs>.sum, 1);
  constexpr std::size_t area =
      std::bit_floor(std::max<std::size_t>(16384 / bytes, 2 * team_threads));
  // The narrowest tile has the most padding and the longest tables.
  constexpr std::size_t side = std::min<std::size_t>(area >> shortest_tile_bits, team_threads);
  constexpr std::size_t scratch =
      (area + side) * bytes + (8 * side + 128) * (B::Inputs::size + B::Outputs::size);
  return B::Inputs::size == 0 || scratch > max_level_0_bytes ? 0 : static_cast<int>(area);
}();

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

  /// A thread takes this many neighbouring lines at a time, and reads their offsets at once.
  static constexpr int group = std::min(tile_area<B> / team_threads, 4);
  using OffsetGroup = Packet<Offset, group>;

  /// Such elements pass through registers, and only many of them at a time keep memory busy.
  template <class T>
  static constexpr bool is_narrow = sizeof(T) < 4;
  static constexpr int narrow_batch = std::min(tile_area<B> / team_threads, 16);

 public:
  TileKernel(const B& body, const Plan& plan, const TileLayout& layout)
      : sources_{{Source<In, TakesScalars<B>>(plan.operands[I])}...},
        targets_{{Target<Out>(plan.operands[input_count + O])}...},
        readings_{layout.reading_of(plan.operands[I])...},
        shape_(layout.shape),
        width_(static_cast<int>(layout.sides.width)),
        height_(static_cast<int>(layout.sides.height)),
        band_(layout.band),
        columns_(ceil_div(width_, 1 << shape_.width_bits)),
        x_rank_(layout.sides.x_axes.rank()),
        warms_(writes_between_gaps(plan)),
        body_(body) {
    for (const Shape& side : {layout.sides.x_axes, layout.sides.y_axes}) {
      for (const std::int64_t dealt : side) {
        const auto axis = static_cast<int>(dealt);
        axes_.append_axis(plan.extents[axis], strides_along<operand_count>(plan, axis));
      }
    }
    scratch_bytes_ = static_cast<Offset>(table_length()) * Offset{operand_count * sizeof(Offset)};
    (reserve_scratch<I, In>(), ...);
  }

  template <class Space>
  void launch(const Space& exec, const std::string& label) const {
    const std::int64_t band = band_.divisor();
    const std::int64_t tiles =
        ceil_div<std::int64_t>(height_, band << shape_.height_bits) * band * columns_.divisor();
    launch_kernel(label,
                  team_policy<max_level_0_bytes>(exec, tiles, scratch_bytes_ + scratch_alignment),
                  *this);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    auto index = static_cast<std::uint32_t>(team.league_rank());
    const std::uint32_t in_band = band_.split(index);
    const auto x = static_cast<int>(columns_.split(index) << shape_.width_bits);
    const auto y = static_cast<int>((index * band_.divisor() + in_band) << shape_.height_bits);
    if (y >= height_) return;
    const Tile tile{
        team_scratch<max_level_0_bytes, packet_bytes>(team, scratch_bytes_, scratch_alignment),
        Kokkos::min(width_ - x, 1 << shape_.width_bits),
        Kokkos::min(height_ - y, 1 << shape_.height_bits)};

    share_in_team(team, table_length(), [&](int entry) { tabulate(tile, x, y, entry); });
    team.team_barrier();
    if (warms_) share_in_team(team, team_threads, [&](int thread) { warm(tile, thread); });
    share_in_team(team, team_threads, [&](int thread) { (fetch<I, In>(tile, thread), ...); });
    finish_prefetches();
    team.team_barrier();
    share_in_team(team, team_threads, [&](int thread) { compute(tile, thread); });
  }

 private:
  /// Its sides are cut at the arrays' edges.
  struct Tile {
    std::byte* scratch;
    int width;
    int height;
  };

  /// Each operand has a table of the columns' offsets, and then the rows'.
  KOKKOS_FORCEINLINE_FUNCTION int first_row_entry() const { return 1 << shape_.width_bits; }
  KOKKOS_FORCEINLINE_FUNCTION int table_length() const {
    return first_row_entry() + (1 << shape_.height_bits);
  }
  KOKKOS_FORCEINLINE_FUNCTION Offset* table(const Tile& tile, std::size_t operand) const {
    return reinterpret_cast<Offset*>(tile.scratch) + static_cast<int>(operand) * table_length();
  }
  KOKKOS_FORCEINLINE_FUNCTION OffsetGroup group_at(const Tile& tile, std::size_t operand,
                                                   int entry) const {
    return *reinterpret_cast<const OffsetGroup*>(table(tile, operand) + entry);
  }

  /// Lines beyond an edge repeat the last one, so that fetching them needs no test.
  KOKKOS_FORCEINLINE_FUNCTION void tabulate(const Tile& tile, int x, int y, int entry) const {
    const bool is_row = entry >= first_row_entry();
    const int line = is_row ? Kokkos::min(y + entry - first_row_entry(), height_ - 1)
                            : Kokkos::min(x + entry, width_ - 1);
    const Offsets<operand_count> offsets = axes_.offsets(
        is_row ? x_rank_ : 0, is_row ? axes_.rank() : x_rank_, static_cast<std::uint32_t>(line));
    KUFUNC_UNROLL
    for (std::size_t i = 0; i < operand_count; ++i) table(tile, i)[entry] = offsets[i];
  }

  template <std::size_t Index, class T>
  void reserve_scratch() {
    // One more bank than the tile is wide spreads a column over all banks.
    constexpr int size = sizeof(T);
    const auto [is_along_y, has_one_line] = readings_[Index];
    const int row = (size << shape_.width_bits) + (size < 4 && 4 % size == 0 ? 4 : size);
    x_pitches_[Index] = has_one_line && is_along_y ? 0 : size;
    y_pitches_[Index] = has_one_line ? size - x_pitches_[Index] : row;
    const int bytes = has_one_line ? size * team_threads : row << shape_.height_bits;
    scratch_offsets_[Index] = ceil_div(scratch_bytes_, scratch_alignment) * scratch_alignment;
    scratch_bytes_ = scratch_offsets_[Index] + static_cast<Offset>(bytes);
  }

  template <std::size_t Index, class T>
  KOKKOS_FORCEINLINE_FUNCTION T& in_scratch(const Tile& tile, int offset) const {
    return *reinterpret_cast<T*>(tile.scratch +
                                 (scratch_offsets_[Index] + static_cast<Offset>(offset)));
  }

  /// Neighbouring threads take neighbouring places in a line, which is a row or a column.
  template <std::size_t Index, class T>
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const Tile& tile, int thread) const {
    const bool along_y = readings_[Index].is_along_y;
    const int bits = along_y ? shape_.height_bits : shape_.width_bits;
    const int place = thread & ((1 << bits) - 1);
    // Whole groups of rows are fetched, because `compute` loads them whole.
    if (along_y ? (place & -group) >= tile.height : place >= tile.width) return;
    const int first_entry = along_y ? 0 : first_row_entry();
    const auto source = starting_at(
        get<Index>(sources_), table(tile, Index)[along_y ? first_row_entry() + place : place]);
    const int place_pitch = along_y ? y_pitches_[Index] : x_pitches_[Index];
    const int line_pitch = along_y ? x_pitches_[Index] : y_pitches_[Index];
    const auto cell = [&](int line) -> T& {
      return in_scratch<Index, T>(tile, place * place_pitch + line * line_pitch);
    };

    if (readings_[Index].has_one_line) {
      if (thread == place) source.prefetch({0}, cell(0));
      return;
    }

    const int lines = along_y ? tile.width : tile.height;
    constexpr int batch = is_narrow<T> ? narrow_batch : group;
    KUFUNC_DO_NOT_UNROLL
    for (int line = (thread >> bits) * batch; line < lines;
         line += (team_threads >> bits) * batch) {
      Kokkos::Array<Spot, batch> spots;
      KUFUNC_UNROLL
      for (int first = 0; first < batch; first += group) {
        const OffsetGroup offsets = group_at(tile, Index, first_entry + line + first);
        KUFUNC_UNROLL
        for (int k = 0; k < group; ++k) spots[first + k] = {offsets.get(k)};
      }
      copy_batch<T>(source, spots, [&](int k) -> T& { return cell(line + k); });
    }
  }

  template <class T, std::size_t Count, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static void copy_batch(const Source<T, TakesScalars<B>>& source,
                                                     const Kokkos::Array<Spot, Count>& spots,
                                                     const Cell& cell) {
    constexpr int count = Count;
    if constexpr (is_narrow<T>) {
      Kokkos::Array<Slot<T>, Count> loaded;
      KUFUNC_UNROLL
      for (int k = 0; k < count; ++k) loaded[k] = source.at(spots[k]);
      KUFUNC_UNROLL
      for (int k = 0; k < count; ++k) cell(k) = loaded[k].value;
    } else {
      KUFUNC_UNROLL
      for (int k = 0; k < count; ++k) source.prefetch(spots[k], cell(k));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void warm(const Tile& tile, int thread) const {
    const int x = thread & ((1 << shape_.width_bits) - 1);
    KUFUNC_DO_NOT_UNROLL
    for (int y = thread >> shape_.width_bits; y < tile.height;
         y += team_threads >> shape_.width_bits) {
      (get<O>(targets_).warm(
           {table(tile, input_count + O)[x] + table(tile, input_count + O)[first_row_entry() + y]}),
       ...);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void compute(const Tile& tile, int thread) const {
    const int x = thread & ((1 << shape_.width_bits) - 1);
    if (x >= tile.width) return;
    const Tuple<Target<Out>...> columns{
        {starting_at(get<O>(targets_), table(tile, input_count + O)[x])}...};
    KUFUNC_DO_NOT_UNROLL
    for (int y = (thread >> shape_.width_bits) * group; y < tile.height;
         y += (team_threads >> shape_.width_bits) * group) {
      const Kokkos::Array<OffsetGroup, sizeof...(Out)> rows{
          group_at(tile, input_count + O, first_row_entry() + y)...};
      Kokkos::Array<Slot<typename B::Inputs>, group> loaded;
      KUFUNC_UNROLL
      for (int k = 0; k < group; ++k) {
        loaded[k] = typename B::Inputs{
            {in_scratch<I, In>(tile, x * x_pitches_[I] + (y + k) * y_pitches_[I])}...};
      }
      KUFUNC_UNROLL
      for (int k = 0; k < group; ++k) {
        if (y + k >= tile.height || !is_selected(body_, loaded[k].value)) continue;
        const typename B::Outputs outputs = body_(loaded[k].value);
        (get<O>(columns).store(Spot{rows[O].get(k)}, get<O>(outputs)), ...);
      }
    }
  }

  Tuple<Source<In, TakesScalars<B>>...> sources_;
  Tuple<Target<Out>...> targets_;
  Kokkos::Array<TileReading, input_count> readings_;
  Kokkos::Array<int, input_count> x_pitches_{};  ///< in scratch
  Kokkos::Array<int, input_count> y_pitches_{};
  Offsets<input_count> scratch_offsets_{};
  Offset scratch_bytes_ = 0;
  TileShape shape_;
  int width_;
  int height_;
  Divider band_;
  Divider columns_;
  int x_rank_;
  bool warms_;
  Indexer<operand_count, Offset> axes_;  ///< those of x, and then those of y
  B body_;
};

}  // namespace kufunc::detail
