#include <kufunc/backend/label.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/engine/map/device/device_map.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

namespace kufunc::detail {
namespace {

void launch_pieces(Executor exec, std::string_view name, const Plan& plan, const DeviceLoop& loop) {
  const auto launch = [&](const Plan& piece) {
    const Strategy strategy = choose_device_strategy(piece, loop.packet_width, loop.has_tiles);
    loop.launch(exec, kernel_label(name, to_string(strategy)), strategy, piece, loop.body);
  };
  for_each_launch(plan, std::cref(launch));
}

/// The inputs that a loop without a tile kernel should get in the output's order.
class TransposedInputs {
 public:
  explicit TransposedInputs(const Plan& plan) {
    if (element_count(plan.extents) < DeviceMapTuning::min_transposed_elements ||
        choose_device_strategy(plan, 1, /*has_tiles=*/true) != Strategy::tiles)
      return;
    for (std::size_t i = 0; i < plan.input_count; ++i) {
      // An element that fills a sector is read as quickly in any order.
      const PlanOperand& input = plan.operands[i];
      if (disagrees(plan, input) && input.element_size < DeviceMapTuning::sector_bytes &&
          !input.is_address)
        inputs_.push_back(i);
    }
  }

  bool empty() const { return inputs_.empty(); }

  std::int64_t buffer_bytes(const Plan& plan) const {
    std::int64_t bytes = 0;
    for (const std::size_t i : inputs_) bytes += aligned_bytes(plan, i);
    return bytes;
  }

  /// Cutting the longest axis keeps the pieces near square, so that both layouts have long runs.
  std::optional<int> axis_to_cut(const Plan& plan) const {
    if (buffer_bytes(plan) <= DeviceMapTuning::max_transposed_bytes) return std::nullopt;
    int longest = -1;
    for (int axis = 0; axis < plan.rank(); ++axis) {
      const auto moves = [&](std::size_t i) { return plan.operands[i].strides[axis] != 0; };
      if (std::ranges::any_of(inputs_, moves) &&
          (longest < 0 || plan.extents[axis] >= plan.extents[longest]))
        longest = axis;
    }
    return longest;
  }

  /// Copies the inputs to `buffer`, and returns the operands with the copies instead of them.
  std::vector<PlanOperand> copy(Executor exec, std::string_view name, const Plan& plan,
                                std::byte* buffer) const {
    std::vector<PlanOperand> operands(plan.operands.begin(), plan.operands.end());
    for (const std::size_t i : inputs_) {
      PlanOperand& input = operands[i];
      for (int axis = 0; axis < plan.rank(); ++axis) {
        if (plan.extents[axis] == 1) input.strides[axis] = 0;
      }
      const ArrayRef from =
          without_broadcast({input.data, input.element_size, plan.extents, input.strides});
      // A plan lists its fastest axis first.
      const ArrayRef to = make_array_ref(buffer, input.element_size, from.shape,
                                         dense_strides(from.shape, Order::column_major));
      copy_elements(exec, name, from, to);
      input.data = buffer;
      input.strides = to.strides;
      buffer += aligned_bytes(plan, i);
    }
    return operands;
  }

 private:
  static std::int64_t aligned_bytes(const Plan& plan, std::size_t i) {
    return round_up<std::int64_t>(plan.bytes_of(plan.operands[i]), DeviceMapTuning::sector_bytes);
  }

  std::vector<std::size_t> inputs_;
};

void launch_transposing(Executor exec, std::string_view name, const Plan& plan,
                        const DeviceLoop& loop, const TransposedInputs& transposed) {
  const Workspace workspace(
      exec, std::min(transposed.buffer_bytes(plan), DeviceMapTuning::max_transposed_bytes));
  const std::string copy_name = concat(name, "::transpose");
  std::vector<PlanOperand> merged(plan.operands.size());
  cut_plan(
      plan, [&](const Plan& part) { return transposed.axis_to_cut(part); },
      [&](Plan piece) {
        std::vector operands = transposed.copy(exec, copy_name, piece, workspace.data());
        piece.operands = operands;
        // Now that the layouts agree, axes may merge.
        launch_pieces(exec, name, led_by(piece.input_count, piece, merged), loop);
      });
}

}  // namespace

void launch_on_device(Executor exec, std::string_view name, const Plan& plan,
                      const DeviceLoop& loop, bool may_copy) {
  if (may_copy && !loop.has_tiles) {
    if (const TransposedInputs transposed(plan); !transposed.empty())
      return launch_transposing(exec, name, plan, loop, transposed);
  }
  launch_pieces(exec, name, plan, loop);
}

}  // namespace kufunc::detail
