#include "host_tiling.hpp"

#include <algorithm>

#include "narrow_sum.hpp"

namespace kufunc::detail {

namespace {

/// Enough tasks for a large processor. A scan in parts takes two passes.
std::int64_t count_parts(const Reduction& reduction, const HostLoops& loops,
                         const HostTiling& tiling) {
  constexpr std::int64_t tasks = 128;
  if (!loops.is_reorderable || (reduction.scans && tiling.tiles >= tasks / 8)) return 1;
  const std::int64_t shortest =
      std::max(reduction.shortest_part(static_cast<std::size_t>(loops.sum_size)),
               (reduction.scans ? 1 << 17 : 1 << 14) / tiling.width);
  std::int64_t parts = std::min(tasks / tiling.tiles, reduction.terms_per_line() / shortest);
  // Each part of a scan adds up the totals of all earlier parts, which must stay a small share.
  while (reduction.scans && parts * parts * 4 > reduction.terms_per_line()) parts /= 2;
  return std::max<std::int64_t>(parts, 1);
}

bool is_vectorised(const Reduction& reduction, const HostLoops& loops) {
  return loops.is_reorderable && !reduction.may_skip_terms();
}

/// Whether so many elements lie between neighbours along a walk, in every array that is read.
bool steps_by(const Reduction& reduction, const Tracks& walk, std::int64_t elements) {
  const Fused& fused = reduction.fused;
  if (fused.body == nullptr) return walk.stride(track::values) == elements * reduction.value_size;
  return std::ranges::all_of(fused.leaves, [&](const ArrayRef& leaf) {
    return !leaf.is_address && fused.stride(leaf, walk.origin()) == elements * leaf.element_size;
  });
}

bool reads_directly(const Reduction& reduction, const HostLoops& loops, bool by_rows) {
  const bool has_no_gaps = steps_by(reduction, by_rows ? reduction.lines : reduction.terms, 1);
  if (reduction.fused.body != nullptr) return loops.add_computed != nullptr && has_no_gaps;
  if (is_narrow_sum(reduction, loops)) return has_no_gaps;
  return (!is_builtin(loops.term_dtype) || reduction.values.dtype == loops.term_dtype) &&
         (has_no_gaps || !is_vectorised(reduction, loops));
}

/// A sum takes up to this many terms one after another.
constexpr std::int64_t max_chained_terms = 128;

/// `row` is as many sums as stay in the first-level cache.
void size_rows(HostTiling& tiling, const Reduction& reduction, const HostLoops& loops,
               std::int64_t row) {
  const std::int64_t lines = reduction.lines.run();
  const bool may_join = is_vectorised(reduction, loops) && !reduction.scans && !loops.needs_places;
  const auto joined = [&](std::int64_t most) {
    return power_of_two_within(std::min(most / tiling.width, reduction.terms.size() / 32));
  };
  if (tiling.is_direct && is_vectorised(reduction, loops) &&
      (!reduction.scans || reduction.results.dtype == loops.result_dtype)) {
    tiling.width = std::min(lines, row);
    tiling.depth = max_chained_terms / 2;
    if (may_join && steps_by(reduction, reduction.terms, tiling.width))
      tiling.rows_as_one = joined(row / 2);
  } else if (reduction.fused.body != nullptr) {
    // Long rows, since the leaves are read a row at a time, and four of them for the loop.
    tiling.width = std::min(lines, row);
    if (may_join) tiling.rows_as_one = joined(row / 16);
    tiling.depth =
        std::clamp<std::int64_t>(row / (tiling.width * tiling.rows_as_one), 4, max_chained_terms);
  } else {
    tiling.width = std::min(lines, std::max<std::int64_t>(row / 16, 1));
    tiling.depth = std::clamp<std::int64_t>(row / tiling.width, 1, max_chained_terms);
  }
}

}  // namespace

HostTiling::HostTiling(const Reduction& reduction, const HostLoops& loops) {
  const Tracks& lines = reduction.lines;
  // The segments of `reduceat` differ from line to line, unless another axis is the fastest.
  const bool may_share = reduction.segments == 0 || lines.stride(track::places) == 0;
  by_rows = may_share && reduction.lines_interleave();
  is_direct = reads_directly(reduction, loops, by_rows);
  stores_directly =
      !is_builtin(loops.result_dtype) || reduction.results.dtype == loops.result_dtype;
  is_narrow = is_direct && is_narrow_sum(reduction, loops);

  // A row of sums, and a block that passes through a buffer, stay in the first-level cache.
  constexpr std::int64_t cached_bytes = 16 << 10;
  const std::int64_t row =
      std::max<std::int64_t>(cached_bytes / std::max(loops.sum_size, loops.term_size), 1);
  if (by_rows) {
    size_rows(*this, reduction, loops, row);
  } else {
    // A vectorised line has 16 sums side by side.
    const std::int64_t longest =
        max_chained_terms * (is_vectorised(reduction, loops) && !reduction.scans ? 16 : 1);
    depth = is_narrow ? max_narrow_terms
                      : std::clamp<std::int64_t>(cached_bytes / loops.term_size, 1, longest);
    if (reduction.segments == 0) depth = std::min(depth, reduction.terms.run());
    width =
        may_share && depth == reduction.terms.run()
            ? std::clamp<std::int64_t>(row / depth, 1, std::min<std::int64_t>(lines.run(), 1024))
            : 1;
  }
  tiles_per_run = ceil_div(lines.run(), width);
  tiles = tiles_per_run * (lines.size() / lines.run());

  parts = count_parts(reduction, loops, *this);
  // Long rows are scanned in vectors, so reading them twice is cheaper than writing them twice.
  rehearses = reduction.scans && parts > 1 && !loops.is_exact &&
              (loops.add_carries == nullptr || !stores_directly || (by_rows && width >= 16));
}

}  // namespace kufunc::detail
