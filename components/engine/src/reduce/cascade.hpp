#pragma once

#include <kufunc/engine/detail/reduce/host_loops.hpp>

#include <cstring>

namespace kufunc::detail {

/// Adds rows of sums pairwise as they arrive, like the carries of a binary counter, so that
/// rounding errors grow with the logarithm of their number. `storage` has a row for each bit of
/// that number, and one more; for `running_total`, twice as many.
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

  /// The sum of `seed`, unless that is null, and all rows so far. It must be called after each
  /// push.
  const std::byte* running_total(const std::byte* seed, std::byte* totals) const {
    if (depth_ == 0) return seed;
    std::byte* const total = totals + (depth_ - 1) * row_bytes_;
    const std::byte* const before = depth_ == 1 ? seed : total - row_bytes_;
    if (before == nullptr) {
      std::memcpy(total, row(0), static_cast<std::size_t>(width_ * loops_.sum_size));
    } else {
      loops_.combine(fold_, before, row(depth_ - 1), total, width_);
    }
    return total;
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
