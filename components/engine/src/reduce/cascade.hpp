#pragma once

#include <kufunc/engine/reduce/host_loops.hpp>

namespace kufunc::detail {

/// Numbered columns of `width` accumulators in a thread's scratch.
struct AccumulatorColumns {
  const HostLoops& loops;
  const void* fold;
  std::byte* storage;
  std::int64_t column_bytes;
  std::int64_t width;

  std::byte* operator[](std::int64_t level) const { return storage + level * column_bytes; }
  void combine(const std::byte* earlier, const std::byte* later, std::byte* accs) const {
    loops.combine(fold, earlier, later, accs, width);
  }
};

/// Combines columns of accumulators pairwise as they arrive, like the carries of a binary counter,
/// so that rounding errors grow with the logarithm of their number. There is room for a column
/// for each bit of that number, and one more.
class Cascade {
 public:
  explicit Cascade(const AccumulatorColumns& levels) : levels_(levels) {}

  /// The caller writes the next column here, and then calls `push`.
  std::byte* next() const { return levels_[depth_]; }

  void push() {
    ++depth_;
    for (std::int64_t carries = count_++; carries % 2 == 1; carries /= 2) merge_top();
  }

  /// Returns null if no column was pushed. It ends the use of the cascade.
  std::byte* total() {
    while (depth_ > 1) merge_top();
    return depth_ == 0 ? nullptr : levels_[0];
  }

 private:
  void merge_top() {
    --depth_;
    levels_.combine(levels_[depth_ - 1], levels_[depth_], levels_[depth_ - 1]);
  }

  AccumulatorColumns levels_;
  std::int64_t count_ = 0;
  std::int64_t depth_ = 0;
};

}  // namespace kufunc::detail
