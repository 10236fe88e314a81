#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/engine/map/device/device_map.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace kufunc::detail {
namespace {

void launch_pieces(Executor exec, std::string_view name, const Plan& plan, const DeviceLoop& loop) {
  const auto launch = [&](const Plan& piece) {
    const Strategy strategy =
        loop.has_stencil && is_stencil(piece)
            ? Strategy::stencil
            : choose_device_strategy(piece, loop.packet_width, loop.has_tiles);
    loop.launch(exec, kernel_label(name, to_string(strategy)), strategy, piece, loop.body);
  };
  for_each_launch(plan, std::cref(launch));
}

/// The inputs that a loop without a tile kernel should get in the output's order.
std::vector<std::size_t> inputs_to_transpose(const Plan& plan) {
  if (element_count(plan.extents) < DeviceTuning::Map::min_transposed_elements ||
      choose_device_strategy(plan, 1, /*has_tiles=*/true) != Strategy::tiles)
    return {};
  std::vector<std::size_t> inputs;
  for (std::size_t i = 0; i < plan.input_count; ++i) {
    // An element that fills a sector is read as quickly in any order.
    const PlanOperand& input = plan.operands[i];
    if (disagrees(plan, input) && input.element_size < DeviceTuning::Map::sector_bytes &&
        !input.is_address)
      inputs.push_back(i);
  }
  return inputs;
}

/// The room that copies of these inputs take, each starting on a sector.
std::int64_t buffer_bytes(const Plan& plan, std::span<const std::size_t> inputs) {
  std::int64_t bytes = 0;
  for (const std::size_t i : inputs)
    bytes +=
        round_up<std::int64_t>(plan.bytes_of(plan.operands[i]), DeviceTuning::Map::sector_bytes);
  return bytes;
}

/// Cutting the longest axis keeps the pieces near square, so that both layouts have long runs.
std::optional<int> axis_to_cut(const Plan& plan, std::span<const std::size_t> inputs) {
  if (buffer_bytes(plan, inputs) <= DeviceTuning::Map::max_transposed_bytes) return std::nullopt;
  int longest = -1;
  for (int axis = 0; axis < plan.rank(); ++axis) {
    const auto moves = [&](std::size_t i) { return plan.operands[i].strides[axis] != 0; };
    if (std::ranges::any_of(inputs, moves) &&
        (longest < 0 || plan.extents[axis] >= plan.extents[longest]))
      longest = axis;
  }
  return longest;
}

/// Copies an input to `buffer` in the plan's order, and returns the operand for the copy.
PlanOperand copy_in_order(Executor exec, std::string_view name, const Shape& extents,
                          PlanOperand input, std::byte* buffer) {
  for (int axis = 0; axis < extents.rank(); ++axis) {
    if (extents[axis] == 1) input.strides[axis] = 0;
  }
  const ArrayRef from = without_broadcast({input.data, input.element_size, extents, input.strides});
  // A plan lists its fastest axis first.
  const ArrayRef to = make_array_ref(buffer, input.element_size, from.shape,
                                     dense_strides(from.shape, Order::column_major));
  copy_elements(exec, concat(name, "::transpose"), from, to);
  return {buffer, input.element_size, to.strides};
}

void launch_transposing(Executor exec, std::string_view name, const Plan& plan,
                        const DeviceLoop& loop, std::span<const std::size_t> inputs) {
  const Workspace workspace(
      exec, std::min(buffer_bytes(plan, inputs), DeviceTuning::Map::max_transposed_bytes));
  std::vector<PlanOperand> merged(plan.operands.size());
  const auto launch = [&](const Plan& piece) {
    std::vector<PlanOperand> operands(piece.operands.begin(), piece.operands.end());
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      operands[inputs[k]] = copy_in_order(exec, name, piece.extents, operands[inputs[k]],
                                          workspace.data() + buffer_bytes(piece, inputs.first(k)));
    }
    // Now that the layouts agree, axes may merge.
    const Plan agreeing{piece.extents, operands, piece.input_count};
    launch_pieces(exec, name, led_by(piece.input_count, agreeing, merged), loop);
  };
  cut_plan(plan, [&](const Plan& part) { return axis_to_cut(part, inputs); }, launch);
}

}  // namespace

void launch_on_device(Executor exec, std::string_view name, const Plan& plan,
                      const DeviceLoop& loop, bool may_copy) {
  if (may_copy && !loop.has_tiles) {
    if (const std::vector inputs = inputs_to_transpose(plan); !inputs.empty())
      return launch_transposing(exec, name, plan, loop, inputs);
  }
  launch_pieces(exec, name, plan, loop);
}

}  // namespace kufunc::detail
