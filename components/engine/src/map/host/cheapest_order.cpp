#include <kufunc/engine/map/host/blocking.hpp>

#include <algorithm>
#include <new>

namespace kufunc::detail {
namespace {

/// Each order takes a few microseconds to weigh.
constexpr std::int64_t min_elements_to_weigh = 1 << 17;

/// Bytes through buffers for each index. A transposition counts twice.
std::int64_t buffering_cost(const Plan& plan) {
  const Blocking blocking = choose_blocking(plan, 1, /*is_masked=*/false);
  std::int64_t cost = 0;
  for (std::size_t i = 0; i < plan.streams.size(); ++i) {
    const PlanOperand& stream = plan.streams[i];
    if (blocking.is_buffered(i) && !blocking.is_shared(i))
      cost += stream.element_size * (is_transposed(stream) ? 2 : 1);
  }
  return cost;
}

Plan led_by(const PlanOperand& leader, const Plan& plan, std::span<PlanOperand> storage) {
  Plan led{{}, storage.first(plan.streams.size()), plan.input_count};
  for (std::size_t i = 0; i < plan.streams.size(); ++i)
    (new (&storage[i]) PlanOperand(plan.streams[i]))->strides = {};
  for (const std::int64_t sorted : axes_by_stride(leader.strides)) {
    const auto axis = static_cast<int>(sorted);
    const bool is_backward = leader.strides[axis] < 0;
    led.extents.push_back(plan.extents[axis]);
    for (std::size_t i = 0; i < plan.streams.size(); ++i) {
      const std::int64_t stride = plan.streams[i].strides[axis];
      if (is_backward) storage[i].data += stride * (plan.extents[axis] - 1);
      storage[i].strides.push_back(is_backward ? -stride : stride);
    }
  }
  return led;
}

}  // namespace

Plan in_cheapest_order(const Plan& plan, std::span<PlanOperand> storage) {
  if (element_count(plan.extents) < min_elements_to_weigh) return plan;
  const PlanOperand* leader = nullptr;
  std::int64_t least = buffering_cost(plan);
  for (const PlanOperand& input : plan.inputs()) {
    if (least == 0 || input.is_address || std::ranges::count(input.strides, 0) > 0) continue;
    const std::int64_t cost = buffering_cost(led_by(input, plan, storage));
    if (cost >= least) continue;
    least = cost;
    leader = &input;
  }
  return leader == nullptr ? plan : led_by(*leader, plan, storage);
}

}  // namespace kufunc::detail
