#pragma once

#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/odometer.hpp>
#include <kufunc/engine/layout/plan.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <span>
#include <type_traits>

namespace kufunc::detail {

enum class CopyDirection : bool { to_buffer, to_array };

/// The same element in an array and in a buffer.
struct PointerPair {
  std::byte* array;
  std::byte* buffer;

  std::byte* source(CopyDirection direction) const {
    return direction == CopyDirection::to_buffer ? array : buffer;
  }
  std::byte* target(CopyDirection direction) const {
    return direction == CopyDirection::to_buffer ? buffer : array;
  }
};

/// The axes along which a block has yet to be copied. A copy takes out those that it handles
/// itself, and is repeated along the others. Their order is free, and starts as the array's own.
class CopyPlan {
 public:
  struct Axis {
    std::int64_t extent = 1;
    std::int64_t in_array = 0;  ///< the stride, in bytes
    std::int64_t in_buffer = 0;

    PointerPair step(PointerPair from, std::int64_t count) const {
      return {from.array + count * in_array, from.buffer + count * in_buffer};
    }
  };

  /// Axes are merged where both sides allow it, and all run forward in the array.
  CopyPlan(const PlanOperand& array, const PlanOperand& buffer, const Shape& extents);

  std::span<const Axis> axes() const { return {axes_.data(), rank_}; }

  /// The axis whose stride on one side is `bytes`, forward or backward; or null.
  const Axis* find(std::int64_t Axis::* side, std::int64_t bytes) const {
    const auto found = std::ranges::find_if(
        axes(), [&](const Axis& axis) { return std::abs(axis.*side) == bytes; });
    return found == axes().end() ? nullptr : &*found;
  }

  /// Removes one of `axes()`, and returns it running forward on that side.
  Axis take(const Axis* axis, std::int64_t Axis::* side);

  /// Removes the axis that suits an inner loop: the first, unless that is short.
  Axis take_inner();

  template <class Visit>
  void for_each(const Visit& visit) const {
    Odometer odometer;
    for (const Axis& axis : axes()) odometer.add_axis(axis.extent);
    for (PointerPair pair = start_;;) {
      visit(pair);
      const int moved = odometer.advance();
      if (moved == Odometer::finished) return;
      const Axis* axis = axes_.data();
      for (; axis != axes_.data() + moved; ++axis) pair = axis->step(pair, 1 - axis->extent);
      pair = axis->step(pair, 1);
    }
  }

 private:
  void flip(Axis& axis);

  PointerPair start_;
  std::array<Axis, max_rank> axes_;
  std::size_t rank_ = 0;
};

template <std::int64_t N>
using Int64Constant = std::integral_constant<std::int64_t, N>;

/// Calls `visit` with the greatest power of two that is at most `n` and `Max`, as a constant.
/// `n` is at least `Min`.
template <std::int64_t Min, std::int64_t Max, class Visit>
void with_power_of_two(std::int64_t n, const Visit& visit) {
  if constexpr (Max > Min) {
    if (n < Max) return with_power_of_two<Min, Max / 2>(n, visit);
  }
  visit(Int64Constant<Max>{});
}

/// Calls `visit` with the size, as a constant if it is a common one. That makes a `memcpy` a single
/// instruction.
template <class Visit>
void with_size(std::int64_t size, const Visit& visit) {
  if (size > HostTuning::Map::register_bytes ||
      !std::has_single_bit(static_cast<std::uint64_t>(size)))
    return visit(size);
  with_power_of_two<1, HostTuning::Map::register_bytes>(size, visit);
}

}  // namespace kufunc::detail
