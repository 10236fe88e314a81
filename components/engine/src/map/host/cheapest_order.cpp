#include <kufunc/engine/map/host/blocking.hpp>

#include <algorithm>

namespace kufunc::detail {
namespace {

/// The bytes that pass through buffers for each index. A transposition counts twice.
std::int64_t buffering_cost(const Plan& plan) {
  const Blocking blocking = choose_blocking(plan, 1, /*is_masked=*/false);
  std::int64_t cost = 0;
  for (std::size_t i = 0; i < plan.operands.size(); ++i) {
    const PlanOperand& operand = plan.operands[i];
    if (blocking.is_buffered(i) && !blocking.is_shared(i))
      cost += operand.element_size * (is_transposed(operand) ? 2 : 1);
  }
  return cost;
}

}  // namespace

Plan in_cheapest_order(const Plan& plan, std::span<PlanOperand> storage) {
  if (element_count(plan.extents) < HostMapTuning::min_elements_to_reorder) return plan;
  std::size_t leader = plan.input_count;
  std::int64_t least = buffering_cost(plan);
  for (std::size_t i = 0; i < plan.input_count && least > 0; ++i) {
    const PlanOperand& input = plan.operands[i];
    if (input.is_address || std::ranges::count(input.strides, 0) > 0) continue;
    const std::int64_t cost = buffering_cost(led_by(i, plan, storage));
    if (cost >= least) continue;
    least = cost;
    leader = i;
  }
  return leader == plan.input_count ? plan : led_by(leader, plan, storage);
}

}  // namespace kufunc::detail
