#pragma once

#include <kufunc/core/shape.hpp>

#include <cstdint>
#include <span>

namespace kufunc::detail {

/// Counts through the indices of some axes on the host, with no division. Axis 0 is the fastest.
/// With no axes there is one index.
class Odometer {
 public:
  /// What `advance` returns after the last index.
  static constexpr int finished = -1;

  Odometer() = default;

  /// Starts at the index whose flat number is `first`. No extent is 0.
  explicit Odometer(std::span<const std::int64_t> extents, std::int64_t first = 0) {
    for (const std::int64_t extent : extents) add_axis(extent);
    for (int axis = 0; first != 0; first /= extents_[axis++]) index_[axis] = first % extents_[axis];
  }

  /// The new axis is the slowest so far.
  void add_axis(std::int64_t extent) {
    extents_[rank_] = extent;
    index_[rank_++] = 0;
  }

  int rank() const { return rank_; }
  std::int64_t operator[](int axis) const { return index_[axis]; }

  /// Moves to the next index, and returns the axis that went up. All faster ones went back to 0.
  int advance() {
    for (int axis = 0; axis < rank_; ++axis) {
      if (++index_[axis] != extents_[axis]) return axis;
      index_[axis] = 0;
    }
    return finished;
  }

 private:
  // The arrays start uninitialised, because clearing them would slow a small call.
  std::int64_t extents_[max_rank];
  std::int64_t index_[max_rank];
  int rank_ = 0;
};

}  // namespace kufunc::detail
