#include <kufunc/core/collapse_axes.hpp>
#include <kufunc/engine/layout/block_walk.hpp>

#include <algorithm>
#include <cstdlib>
#include <span>

namespace kufunc::detail {

BlockWalk::BlockWalk(const std::array<Dimension, 3>& dimensions, int threads) : order_{0, 1, 2} {
  const auto dimension = [&](int k) { return dimensions[static_cast<std::size_t>(k)]; };
  // Dimensions of extent 1 come first, so that the threads step along a longer one.
  sort_axes(std::span<int>(order_.data(), 3),
            [&](int k) { return dimension(k).extent == 1 ? 0 : std::abs(dimension(k).stride); });
  for (int k = 0; k < 3; ++k) {
    strides_[k] = dimension(order_[k]).stride;
    scratch_strides_[k] = static_cast<int>(dimension(order_[k]).scratch_stride);
  }
  fastest_ = Divider(dimension(order_[0]).extent);
  middle_ = Divider(dimension(order_[1]).extent);
  const std::int64_t plane = dimension(order_[0]).extent * dimension(order_[1]).extent;
  step_ = static_cast<int>(std::max<std::int64_t>(threads / plane, 1));
  jump_ = step_ * strides_[2];
  scratch_jump_ = step_ * scratch_strides_[2];
  start_count_ = static_cast<int>(plane * step_);
}

}  // namespace kufunc::detail
