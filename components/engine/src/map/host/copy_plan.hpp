#pragma once

#include <kufunc/core/odometer.hpp>
#include <kufunc/engine/layout/plan.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <type_traits>

namespace kufunc::detail {

enum class Direction : bool { to_buffer, to_array };

/// The same element in an array and in a buffer.
struct Places {
  std::byte* array;
  std::byte* buffer;

  std::byte* source(Direction way) const { return way == Direction::to_buffer ? array : buffer; }
  std::byte* target(Direction way) const { return way == Direction::to_buffer ? buffer : array; }
};

/// The axes along which a block has yet to be copied. A copy takes out those that it handles
/// itself, and is repeated along the others. Their order is free, and starts as the array's own.
class CopyPlan {
 public:
  struct Axis {
    std::int64_t extent = 1;
    std::int64_t in_array = 0;  ///< the stride, in bytes
    std::int64_t in_buffer = 0;

    Places step(Places from, std::int64_t count) const {
      return {from.array + count * in_array, from.buffer + count * in_buffer};
    }
  };

  /// Axes that are one on both sides are merged, and all run forward in the array.
  CopyPlan(const PlanOperand& array, const PlanOperand& buffer, const Shape& extents);

  std::span<const Axis> axes() const { return {axes_.data(), rank_}; }

  /// The axis whose stride on one side is `bytes`, forward or backward; or null.
  const Axis* find(std::int64_t Axis::* side, std::int64_t bytes) const {
    const auto found = std::ranges::find_if(
        axes(), [&](const Axis& axis) { return std::abs(axis.*side) == bytes; });
    return found == axes().end() ? nullptr : &*found;
  }

  /// Removes one of `axes()`, and turns it to run forward on that side.
  Axis take(const Axis* axis, std::int64_t Axis::* side);

  /// Removes the axis that suits an inner loop: the first, unless that is short.
  Axis take_inner();

  template <class Visit>
  void for_each(const Visit& visit) const {
    Odometer odometer;
    for (const Axis& axis : axes()) odometer.add_axis(axis.extent);
    for (Places place = start_;;) {
      visit(place);
      const int moved = odometer.advance();
      if (moved == Odometer::finished) return;
      const Axis* axis = axes_.data();
      for (; axis != axes_.data() + moved; ++axis) place = axis->step(place, 1 - axis->extent);
      place = axis->step(place, 1);
    }
  }

 private:
  void turn(Axis& axis);

  Places start_;
  std::array<Axis, max_rank> axes_;
  std::size_t rank_ = 0;
};

template <std::int64_t N>
using Fixed = std::integral_constant<std::int64_t, N>;

/// Calls `visit` with the greatest power of two that is at most `n` and `Most`, as a constant.
/// `n` is at least `Least`.
template <std::int64_t Least, std::int64_t Most, class Visit>
void with_power_of_two(std::int64_t n, const Visit& visit) {
  if constexpr (Most > Least) {
    if (n < Most) return with_power_of_two<Least, Most / 2>(n, visit);
  }
  visit(Fixed<Most>{});
}

}  // namespace kufunc::detail
