#include "copy_plan.hpp"

#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/collapse_axes.hpp>

namespace kufunc::detail {

CopyPlan::CopyPlan(const PlanOperand& array, const PlanOperand& buffer, const Shape& extents)
    : start_{array.data, buffer.data} {
  for (int i = 0; i < extents.rank(); ++i) {
    if (extents[i] == 1) continue;
    Axis& axis = axes_[rank_++] = {extents[i], array.strides[i], buffer.strides[i]};
    if (axis.in_array < 0) flip(axis);
  }
  const auto key = [](const Axis& axis) { return axis.in_array; };
  const auto continues = [](const Axis& inner, const Axis& outer) {
    return outer.in_array == inner.in_array * inner.extent &&
           outer.in_buffer == inner.in_buffer * inner.extent;
  };
  rank_ = collapse_axes(std::span(axes_.data(), rank_), key, continues).size();
}

void CopyPlan::flip(Axis& axis) {
  start_ = axis.step(start_, axis.extent - 1);
  axis = {axis.extent, -axis.in_array, -axis.in_buffer};
}

CopyPlan::Axis CopyPlan::take(const Axis* axis, std::int64_t Axis::* side) {
  Axis taken = *axis;
  if (taken.*side < 0) flip(taken);
  std::shift_left(axes_.data() + (axis - axes_.data()), axes_.data() + rank_, 1);
  --rank_;
  return taken;
}

CopyPlan::Axis CopyPlan::take_inner() {
  if (rank_ == 0) return {};
  const auto worth = [&](const Axis& axis) {
    return std::min(axis.extent, HostTuning::Map::min_loop_length);
  };
  return take(&*std::ranges::max_element(axes(), {}, worth), &Axis::in_array);
}

}  // namespace kufunc::detail
