#include <kufunc/engine/layout/block_walk.hpp>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace kufunc::detail {

BlockWalk::BlockWalk(const std::array<Axis, 3>& axes, int threads) : order_{0, 1, 2} {
  // Axes of one element come first, so that the one stepped along is a real one.
  const auto pace = [&](int k) {
    const Axis& axis = axes[static_cast<std::size_t>(k)];
    return axis.extent == 1 ? 0 : std::abs(axis.stride);
  };
  std::sort(order_.data(), order_.data() + 3,
            [&](int x, int y) { return std::pair(pace(x), x) < std::pair(pace(y), y); });
  std::array<std::int64_t, 3> extents{};
  for (std::size_t k = 0; k < 3; ++k) {
    const Axis& axis = axes[static_cast<std::size_t>(order_[k])];
    extents[k] = axis.extent;
    strides_[k] = axis.stride;
    scratch_strides_[k] = static_cast<int>(axis.scratch_stride);
  }
  fastest_ = Divider(extents[0]);
  middle_ = Divider(extents[1]);
  step_ = static_cast<int>(std::max<std::int64_t>(threads / (extents[0] * extents[1]), 1));
  jump_ = step_ * strides_[2];
  scratch_jump_ = step_ * scratch_strides_[2];
  places_ = static_cast<int>(extents[0] * extents[1] * step_);
}

}  // namespace kufunc::detail
