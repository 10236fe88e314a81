#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/pieces.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>
#include <vector>

namespace kufunc::detail {
namespace {

// This is half of what a Divider takes, which leaves room for the partial packets at rows' ends.
constexpr std::int64_t max_elements_in_piece = std::int64_t{1} << 30;

std::int64_t reach_along(const Plan& plan, const PlanOperand& operand, int axis) {
  return std::abs(operand.strides[axis]) * (plan.extents[axis] - 1);
}

int farthest_reaching_axis(const Plan& plan) {
  int farthest = 0;
  std::int64_t reach = 0;
  for (const PlanOperand& operand : plan.operands) {
    for (int axis = 0; axis < plan.rank(); ++axis) {
      if (reach_along(plan, operand, axis) <= reach) continue;
      reach = reach_along(plan, operand, axis);
      farthest = axis;
    }
  }
  return farthest;
}

std::int64_t bytes_per_element(const PlanOperand& input) {
  // An address that moves by a byte only counts.
  const bool is_table = input.is_address && std::abs(input.strides[input.fastest_axis()]) > 1;
  return is_table ? DeviceTuning::Map::bytes_per_table : input.element_size;
}

/// The input that has the most bytes between two reads of one element, if the cache cannot hold
/// them.
const PlanOperand* reread_input(const Plan& plan) {
  const PlanOperand* found = nullptr;
  std::int64_t max_bytes = DeviceTuning::Map::max_reread_bytes;
  for (const PlanOperand& input : plan.inputs()) {
    std::int64_t bytes = bytes_per_element(input);
    for (int axis = 0; axis < plan.rank(); ++axis) {
      if (input.strides[axis] != 0) {
        bytes *= plan.extents[axis];
      } else if (bytes > max_bytes) {
        max_bytes = bytes;
        found = &input;
      }
    }
  }
  return found;
}

/// Visits the part of a plan that these sub-axes cover, from index `first` on along `axis`.
void visit_rearranged(const Plan& plan, std::span<const SubAxis> sub_axes, int axis,
                      std::int64_t first, const VisitPlan& visit) {
  std::vector<PlanOperand> operands(plan.operands.begin(), plan.operands.end());
  Plan part{{}, operands, plan.input_count};
  for (const SubAxis& sub_axis : sub_axes) part.extents.push_back(sub_axis.extent);
  for (PlanOperand& operand : operands) {
    const Strides strides = std::exchange(operand.strides, {});
    operand.data += first * strides[axis];
    for (const SubAxis& sub_axis : sub_axes)
      operand.strides.push_back(sub_axis.step * strides[sub_axis.axis]);
  }
  for_each_piece(part, visit);
}

}  // namespace

bool fits_32_bits(const Plan& plan) {
  for (const PlanOperand& operand : plan.operands) {
    std::int64_t reach = 0;
    for (int axis = 0; axis < plan.rank(); ++axis) reach += reach_along(plan, operand, axis);
    if (reach > std::numeric_limits<std::int32_t>::max()) return false;
  }
  return element_count(plan.extents) <= max_elements_in_piece;
}

void cut_plan(const Plan& plan, const std::function<std::optional<int>(const Plan&)>& choose_axis,
              const VisitPlan& visit) {
  const std::optional<int> chosen = choose_axis(plan);
  if (!chosen) return visit(plan);

  // Cutting at a power of two keeps the second part as well aligned as the first.
  const int axis = *chosen;
  const std::int64_t cut = std::int64_t{1} << (ceil_log2(plan.extents[axis]) - 1);
  Plan part = plan;
  part.extents[axis] = cut;
  cut_plan(part, choose_axis, visit);

  std::vector<PlanOperand> shifted(plan.operands.begin(), plan.operands.end());
  for (PlanOperand& operand : shifted) operand.data += cut * operand.strides[axis];
  part.operands = shifted;
  part.extents[axis] = plan.extents[axis] - cut;
  cut_plan(part, choose_axis, visit);
}

void for_each_piece(const Plan& plan, const VisitPlan& visit) {
  const auto choose_axis = [](const Plan& part) -> std::optional<int> {
    if (fits_32_bits(part)) return std::nullopt;
    return farthest_reaching_axis(part);
  };
  cut_plan(plan, choose_axis, visit);
}

void for_each_launch(const Plan& plan, const VisitPlan& visit) {
  // Blocks need room for one more axis.
  const PlanOperand* const reread = plan.rank() < max_rank ? reread_input(plan) : nullptr;
  if (reread == nullptr) return for_each_piece(plan, visit);
  const PlanOperand& input = *reread;

  // A block of the input ends along the axis where it passes this size, after a power of two.
  constexpr std::int64_t block_bytes = DeviceTuning::Map::reread_block_bytes;
  std::vector<SubAxis> sub_axes;
  std::int64_t bytes = bytes_per_element(input);
  int cut = 0;
  for (; input.strides[cut] == 0 || bytes * plan.extents[cut] <= block_bytes; ++cut) {
    sub_axes.push_back({cut, plan.extents[cut]});
    if (input.strides[cut] != 0) bytes *= plan.extents[cut];
  }
  const std::int64_t length = std::int64_t{1}
                              << ceil_log2(std::max<std::int64_t>(block_bytes / bytes / 2, 1));
  const std::size_t within_block = sub_axes.size();
  sub_axes.push_back({cut, length});
  const auto add_later_axes = [&](bool are_broadcast) {
    for (int axis = cut + 1; axis < plan.rank(); ++axis) {
      if ((input.strides[axis] == 0) == are_broadcast)
        sub_axes.push_back({axis, plan.extents[axis]});
    }
  };
  add_later_axes(true);
  const std::size_t among_blocks = sub_axes.size();
  sub_axes.push_back({cut, plan.extents[cut] / length, length});
  add_later_axes(false);
  visit_rearranged(plan, sub_axes, cut, 0, visit);

  const std::int64_t rest = plan.extents[cut] % length;
  if (rest == 0) return;
  sub_axes[within_block].extent = rest;
  sub_axes[among_blocks].extent = 1;
  visit_rearranged(plan, sub_axes, cut, plan.extents[cut] - rest, visit);
}

}  // namespace kufunc::detail
