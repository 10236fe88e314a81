#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/engine/reduce/reduction.hpp>

// A device balances `reduceat` without knowing its segments. It first adds up all aligned blocks of
// 64 elements, then all blocks of 64 of those totals, and so on. A long segment reads only its
// ragged ends at each level, and takes the rest from the level above:
//
//   elements  100..9000   =  100..128   + totals 2..140  +  8960..9000
//
// So no row reads more than a few hundred values, however long its segment is.
namespace kufunc::detail {

/// What a segment reads at one level: `count` values from `begin` on, which skip `gap` of them
/// after the first `head`.
struct SegmentEnds {
  static constexpr int block_bits = DeviceTuning::Reduce::segment_block_bits;

  std::int64_t begin;
  int count;  ///< a longer range is cut into parts, or has a tree
  int head;
  std::int64_t gap = 0;

  /// Takes the ends off `range`, which becomes the rest, at the next level.
  KOKKOS_FORCEINLINE_FUNCTION SegmentEnds(ElementRange& range, bool has_tree)
      : begin(range.begin), count(static_cast<int>(range.end - range.begin)), head(count) {
    const std::int64_t length = range.end - range.begin;
    if (!has_tree || !range.is_long()) {
      range.end = range.begin;
      return;
    }
    range = {((range.begin - 1) >> block_bits) + 1, range.end >> block_bits};
    head = static_cast<int>((range.begin << block_bits) - begin);
    gap = (range.end - range.begin) << block_bits;
    count = static_cast<int>(length - gap);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator[](int i) const {
    return begin + i + (i < head ? 0 : gap);
  }
};

class SegmentTree {
 public:
  /// It may launch a kernel that finds out which segments are long.
  SegmentTree(const Reduction& reduction, std::size_t partial_size);

  int levels() const { return levels_; }

  /// The reduction that fills a level, which counts from 0.
  Reduction filling(int level) const;

  /// The call's own reduction, which reads the tree.
  Reduction reading(bool skips_short_segments) const;

 private:
  Reduction reading_;
  std::int64_t partial_size_;
  int levels_;
  Workspace memory_;
  std::optional<Workspace> long_ones_;
};

}  // namespace kufunc::detail
