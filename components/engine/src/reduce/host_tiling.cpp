#include "host_tiling.hpp"

#include <kufunc/backend/tuning/host_tuning.hpp>

#include <algorithm>

#include "narrow_sum.hpp"

namespace kufunc::detail {
namespace {

std::int64_t count_parts(const Reduction& reduction, const HostLoops& loops,
                         const HostTiling& tiling) {
  if (!loops.is_reorderable ||
      (reduction.is_scan && tiling.tiles >= HostTuning::Scan::enough_tiles))
    return 1;
  const std::int64_t min_elements = reduction.is_scan ? HostTuning::Scan::min_part_elements
                                                      : HostTuning::Reduce::min_part_elements;
  const std::int64_t min_length =
      std::max(reduction.min_part_length(static_cast<std::size_t>(loops.partial_size)),
               min_elements / tiling.width);
  std::int64_t parts =
      std::min(HostTuning::Reduce::tasks / tiling.tiles, reduction.elements_per_row() / min_length);
  // Each part of a scan adds up the totals of all earlier parts, which must stay a small share.
  while (reduction.is_scan && parts * parts * 4 > reduction.elements_per_row()) parts /= 2;
  return std::max<std::int64_t>(parts, 1);
}

bool is_vectorised(const Reduction& reduction, const HostLoops& loops) {
  return loops.is_reorderable && !reduction.may_skip_elements();
}

/// Whether the indexer's first axis has this stride, in elements, in every array that is read.
bool steps_by(const Reduction& reduction, const FoldIndexer& indexer, std::int64_t stride) {
  const Fused& fused = reduction.fused;
  if (fused.body == nullptr)
    return indexer.stride(fold_operand::values) == stride * reduction.value_size;
  return std::ranges::all_of(fused.leaves, [&](const ArrayRef& leaf) {
    return !leaf.is_address && fused.stride(leaf, indexer.origin()) == stride * leaf.element_size;
  });
}

bool can_read_directly(const Reduction& reduction, const HostLoops& loops, bool by_columns) {
  const FoldIndexer& along = by_columns ? reduction.rows : reduction.elements;
  const bool is_contiguous = steps_by(reduction, along, 1) &&
                             (reduction.mask == nullptr || along.stride(fold_operand::mask) == 1);
  if (reduction.fused.body != nullptr) return loops.fold_computed != nullptr && is_contiguous;
  if (is_narrow_sum(reduction, loops)) return is_contiguous;
  return (!is_builtin(loops.element_dtype) || reduction.values.dtype == loops.element_dtype) &&
         (is_contiguous || !(loops.has_lanes || is_vectorised(reduction, loops)));
}

/// The most elements of one row that a block takes.
std::int64_t depth_by_rows(const HostTiling& tiling, const Reduction& reduction,
                           const HostLoops& loops) {
  using Tuning = HostTuning::Reduce;
  if (tiling.is_narrow) return max_narrow_elements;
  const bool has_lanes = loops.has_lanes || (is_vectorised(reduction, loops) && !reduction.is_scan);
  const std::int64_t most = Tuning::chain_length * (has_lanes ? as_signed(Tuning::max_lanes) : 1);
  return std::clamp<std::int64_t>(Tuning::cached_bytes / loops.element_size, 1, most);
}

/// `cached` is as many accumulators, or elements, as stay in the first-level cache.
void size_by_columns(HostTiling& tiling, const Reduction& reduction, const HostLoops& loops,
                     std::int64_t cached) {
  using Tuning = HostTuning::Reduce;
  const std::int64_t rows = reduction.rows.run();
  const bool may_join =
      is_vectorised(reduction, loops) && !reduction.is_scan && !loops.needs_indices;
  const auto joined_within = [&](std::int64_t max_width) {
    return std::int64_t{1} << floor_log2(std::min(
               max_width / tiling.width, reduction.elements.size() / Tuning::min_columns_to_join));
  };
  if (loops.has_lanes && !reduction.rows_are_closer()) {
    // These short rows are transposed, and a block takes them whole.
    tiling.depth = std::clamp<std::int64_t>(reduction.elements.run(), 1, Tuning::chain_length);
    const std::int64_t fitting = round_up(cached / tiling.depth + 1, Tuning::min_block_lanes);
    tiling.width = std::min({rows, fitting, Tuning::max_block_lanes});
  } else if (loops.has_lanes) {
    tiling.width = std::min(rows, Tuning::max_block_lanes);
    tiling.depth = Tuning::chain_length / 2;
    if (!tiling.reads_directly)
      tiling.depth = std::min(tiling.depth, Tuning::lane_buffer_factor * cached / tiling.width);
  } else if (tiling.reads_directly && is_vectorised(reduction, loops) &&
             (!reduction.is_scan || reduction.results.dtype == loops.result_dtype)) {
    tiling.width = std::min(rows, cached);
    tiling.depth = Tuning::chain_length / 2;
    if (may_join && steps_by(reduction, reduction.elements, tiling.width))
      tiling.joined_columns = joined_within(cached / 2);
  } else if (reduction.fused.body != nullptr) {
    // The leaves are read a column at a time, so columns are long. The loop takes four at once.
    tiling.width = std::min(rows, cached);
    if (may_join) tiling.joined_columns = joined_within(cached / Tuning::buffered_columns);
    tiling.depth = std::clamp<std::int64_t>(cached / (tiling.width * tiling.joined_columns), 4,
                                            Tuning::chain_length);
  } else {
    tiling.width = std::min(rows, std::max<std::int64_t>(cached / Tuning::buffered_columns, 1));
    tiling.depth = std::clamp<std::int64_t>(cached / tiling.width, 1, Tuning::chain_length);
  }
}

}  // namespace

HostTiling::HostTiling(const Reduction& reduction, const HostLoops& loops) {
  using Tuning = HostTuning::Reduce;
  const FoldIndexer& rows = reduction.rows;
  // The rows of a tile need one range of elements, which different segments of `reduceat` lack.
  const bool may_share_tile = reduction.segments == 0 || rows.stride(fold_operand::index) == 0;
  const bool interleave =
      may_share_tile && (loops.has_lanes ? rows.run() > 1 && reduction.rows_are_closer()
                                         : reduction.rows_interleave());
  by_columns = interleave;
  if (loops.has_lanes && may_share_tile)
    by_columns = are_rows_lanes(rows.run(), reduction.elements.run(), interleave);
  reads_directly = can_read_directly(reduction, loops, by_columns);
  stores_directly =
      !is_builtin(loops.result_dtype) || reduction.results.dtype == loops.result_dtype;
  is_narrow = reads_directly && is_narrow_sum(reduction, loops);

  const std::int64_t cached = std::max<std::int64_t>(
      Tuning::cached_bytes /
          std::max(loops.has_lanes ? 4 : loops.accumulator_size, loops.element_size),
      1);
  if (by_columns) {
    size_by_columns(*this, reduction, loops, cached);
  } else {
    depth = depth_by_rows(*this, reduction, loops);
    if (may_share_tile) depth = std::min(depth, reduction.elements.run());
    if (interleave) {
      // These few rows share their cache lines, so one block takes them all.
      width = rows.run();
      depth = std::min(depth, ceil_div(cached, width));
    } else if (may_share_tile && depth == reduction.elements.run()) {
      width =
          std::clamp<std::int64_t>(cached / depth, 1, std::min(rows.run(), Tuning::max_whole_rows));
    } else if (reduction.is_scan && rows.size() >= HostTuning::Scan::min_rows_side_by_side) {
      width = std::min(rows.run(), HostTuning::Scan::rows_side_by_side);
    }
  }
  tiles_per_run = ceil_div(rows.run(), width);
  tiles = tiles_per_run * (rows.size() / rows.run());
  const auto axes = rows.listed_axes();
  if (axes.size() > 1 && std::abs(axes[1].strides[fold_operand::values]) <
                             std::abs(axes[0].strides[fold_operand::values]))
    interleaved_runs = std::max<std::int64_t>(axes[1].extent, 1);

  parts = count_parts(reduction, loops, *this);
  scans_twice = reduction.is_scan && parts > 1 && !loops.is_exact &&
                (loops.apply_carries == nullptr || !stores_directly ||
                 (by_columns && width >= HostTuning::Scan::min_rows_read_twice));
}

}  // namespace kufunc::detail
