#pragma once

#include <kufunc/engine/reduce/host_loops.hpp>

#include <cstring>

namespace kufunc::detail {

/// Combines columns of accumulators pairwise as they arrive, like the carries of a binary counter,
/// so that rounding errors grow with the logarithm of their number. `storage` has room for a column
/// for each bit of that number, and one more.
class Cascade {
 public:
  Cascade(const HostLoops& loops, const void* fold, std::byte* storage, std::int64_t column_bytes,
          std::int64_t width)
      : loops_(loops), fold_(fold), storage_(storage), column_bytes_(column_bytes), width_(width) {}

  /// The caller writes the next column here, and then calls `push`.
  std::byte* next() const { return column(depth_); }

  void push() {
    ++depth_;
    for (std::int64_t carries = count_++; carries % 2 == 1; carries /= 2) merge_top();
  }

  /// Returns null if no column was pushed. It ends the use of the cascade.
  std::byte* total() {
    while (depth_ > 1) merge_top();
    return depth_ == 0 ? nullptr : column(0);
  }

 private:
  std::byte* column(std::int64_t level) const { return storage_ + level * column_bytes_; }

  void merge_top() {
    --depth_;
    loops_.combine(fold_, column(depth_ - 1), column(depth_), column(depth_ - 1), width_);
  }

  const HostLoops& loops_;
  const void* fold_;
  std::byte* storage_;
  std::int64_t column_bytes_;
  std::int64_t width_;
  std::int64_t count_ = 0;
  std::int64_t depth_ = 0;
};

}  // namespace kufunc::detail
