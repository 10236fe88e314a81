#include <kufunc/backend/label.hpp>
#include <kufunc/backend/memory.hpp>
#include <kufunc/backend/subnormals.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/call/fusion.hpp>
#include <kufunc/call/rank_exchange.hpp>
#include <kufunc/call/scalar_operands.hpp>
#include <kufunc/call/scatter_call.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/engine/reproducible/binned_cells.hpp>

#include <bit>
#include <vector>

#include "method_checks.hpp"

namespace kufunc::detail {
namespace {

/// Cells are numbered, and those of up to 8 bytes are swapped as integers.
void check_atomic(const Call& call) {
  const ArrayRef& target = call.arrays.back();
  const auto size = static_cast<std::uintptr_t>(target.element_size);
  if (size > 8 || !std::has_single_bit(size) ||
      reinterpret_cast<std::uintptr_t>(target.data) % size == 0)
    return;
  throw ValueError(concat(call.name, ": ", call.operands.back(), " must be aligned to ", size,
                          " bytes for atomics"));
}

}  // namespace

ScatterCall::ScatterCall(Call& call, const MethodRules& rules)
    : call_(call), index_count_(call.input_count - (call.is_masked() ? 2 : 1)) {
  call.operands.back().is_updated = true;

  loop_ = select_method_loop(call, index_count_, rules, Method::at);
  dtype_ = rules.table.outputs(loop_)[0];
  if (call.arrays[index_count_].is_scalar) convert_scalar(call, index_count_, dtype_);
  check_shapes();
  check_writable(call, call.input_count);
  check_atomic(call);
}

void ScatterCall::check_shapes() {
  const Shape& target = call_.arrays.back().shape;
  if (index_count_ > target.size()) {
    throw IndexError(concat(call_.name, ": ", call_.operands.back(), " has shape ", target,
                            ", and so cannot take ", index_count_, " index arrays"));
  }
  for (std::size_t i = 0; i < index_count_; ++i) {
    check_integers(call_, i);
    if (broadcast_into(shape_, call_.arrays[i].shape)) continue;
    throw_no_broadcast(call_.name, call_.operands[i], call_.arrays[i].shape, shape_);
  }
  if (shape_.size() + target.size() - index_count_ > max_rank) {
    throw ShapeError(concat(call_.name, ": the updates would have more than 8 axes"));
  }
  for (auto axis = static_cast<int>(index_count_); axis < target.rank(); ++axis)
    shape_.push_back(target[axis]);
  check_shape(call_.name, shape_);
  if (call_.is_masked()) check_bool_mask(call_, index_count_ + 1);
  for (std::size_t i = index_count_; i < call_.input_count; ++i)
    check_broadcasts(call_, i, shape_, "the updates'");
}

ArrayRef ScatterCall::aligned_index(std::size_t i) const {
  ArrayRef array = call_.arrays[i];
  for (std::size_t axis = index_count_; axis < call_.arrays.back().shape.size(); ++axis) {
    array.shape.push_back(1);
    array.strides.push_back(0);
  }
  return array;
}

void ScatterCall::check_indices() const {
  const ArrayRef& last = call_.arrays[call_.input_count - 1];
  const ArrayRef* const mask = call_.is_masked() && !last.is_scalar ? &last : nullptr;
  for (std::size_t i = 0; i < index_count_; ++i) {
    if (!call_.checks_data() && !call_.arrays[i].is_scalar) continue;
    const auto axis = static_cast<int>(i);
    const IndexRange range = index_range(call_, call_.input_count, axis);
    check_index_range(call_, i, aligned_index(i), mask, axis, range, range.lowest());
  }
}

void ScatterCall::launch_scatter(const MethodLoop& loop, const void* functor,
                                 const auto& describe_for) const {
  const ArrayRef& target = call_.arrays.back();
  const DType stored = call_.operands.back().stored;
  const auto scatter_into = [&](const ArrayRef& cells, DType dtype) {
    Scatter scatter = describe_for(cells);
    scatter.cell_dtype = dtype;
    scatter.cells_may_vary = loop.cells_may_vary;
    loop.scatter(scatter, functor);
  };
  // A host's other way counts the updates and then sorts them, and so needs the same cells twice.
  const bool needs_cells =
      loop.is_binned &&
      (loop.cells_may_vary ||
       BinnedCells::suit(call_.exec, element_count(target.shape), element_count(shape_)));
  if (!needs_cells) return scatter_into(target, stored);

  const BinnedCells cells(call_.exec, call_.name, target, stored, dtype_);
  scatter_into(cells.array(), DType::user);
  cells.add_to_target();
}

bool ScatterCall::prepare(const Loop& loop, const void* /*functor*/) {
  const ArrayRef& last = call_.arrays[call_.input_count - 1];
  if (element_count(shape_) == 0 ||
      (call_.is_masked() && last.is_scalar && *last.data == std::byte{0}))
    return false;
  keeps_order_ = loop.keeps_order;
  if (loop.is_binned) check_binned_terms(call_.name, element_count(shape_));
  for (Operand& input : call_.operands.first(call_.input_count)) {
    input.may_lie_on_output = false;
    input.may_stage = call_.fusion == nullptr;
  }
  return true;
}

void ScatterCall::launch(Staging& staging, const Loop& loop, const void* functor) const {
  const KeepSubnormals keep(loop.is_binned);
  const bool is_fused = call_.fusion != nullptr;
  const Fused fused = is_fused ? call_.fusion->prepare(call_, staging, shape_) : Fused{};
  if (!is_fused) check_indices();
  if (element_count(call_.arrays.back().shape) == 0) return;

  const DType stored = call_.operands.back().stored;
  if (is_builtin(stored) && stored != loop.cell && !loop.is_binned)
    return run_on_copy(staging, loop, functor);
  launch_scatter(loop, functor, [&](const ArrayRef& cells) {
    return is_fused ? describe_fused(cells, fused) : describe(cells);
  });
}

Scatter ScatterCall::describe_fused(const ArrayRef& target, const Fused& fused) const {
  Scatter scatter = aim_at(target);
  scatter.fused = fused;
  for (int axis = 0; axis < static_cast<int>(index_count_); ++axis)
    scatter.indices[axis].stride = target.strides[axis] / target.element_size;
  const ArrayRef leader = fused.leader(shape_);
  for (int axis = 0; axis < shape_.rank(); ++axis) {
    ScatterIndexer::Steps strides{};
    strides[scatter_operand::values] = leader.strides[axis];
    strides[scatter_operand::target] = unindexed_stride(target, axis);
    add_axis(scatter, axis, strides, scatter_operand::values);
  }
  scatter.indexer.close(fused);
  return scatter;
}

/// A call with run-time types has kernels only for a target of the loop's own type. Only the cells
/// that it updates go back, since converting twice might change the others.
void ScatterCall::run_on_copy(Staging& staging, const MethodLoop& loop, const void* functor) const {
  const ArrayRef& target = call_.arrays.back();
  const DType stored = call_.operands.back().stored;
  check_may_copy(call_, call_.input_count, concat(" is ", stored, ", not the loop's ", loop.cell));
  const std::int64_t size = size_of(loop.cell);
  const std::int64_t cells = element_count(target.shape);
  const ArrayRef copy = dense_like(target, size, staging.allocate("copy", cells * size));
  const auto cells_in = [&](const ArrayRef& array, DType dtype) {
    Scatter scatter = describe(array);
    scatter.cell_dtype = dtype;
    scatter.values = scatter.value = {};
    return scatter;
  };
  const Scatter of_target = cells_in(target, stored);
  const Scatter of_copy = cells_in(copy, loop.cell);

  if (element_count(shape_) < cells / DeviceTuning::Scatter::cells_per_converted_update) {
    convert_updated_cells(of_target, of_copy, false);
  } else {
    convert_elements(call_.exec, call_.name, target, stored, copy, loop.cell);
  }
  loop.scatter(describe(copy), functor);
  convert_updated_cells(of_copy, of_target, true);
}

Scatter ScatterCall::aim_at(const ArrayRef& target) const {
  Scatter scatter;
  scatter.exec = call_.exec;
  scatter.name = call_.name;
  scatter.cells = target.data + target.lowest_offset();
  scatter.window_end = scatter.cell_count = target.span() / target.element_size;
  scatter.first_cell = -target.lowest_offset() / target.element_size;
  return scatter;
}

void ScatterCall::add_axis(Scatter& scatter, int axis, const ScatterIndexer::Steps& strides,
                           std::size_t leader) const {
  if (keeps_order_) return scatter.indexer.add_inner_axis(shape_[axis], strides, axis);
  scatter.indexer.add_axis(shape_[axis], strides, leader, axis);
}

/// The target's stride, in elements, along an axis of the updates; 0 if the indices select there.
std::int64_t ScatterCall::unindexed_stride(const ArrayRef& target, int axis) const {
  const int first = shape_.rank() - (target.shape.rank() - static_cast<int>(index_count_));
  return axis < first ? 0 : target.broadcast_stride(axis, shape_.rank()) / target.element_size;
}

Scatter ScatterCall::describe(const ArrayRef& target) const {
  const ArrayRef& values = call_.arrays[index_count_];
  const ArrayRef& last = call_.arrays[call_.input_count - 1];
  const std::int64_t size = target.element_size;
  Scatter scatter = aim_at(target);
  (values.is_scalar ? scatter.value : scatter.values) =
      AnyData{values.data, call_.operands[index_count_].stored};
  if (call_.is_masked() && !last.is_scalar) scatter.mask = last.data;

  std::array<ArrayRef, max_rank> index_arrays;
  for (std::size_t i = 0; i < index_count_; ++i) {
    const auto axis = static_cast<int>(i);
    const IndexRange range = index_range(call_, call_.input_count, axis);
    const IndexArray array{{call_.arrays[i].data, call_.operands[i].stored},
                           range.wraps() ? range.extent : 0,
                           target.strides[axis] / size};
    scatter.first_cell -= range.first() * array.stride;
    if (call_.arrays[i].is_scalar) {
      const auto index = read<std::int64_t>(array.indices, 0);
      scatter.first_cell += (index < 0 ? index + array.wrap : index) * array.stride;
    } else {
      index_arrays[static_cast<std::size_t>(scatter.index_count)] = aligned_index(i);
      scatter.indices[scatter.index_count++] = array;
    }
  }

  const int rank = shape_.rank();
  for (int axis = 0; axis < rank; ++axis) {
    ScatterIndexer::Steps strides{};
    strides[scatter_operand::values] = values.broadcast_stride(axis, rank);
    if (scatter.mask != nullptr) strides[scatter_operand::mask] = last.broadcast_stride(axis, rank);
    strides[scatter_operand::target] = unindexed_stride(target, axis);
    for (int i = 0; i < scatter.index_count; ++i) {
      strides[scatter_operand::first_index + i] =
          index_arrays[static_cast<std::size_t>(i)].broadcast_stride(axis, rank);
    }
    add_axis(scatter, axis, strides,
             values.is_scalar ? scatter_operand::first_index : scatter_operand::values);
  }
  scatter.indexer.close();
  return scatter;
}

}  // namespace kufunc::detail
