#include "copy_plan.hpp"

namespace kufunc::detail {

CopyPlan::CopyPlan(const PlanOperand& array, const PlanOperand& buffer, const Shape& extents)
    : start_{array.data, buffer.data} {
  for (int i = 0; i < extents.rank(); ++i) {
    if (extents[i] == 1) continue;
    Axis* const last = rank_ == 0 ? nullptr : &axes_[rank_ - 1];
    if (last != nullptr && array.strides[i] == last->in_array * last->extent &&
        buffer.strides[i] == last->in_buffer * last->extent) {
      last->extent *= extents[i];
    } else {
      axes_[rank_++] = {extents[i], array.strides[i], buffer.strides[i]};
    }
  }
  for (auto* axis = axes_.data(); axis != axes_.data() + rank_; ++axis) {
    if (axis->in_array < 0) turn(*axis);
    auto* const place =
        std::ranges::upper_bound(axes_.data(), axis, axis->in_array, {}, &Axis::in_array);
    std::rotate(place, axis, axis + 1);
  }
}

void CopyPlan::turn(Axis& axis) {
  start_ = axis.step(start_, axis.extent - 1);
  axis = {axis.extent, -axis.in_array, -axis.in_buffer};
}

CopyPlan::Axis CopyPlan::take(const Axis* axis, std::int64_t Axis::* side) {
  Axis taken = *axis;
  if (taken.*side < 0) turn(taken);
  std::shift_left(axes_.data() + (axis - axes_.data()), axes_.data() + rank_, 1);
  --rank_;
  return taken;
}

CopyPlan::Axis CopyPlan::take_inner() {
  // So many steps repay the start of a loop.
  constexpr std::int64_t long_enough = 16;
  if (rank_ == 0) return {};
  const auto worth = [&](const Axis& axis) { return std::min(axis.extent, long_enough); };
  return take(&*std::ranges::max_element(axes(), {}, worth), &Axis::in_array);
}

}  // namespace kufunc::detail
