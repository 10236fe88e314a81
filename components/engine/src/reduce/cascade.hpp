#pragma once

#include <kufunc/engine/reduce/host_loops.hpp>

#include <cstring>

namespace kufunc::detail {

/// Adds rows of sums pairwise as they arrive, like the carries of a binary counter, so that
/// rounding errors grow with the logarithm of their number. `storage` has a row for each bit of
/// that number, and one more.
class Cascade {
 public:
  Cascade(const HostLoops& loops, const void* fold, std::byte* storage, std::int64_t row_bytes,
          std::int64_t width)
      : loops_(loops), fold_(fold), storage_(storage), row_bytes_(row_bytes), width_(width) {}

  /// Where the next row is to be written, before `push`.
  std::byte* next() const { return row(depth_); }

  void push() {
    ++depth_;
    for (std::int64_t carries = count_++; carries % 2 == 1; carries /= 2) merge_top();
  }

  /// Null if there are no rows. Ends the use of the cascade.
  std::byte* total() {
    while (depth_ > 1) merge_top();
    return depth_ == 0 ? nullptr : row(0);
  }

 private:
  std::byte* row(std::int64_t level) const { return storage_ + level * row_bytes_; }

  void merge_top() {
    --depth_;
    loops_.combine(fold_, row(depth_ - 1), row(depth_), row(depth_ - 1), width_);
  }

  const HostLoops& loops_;
  const void* fold_;
  std::byte* storage_;
  std::int64_t row_bytes_;
  std::int64_t width_;
  std::int64_t count_ = 0;
  std::int64_t depth_ = 0;
};

}  // namespace kufunc::detail
