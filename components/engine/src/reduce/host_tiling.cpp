#include "host_tiling.hpp"

#include <algorithm>

#include "narrow_sum.hpp"

namespace kufunc::detail {

namespace {

/// Enough tasks for a large processor. A scan in parts takes two passes.
std::int64_t count_parts(const Reduction& reduction, const HostLoops& loops,
                         const HostTiling& tiling) {
  constexpr std::int64_t tasks = 128;
  if (!loops.is_reorderable || (reduction.is_scan && tiling.tiles >= tasks / 8)) return 1;
  const std::int64_t shortest =
      std::max(reduction.shortest_part(static_cast<std::size_t>(loops.accumulator_size)),
               (reduction.is_scan ? 1 << 17 : 1 << 14) / tiling.width);
  std::int64_t parts = std::min(tasks / tiling.tiles, reduction.elements_per_row() / shortest);
  // Each part of a scan adds up the totals of all earlier parts, which must stay a small share.
  while (reduction.is_scan && parts * parts * 4 > reduction.elements_per_row()) parts /= 2;
  return std::max<std::int64_t>(parts, 1);
}

bool is_vectorised(const Reduction& reduction, const HostLoops& loops) {
  return loops.is_reorderable && !reduction.may_skip_elements();
}

/// Whether so many elements lie between neighbours along a walk, in every array that is read.
bool steps_by(const Reduction& reduction, const FoldIndexer& walk, std::int64_t elements) {
  const Fused& fused = reduction.fused;
  if (fused.body == nullptr)
    return walk.stride(fold_operand::values) == elements * reduction.value_size;
  return std::ranges::all_of(fused.leaves, [&](const ArrayRef& leaf) {
    return !leaf.is_address && fused.stride(leaf, walk.origin()) == elements * leaf.element_size;
  });
}

bool reads_directly(const Reduction& reduction, const HostLoops& loops, bool by_columns) {
  const bool has_no_gaps = steps_by(reduction, by_columns ? reduction.rows : reduction.elements, 1);
  if (reduction.fused.body != nullptr) return loops.add_computed != nullptr && has_no_gaps;
  if (is_narrow_sum(reduction, loops)) return has_no_gaps;
  return (!is_builtin(loops.element_dtype) || reduction.values.dtype == loops.element_dtype) &&
         (has_no_gaps || !is_vectorised(reduction, loops));
}

/// An accumulator takes up to this many elements one after another.
constexpr std::int64_t max_chained_elements = 128;

/// `column` is as many accumulators as stay in the first-level cache.
void size_columns(HostTiling& tiling, const Reduction& reduction, const HostLoops& loops,
                  std::int64_t column) {
  const std::int64_t rows = reduction.rows.run();
  const bool may_join =
      is_vectorised(reduction, loops) && !reduction.is_scan && !loops.needs_indices;
  const auto joined = [&](std::int64_t most) {
    return power_of_two_within(std::min(most / tiling.width, reduction.elements.size() / 32));
  };
  if (tiling.is_direct && is_vectorised(reduction, loops) &&
      (!reduction.is_scan || reduction.results.dtype == loops.result_dtype)) {
    tiling.width = std::min(rows, column);
    tiling.depth = max_chained_elements / 2;
    if (may_join && steps_by(reduction, reduction.elements, tiling.width))
      tiling.joined_columns = joined(column / 2);
  } else if (reduction.fused.body != nullptr) {
    // Long columns, since the leaves are read a column at a time, and four of them for the loop.
    tiling.width = std::min(rows, column);
    if (may_join) tiling.joined_columns = joined(column / 16);
    tiling.depth = std::clamp<std::int64_t>(column / (tiling.width * tiling.joined_columns), 4,
                                            max_chained_elements);
  } else {
    tiling.width = std::min(rows, std::max<std::int64_t>(column / 16, 1));
    tiling.depth = std::clamp<std::int64_t>(column / tiling.width, 1, max_chained_elements);
  }
}

}  // namespace

HostTiling::HostTiling(const Reduction& reduction, const HostLoops& loops) {
  const FoldIndexer& rows = reduction.rows;
  // The segments of `reduceat` differ from row to row, unless another axis is the fastest.
  const bool may_share = reduction.segments == 0 || rows.stride(fold_operand::index) == 0;
  by_columns = may_share && reduction.rows_interleave();
  is_direct = reads_directly(reduction, loops, by_columns);
  stores_directly =
      !is_builtin(loops.result_dtype) || reduction.results.dtype == loops.result_dtype;
  is_narrow = is_direct && is_narrow_sum(reduction, loops);

  // A column of accumulators, and a block that passes through a buffer, stay in the first-level
  // cache.
  constexpr std::int64_t cached_bytes = 16 << 10;
  const std::int64_t column = std::max<std::int64_t>(
      cached_bytes / std::max(loops.accumulator_size, loops.element_size), 1);
  if (by_columns) {
    size_columns(*this, reduction, loops, column);
  } else {
    // A vectorised row has 16 accumulators side by side.
    const std::int64_t longest =
        max_chained_elements * (is_vectorised(reduction, loops) && !reduction.is_scan ? 16 : 1);
    depth = is_narrow ? max_narrow_elements
                      : std::clamp<std::int64_t>(cached_bytes / loops.element_size, 1, longest);
    if (reduction.segments == 0) depth = std::min(depth, reduction.elements.run());
    width =
        may_share && depth == reduction.elements.run()
            ? std::clamp<std::int64_t>(column / depth, 1, std::min<std::int64_t>(rows.run(), 1024))
            : 1;
  }
  tiles_per_run = ceil_div(rows.run(), width);
  tiles = tiles_per_run * (rows.size() / rows.run());

  parts = count_parts(reduction, loops, *this);
  // Long columns are scanned in vectors, so reading them twice is cheaper than writing them twice.
  rehearses = reduction.is_scan && parts > 1 && !loops.is_exact &&
              (loops.add_carries == nullptr || !stores_directly || (by_columns && width >= 16));
}

}  // namespace kufunc::detail
