#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>
#include <kufunc/engine/map/host/block_copy.hpp>
#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/engine/slices/dense_slices.hpp>
#include <kufunc/engine/slices/grouping.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace kufunc::detail {
namespace {

/// On a host, slices a power of two apart would compete for the same sets of a cache.
ArrayRef copy_of(const SliceCall& piece, std::size_t i, std::byte* room) {
  constexpr std::int64_t line = HostTuning::cache_line;
  const ArrayRef stack = stack_of(piece, i);
  ArrayRef copy = make_array_ref(room, stack.element_size, stack.shape, dense_strides(stack.shape));
  const std::int64_t pitch = piece.layouts[i].size() * stack.element_size;
  if (runs_on_host(piece.exec) && line % stack.element_size == 0 && pitch > 0 &&
      pitch % HostTuning::Slices::min_aliasing_pitch == 0) {
    for (int axis = 0; axis < piece.plan.rank(); ++axis)
      copy.strides[axis] += copy.strides[axis] / pitch * line;
  }
  return copy;
}

std::int64_t room_for(const ArrayRef& copy) {
  std::int64_t bytes = copy.element_size;
  for (int axis = 0; axis < copy.shape.rank(); ++axis)
    bytes = std::max(bytes, copy.shape[axis] * copy.strides[axis]);
  return round_up(bytes, scratch_boundary);
}

/// On a host the copy is itself the buffer of the transposition, which saves a pass.
void transfer(Executor exec, std::string_view name, const ArrayRef& stack, const ArrayRef& copy,
              bool fills_copy) {
  if (!runs_on_host(exec) || element_count(stack.shape) == 0)
    return copy_elements(exec, name, fills_copy ? stack : copy, fills_copy ? copy : stack);
  const auto axis = static_cast<int>(std::ranges::max_element(stack.shape) - stack.shape.begin());
  const std::int64_t ahead = HostTuning::Slices::prefetched_columns * stack.strides[-1];
  const auto share = [&](std::int64_t first, std::int64_t last, std::byte* /*scratch*/) {
    const auto part_of = [&](const ArrayRef& array) {
      return PlanOperand{array.data + first * array.strides[axis], array.element_size,
                         array.strides};
    };
    Shape extents = stack.shape;
    extents[axis] = last - first;
    fills_copy ? load_block(part_of(stack), part_of(copy), extents, ahead)
               : store_block(part_of(stack), part_of(copy), extents, ahead, nullptr);
  };
  const std::int64_t tasks = stack.shape[axis];
  share_on_host(exec, name, {"blocked", tasks, element_count(stack.shape) / tasks},
                std::cref(share));
}

void launch_on_copies(const SliceCall& piece, std::uint64_t copied, std::uint64_t read,
                      std::byte* room, const std::function<void(const SliceCall&)>& launch) {
  const std::string name = concat(piece.name, "::transpose");
  std::vector operands(piece.plan.operands.begin(), piece.plan.operands.end());
  std::vector layouts(piece.layouts.begin(), piece.layouts.end());
  std::vector<std::pair<ArrayRef, ArrayRef>> outputs;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!is_among(copied, i)) continue;
    const ArrayRef stack = stack_of(piece, i);
    const ArrayRef copy = copy_of(piece, i, room);
    room += room_for(copy);
    if (is_among(read, i)) transfer(piece.exec, name, stack, copy, true);
    if (i >= piece.plan.input_count) outputs.emplace_back(copy, stack);

    operands[i].data = copy.data;
    std::reverse_copy(copy.strides.begin(), copy.strides.begin() + piece.plan.rank(),
                      operands[i].strides.begin());
    layouts[i].strides = dense_strides(layouts[i].extents);
  }
  SliceCall dense = piece;
  dense.plan.operands = operands;
  dense.layouts = layouts;
  launch(dense);
  for (const auto& [copy, stack] : outputs) transfer(piece.exec, name, stack, copy, false);
}

}  // namespace

ArrayRef stack_of(const SliceCall& call, std::size_t i) {
  const Plan& plan = call.plan;
  const SliceLayout& layout = call.layouts[i];
  const PlanOperand& operand = plan.operands[i];
  ArrayRef stack{operand.data, operand.element_size, {}, {}};
  const auto add_axis = [&](std::int64_t extent, std::int64_t stride) {
    stack.shape.push_back(stride == 0 ? 1 : extent);
    stack.strides.push_back(extent == 1 ? 0 : stride);
  };
  for (int axis = plan.rank() - 1; axis >= 0; --axis)
    add_axis(plan.extents[axis], operand.strides[axis]);
  for (int axis = 0; axis < layout.extents.rank(); ++axis)
    add_axis(layout.extents[axis], layout.strides[axis] * operand.element_size);
  return stack;
}

std::int64_t max_dense_piece_bytes(Executor exec) {
  return runs_on_host(exec) ? HostTuning::Slices::dense_piece_bytes
                            : DeviceTuning::Slices::dense_piece_bytes;
}

void for_each_stack_piece(const SliceCall& call, const std::function<bool(const SliceCall&)>& fits,
                          const std::function<void(const SliceCall&)>& visit) {
  const auto piece_of = [&](const Plan& part) {
    SliceCall piece = call;
    piece.plan = part;
    return piece;
  };
  const auto axis_to_cut = [&](const Plan& part) -> std::optional<int> {
    int axis = part.rank() - 1;
    while (axis >= 0 && part.extents[axis] == 1) --axis;
    if (axis < 0 || fits(piece_of(part))) return std::nullopt;
    return axis;
  };
  cut_plan(call.plan, axis_to_cut, [&](const Plan& part) { visit(piece_of(part)); });
}

bool can_make_dense(const SliceCall& call, std::size_t operand) {
  return call.may_copy && call.plan.rank() + call.layouts[operand].extents.rank() <= max_rank;
}

std::uint64_t interleaved_operands(const SliceCall& call) {
  using Tuning = DeviceTuning::Map;
  if (call.slice_count() * call.elements_per_slice() < Tuning::min_transposed_elements) return 0;
  std::uint64_t found = 0;
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < call.layouts.size(); ++i) {
    const PlanOperand& operand = call.plan.operands[i];
    const SliceLayout& layout = call.layouts[i];
    if (!slices_interleave(operand, layout) || !can_make_dense(call, i)) continue;
    found |= std::uint64_t{1} << i;
    bytes += layout.size() * operand.element_size;
  }
  return bytes * DeviceTuning::Slices::min_coalesced_run <= max_dense_piece_bytes(call.exec) ? found
                                                                                             : 0;
}

void with_dense_slices(const SliceCall& call, std::uint64_t copied, std::uint64_t read,
                       const std::function<void(const SliceCall&)>& launch) {
  if (copied == 0) return launch(call);
  const auto room_of = [&](const SliceCall& piece) {
    std::int64_t bytes = 0;
    for (std::size_t i = 0; i < call.layouts.size(); ++i)
      bytes += is_among(copied, i) ? room_for(copy_of(piece, i, nullptr)) : 0;
    return bytes;
  };
  const auto fits = [&](const SliceCall& piece) {
    return room_of(piece) <= max_dense_piece_bytes(call.exec);
  };
  // The memory is taken once, so that a call which runs out of it has written nothing.
  std::int64_t bytes = 0;
  for_each_stack_piece(call, fits,
                       [&](const SliceCall& piece) { bytes = std::max(bytes, room_of(piece)); });
  const Workspace workspace(call.exec, bytes);
  for_each_stack_piece(call, fits, [&](const SliceCall& piece) {
    launch_on_copies(piece, copied, read, workspace.data(), launch);
  });
}

}  // namespace kufunc::detail
