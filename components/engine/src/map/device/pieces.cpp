#include <kufunc/engine/map/device/pieces.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>
#include <vector>

namespace kufunc::detail {
namespace {

// Half of what a Divider takes, which leaves room for the idle lanes at the ends of rows.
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

/// The input that has the most bytes between two readings of one element, if they are too many for
/// a cache that the other arrays stream through. An H100 keeps 25 MiB within each thread's reach.
const PlanOperand* reread_input(const Plan& plan) {
  const PlanOperand* found = nullptr;
  std::int64_t most = 4 << 20;
  for (const PlanOperand& input : plan.inputs()) {
    std::int64_t bytes = input.element_size;
    for (int axis = 0; axis < plan.rank(); ++axis) {
      if (input.strides[axis] != 0) {
        bytes *= plan.extents[axis];
      } else if (bytes > most) {
        most = bytes;
        found = &input;
      }
    }
  }
  return found;
}

/// Visits the plan with its axes in another order and length. The digits start at `first` on
/// `axis`.
void visit_rearranged(const Plan& plan, std::span<const SubAxis> digits, int axis,
                      std::int64_t first, const std::function<void(const Plan&)>& visit) {
  std::vector<PlanOperand> operands(plan.operands.begin(), plan.operands.end());
  Plan part{{}, operands, plan.input_count};
  for (const SubAxis& digit : digits) part.extents.push_back(digit.extent);
  for (PlanOperand& operand : operands) {
    const Strides strides = std::exchange(operand.strides, {});
    operand.data += first * strides[axis];
    for (const SubAxis& digit : digits) operand.strides.push_back(digit.step * strides[digit.axis]);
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

void for_each_piece(const Plan& plan, const std::function<void(const Plan&)>& visit) {
  if (fits_32_bits(plan)) return visit(plan);

  // Cutting at a power of two keeps the second part as well aligned as the first.
  const int axis = farthest_reaching_axis(plan);
  const std::int64_t cut = std::int64_t{1} << (ceil_log2(plan.extents[axis]) - 1);
  Plan part = plan;
  part.extents[axis] = cut;
  for_each_piece(part, visit);

  std::vector<PlanOperand> shifted(plan.operands.begin(), plan.operands.end());
  for (PlanOperand& operand : shifted) operand.data += cut * operand.strides[axis];
  part.operands = shifted;
  part.extents[axis] = plan.extents[axis] - cut;
  for_each_piece(part, visit);
}

bool rereads_from_memory(const Plan& plan) {
  // Blocks take one more axis.
  return plan.rank() < max_rank && reread_input(plan) != nullptr;
}

void for_each_launch(const Plan& plan, const std::function<void(const Plan&)>& visit) {
  if (!rereads_from_memory(plan)) return for_each_piece(plan, visit);
  const PlanOperand& input = *reread_input(plan);

  // A block of the input ends along the axis where it passes 1 MiB, after a power of two.
  constexpr std::int64_t block_bytes = 1 << 20;
  std::vector<SubAxis> digits;
  std::int64_t bytes = input.element_size;
  int cut = 0;
  for (; input.strides[cut] == 0 || bytes * plan.extents[cut] <= block_bytes; ++cut) {
    digits.push_back({cut, plan.extents[cut]});
    if (input.strides[cut] != 0) bytes *= plan.extents[cut];
  }
  const std::int64_t length = std::int64_t{1}
                              << ceil_log2(std::max<std::int64_t>(block_bytes / bytes / 2, 1));
  const std::size_t within_block = digits.size();
  digits.push_back({cut, length});
  const auto add_later_axes = [&](bool are_broadcast) {
    for (int axis = cut + 1; axis < plan.rank(); ++axis) {
      if ((input.strides[axis] == 0) == are_broadcast) digits.push_back({axis, plan.extents[axis]});
    }
  };
  add_later_axes(true);
  const std::size_t among_blocks = digits.size();
  digits.push_back({cut, plan.extents[cut] / length, length});
  add_later_axes(false);
  visit_rearranged(plan, digits, cut, 0, visit);

  const std::int64_t rest = plan.extents[cut] % length;
  if (rest == 0) return;
  digits[within_block].extent = rest;
  digits[among_blocks].extent = 1;
  visit_rearranged(plan, digits, cut, plan.extents[cut] - rest, visit);
}

}  // namespace kufunc::detail
