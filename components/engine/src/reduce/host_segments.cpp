#include "host_segments.hpp"

#include <array>

#include "tile_folder.hpp"

namespace kufunc::detail {
namespace {

constexpr std::int64_t segments_per_tile = HostTuning::Reduce::segments_per_tile;

/// The reduction's rows have the segments as their first axis.
class SegmentLines {
  using Tuning = HostTuning::Reduce;

 public:
  SegmentLines(const Reduction& reduction, const HostLoops& loops, const void* fold)
      : reduction_(reduction),
        loops_(loops),
        fold_(fold),
        joins_(loops.fold_segments != nullptr &&
               reduction.elements_per_row() < Tuning::min_block_elements),
        reading_(tiling_for_reading()),
        storing_(tiling_for_storing()),
        reader_layout_(reduction, loops, reading_),
        storer_layout_(reduction, loops, storing_) {}

  void run() const {
    const std::int64_t lines = reduction_.rows.size() / reduction_.segments;
    const std::int64_t pieces = std::max<std::int64_t>(Tuning::tasks / lines, 1);
    const auto tasks = [&](std::int64_t first, std::int64_t last, std::byte* scratch) {
      std::byte* const rest = scratch + storer_layout_.column_bytes;
      TileFolder storer(reduction_, loops_, fold_, storing_, storer_layout_, rest);
      TileFolder reader(reduction_, loops_, fold_, reading_, reader_layout_,
                        rest + storer_layout_.bytes());
      for (std::int64_t task = first; task < last; ++task) {
        const std::int64_t row = task / pieces * reduction_.segments;
        const std::int64_t end = first_segment(task % pieces + 1, pieces);
        reader.go_to(row, 1);
        for (std::int64_t i = first_segment(task % pieces, pieces); i < end;
             i += segments_per_tile) {
          const std::int64_t count = std::min(segments_per_tile, end - i);
          fold_tile(reader, i, count, scratch);
          storer.go_to(row + i, count);
          storer.finish_with(scratch);
        }
      }
    };
    share_on_host(reduction_.exec, reduction_.name,
                  {"reduce", lines * pieces, total_cost() / pieces + 1,
                   storer_layout_.column_bytes + storer_layout_.bytes() + reader_layout_.bytes(),
                   /*labels_scratch=*/true},
                  std::cref(tasks));
  }

 private:
  /// `fold_segments` reads only elements of the loop's own type.
  HostTiling tiling_for_reading() const {
    HostTiling tiling(reduction_, loops_);
    if (joins_ && (tiling.is_narrow || reduction_.fused.body != nullptr)) {
      tiling.is_narrow = tiling.reads_directly = false;
      tiling.depth =
          std::clamp<std::int64_t>(Tuning::cached_bytes / loops_.element_size, 1, tiling.depth);
    }
    return tiling;
  }

  HostTiling tiling_for_storing() const {
    HostTiling tiling = reading_;
    tiling.width = segments_per_tile;
    tiling.depth = 1;
    return tiling;
  }

  std::int64_t total_cost() const {
    return reduction_.elements.size() + Tuning::segment_cost * reduction_.segments;
  }

  /// A bisection gives no earlier segment for a later piece, even if the starts do not rise.
  std::int64_t first_segment(std::int64_t piece, std::int64_t pieces) const {
    if (piece == 0 || piece == pieces) return piece == 0 ? 0 : reduction_.segments;
    const std::int64_t cost = share_start(total_cost(), pieces, piece);
    std::int64_t low = 0;
    for (std::int64_t high = reduction_.segments; low < high;) {
      const std::int64_t middle = low + (high - low) / 2;
      if (reduction_.range_of(middle).begin + Tuning::segment_cost * middle < cost) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  void fold_tile(const TileFolder& reader, std::int64_t first, std::int64_t count,
                 std::byte* accs) const {
    std::array<std::int64_t, segments_per_tile + 1> storage;
    std::int64_t* const starts = storage.data();
    const std::int64_t stored = std::min(count + 1, reduction_.segments - first);
    convert_block({reduction_.starts.data + first * reduction_.start_stride, 0,
                   reduction_.start_stride, 1, stored},
                  reduction_.starts.dtype, {as_bytes(starts), 0, 8, 1, stored}, DType::int64, 8);
    for (std::int64_t i = 0; i < stored; ++i) starts[i] -= reduction_.first_index;
    if (stored == count) starts[count] = reduction_.elements.size();

    for (std::int64_t i = 0, end = 0; i < count; i = end) {
      const auto is_short = [&](std::int64_t own) {
        const auto length = static_cast<std::uint64_t>(starts[own + 1] - starts[own]);
        return length <= Tuning::max_short_segment && starts[own + 1] - starts[i] < reading_.depth;
      };
      while (joins_ && end < count && is_short(end)) ++end;
      const bool is_alone = end == i;
      if (is_alone) ++end;
      // A segment that would be empty has the element at its start.
      const ElementRange range{starts[i], std::max(starts[end], starts[end - 1] + 1)};
      std::byte* const acc = accs + i * loops_.accumulator_size;
      if (is_alone) {
        std::memcpy(acc, reader.reduce(range), reader.bytes_of_column());
      } else {
        loops_.fold_segments(fold_, reader.access().load(range), starts + i, end - i, acc);
      }
    }
  }

  const Reduction& reduction_;
  const HostLoops& loops_;
  const void* fold_;
  bool joins_;  ///< short segments go to `fold_segments` together
  HostTiling reading_;
  HostTiling storing_;
  TileFolder::ScratchLayout reader_layout_;
  TileFolder::ScratchLayout storer_layout_;
};

}  // namespace

bool suits_segment_lines(const Reduction& reduction, const HostLoops& loops) {
  const bool is_wide = reduction.rows.stride(fold_operand::index) == 0 &&
                       reduction.rows_interleave() &&
                       reduction.rows.run() >= HostTuning::Reduce::min_block_lanes / 2;
  return loops.is_reorderable && !is_wide &&
         reduction.segments >= HostTuning::Reduce::min_block_lanes;
}

void reduce_segment_lines(Reduction reduction, const HostLoops& loops, const void* fold) {
  reduction.rows.lead_with_axis_of(fold_operand::index);
  SegmentLines(reduction, loops, fold).run();
}

}  // namespace kufunc::detail
