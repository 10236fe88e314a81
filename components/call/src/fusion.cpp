#include <kufunc/backend/workspace.hpp>
#include <kufunc/call/fusion.hpp>
#include <kufunc/call/leaf_collector.hpp>
#include <kufunc/core/text.hpp>

#include <algorithm>
#include <memory>

namespace kufunc::detail {
namespace {

bool is_table(const CallLeaf& leaf) { return leaf.depth > 0 && !leaf.memory.is_address; }

/// Calls `visit(extent, stride)` for each axis along which a table's elements lie apart.
template <class Leaf>
void for_each_stored_axis(Leaf& leaf, const Shape& shape, const auto& visit) {
  for (auto& axis : std::span(leaf.table_axes, static_cast<std::size_t>(leaf.depth))) {
    if (axis.stride != 0) visit(axis.extent, axis.stride);
  }
  for (int axis = 0; axis < leaf.strides.rank(); ++axis) {
    if (leaf.strides[axis] != 0) visit(shape[axis - leaf.strides.rank()], leaf.strides[axis]);
  }
}

/// Points a table at `staged`, which is its footprint or a copy of that.
void move_table(CallLeaf& leaf, const Shape& shape, const ArrayRef& staged, Staging& staging) {
  // Even a table with no elements has a first one to read, for the reason that CheckedIndex gives.
  const bool is_empty = element_count(staged.shape) == 0;
  leaf.data = is_empty && element_count(shape) > 0 ? staging.allocate("table", staged.element_size)
                                                   : staged.data;
  int axis = 0;
  for_each_stored_axis(leaf, shape, [&](std::int64_t /*extent*/, std::int64_t& stride) {
    stride = is_empty ? 0 : staged.strides[axis++];
  });
}

[[noreturn]] void throw_fault(std::string_view name, const DataFault& fault,
                              std::span<const CallLeaf> leaves) {
  if (fault.kind == DataFault::exponent) {
    throw ValueError(concat(name, ": power has the exponent ", fault.value,
                            ", and integers to negative integer powers are not allowed"));
  }
  const bool is_unsigned = fault.kind == DataFault::unsigned_index;
  if (fault.source == DataFault::only_input)
    throw_bad_index(name, "the input", fault.value, is_unsigned, fault.axis, fault.range);
  if (fault.source < 0)
    throw_bad_index(name, concat("argument ", -fault.source), fault.value, is_unsigned, fault.axis,
                    fault.range);
  const std::string label =
      fault.source == DataFault::unnamed
          ? ""
          : leaves[static_cast<std::size_t>(fault.source)].memory.owner.label();
  throw_bad_index(name, label.empty() ? "take" : concat("take from \"", label, "\""), fault.value,
                  is_unsigned, fault.axis, fault.range);
}

}  // namespace

ArrayRef along_own_axes(const CallLeaf& leaf, const Shape& shape) {
  const bool is_empty = element_count(shape) == 0;
  const int rank = is_empty ? shape.rank() : leaf.strides.rank();
  ArrayRef array{as_bytes(leaf.data),   leaf.memory.element_size, {}, {}, false,
                 leaf.memory.is_address};
  for (int axis = 0; axis < rank; ++axis) {
    array.strides.push_back(is_empty ? 0 : leaf.strides[axis]);
    array.shape.push_back(is_empty || array.strides[axis] != 0 ? shape[axis - rank] : 1);
  }
  return array;
}

ArrayRef footprint(const CallLeaf& leaf, const Shape& shape) {
  if (!is_table(leaf) || element_count(shape) == 0) return along_own_axes(leaf, shape);
  ArrayRef array{as_bytes(leaf.data), leaf.memory.element_size, {}, {}};
  if (std::ranges::count(leaf.table_axes, 0, &TableAxis::extent) > 0)
    return {array.data, array.element_size, {0}, {0}};
  for_each_stored_axis(leaf, shape, [&](std::int64_t extent, std::int64_t stride) {
    array.shape.push_back(extent);
    array.strides.push_back(stride);
  });
  return array;
}

void Fusion::add_leaves(Call& call) {
  const bool may_lie_on_output = call.operands[0].may_lie_on_output;
  const std::size_t first = call.input_count;
  const auto outputs = std::ssize(call.outputs());
  for (const CallLeaf& leaf : leaves_) {
    Operand& operand = call.add(footprint(leaf, shape_), operand_for(leaf.memory, {Role::leaf}));
    operand.may_stage = !leaf.memory.is_address;
    operand.may_lie_on_output = may_lie_on_output && !is_table(leaf);
  }
  const auto move_outputs_last = [&](auto list) {
    std::ranges::rotate(list, list.begin() + outputs);
  };
  move_outputs_last(call.arrays.subspan(first));
  move_outputs_last(call.operands.subspan(first));
  call.input_count = first + leaves_.size();
}

bool Fusion::is_pointwise() const {
  return check_ == nullptr && std::ranges::none_of(leaves_, is_table);
}

/// The check runs only along the axes on which what it reads may change, so the index of a whole
/// row is checked once.
DataFault Fusion::find_fault_in(const Call& call, const Fused& fused, const Shape& shape) const {
  Shape varying = Shape::filled(shape.rank(), 1);
  Uninitialized<ArrayRef, max_kernel_arrays> storage;
  const std::span inputs(storage.items, fused.leaves.size());
  std::ranges::uninitialized_copy(fused.leaves, inputs);
  for (OperandSet rest = loaded_; ArrayRef & input : inputs) {
    input = without_broadcast(input);
    if (checked_.contains(rest.pop_front())) {
      broadcast_into(varying, input.shape);
    } else {
      input.shape = input.strides = {};
    }
  }
  return find_fault(call, check_, fused.body, inputs, varying);
}

Fused Fusion::prepare(const Call& call, Staging& staging, const Shape& shape) {
  const std::span staged = call.arrays.first(call.input_count).last(leaves_.size());

  // A gather reads its tables itself, from the addresses that the engine gives it, if any. So the
  // leaves that the engine loads close up toward the outputs.
  std::size_t first_loaded = staged.size();
  for (std::size_t i = staged.size(); i-- > 0;) {
    CallLeaf& leaf = leaves_[i];
    if (is_table(leaf)) {
      move_table(leaf, shape_, staged[i], staging);
      staged[i] = along_own_axes(leaf, shape_);
      staged[i].element_size = sizeof(Address);
      staged[i].is_address = true;
    }
    if (loaded_.contains(i) && --first_loaded != i) staged[first_loaded] = staged[i];
  }

  DataFault fault;
  Fused fused = attach(leaves_.data(), call.checks_data(), fault);
  fused.leaves = staged.subspan(first_loaded);
  fused.rank = shape.rank();
  if (element_count(shape) == 0) return fused;

  if (fault.kind == DataFault::none && check_ != nullptr) fault = find_fault_in(call, fused, shape);
  if (fault.kind != DataFault::none) throw_fault(call.name, fault, leaves_);
  return fused;
}

}  // namespace kufunc::detail
