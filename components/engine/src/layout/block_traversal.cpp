#include <kufunc/core/collapse_axes.hpp>
#include <kufunc/engine/layout/block_traversal.hpp>

#include <algorithm>
#include <cstdlib>
#include <span>

namespace kufunc::detail {

BlockTraversal::BlockTraversal(const std::array<BlockAxis, 3>& axes, int threads)
    : order_{0, 1, 2} {
  const auto axis = [&](int k) { return axes[static_cast<std::size_t>(k)]; };
  // Axes of extent 1 come first, so that the threads step along a longer one.
  sort_axes(std::span<int>(order_.data(), 3),
            [&](int k) { return axis(k).extent == 1 ? 0 : std::abs(axis(k).stride); });
  for (int k = 0; k < 3; ++k) {
    strides_[k] = axis(order_[k]).stride;
    scratch_strides_[k] = static_cast<int>(axis(order_[k]).scratch_stride);
  }
  fastest_ = Divider(axis(order_[0]).extent);
  middle_ = Divider(axis(order_[1]).extent);
  const std::int64_t plane = axis(order_[0]).extent * axis(order_[1]).extent;
  step_ = static_cast<int>(std::max<std::int64_t>(threads / plane, 1));
  jump_ = step_ * strides_[2];
  scratch_jump_ = step_ * scratch_strides_[2];
  start_count_ = static_cast<int>(plane * step_);
}

}  // namespace kufunc::detail
