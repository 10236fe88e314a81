#include <kufunc/call/call.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/overlap.hpp>
#include <kufunc/core/text.hpp>

#include <cstdlib>

namespace kufunc::detail {
namespace {

std::string_view overlap_verb(Overlap found) {
  return found == Overlap::some ? " overlaps " : " has strides too irregular to tell it from ";
}

void check_apart(const Call& call, std::size_t output) {
  const Operand& operand = call.operands[output];
  if (const Overlap found = self_overlap(call.arrays[output]); found != Overlap::none) {
    throw ValueError(concat(call.name, ": ", operand, overlap_verb(found),
                            "itself, so results would overwrite each other"));
  }
  for (std::size_t other = call.input_count; other < output; ++other) {
    const Overlap found = overlap(call.arrays[other], call.arrays[output]);
    if (found == Overlap::none) continue;
    throw ValueError(concat(call.name, ": ", operand, overlap_verb(found), call.operands[other]));
  }
}

}  // namespace

std::string to_string(Position position) {
  if (position.role == Role::mask) return "the mask";
  if (position.role == Role::initial) return "the initial value";
  if (position.role == Role::target) return "the target";
  if (position.role == Role::leaf) return "an array in the expression";
  return concat(position.role == Role::input ? "argument " : "output ", position.index);
}

std::string to_string(const Operand& operand) {
  if (!operand.step.empty()) return concat(operand.position, " (a lazy ", operand.step, ")");
  const std::string label = operand.label_of == nullptr ? "" : operand.label_of(operand.view);
  return concat(operand.position, label.empty() ? "" : concat(" (\"", label, "\")"));
}

Operand& Call::add(const ArrayRef& array, const Operand& operand) {
  grow(operand.position);
  Operand& added = *std::construct_at(&operands.back(), operand);
  std::construct_at(&arrays.back(), array);
  if (array.is_scalar && array.data == nullptr) arrays.back().data = added.value;
  return added;
}

void check_allocated(std::string_view name, const ArrayRef& array, const Operand& operand) {
  if (array.data != nullptr || operand.is_lazy || element_count(array.shape) == 0) return;
  throw ValueError(concat(name, ": ", operand, " has shape ", array.shape,
                          " but no memory; it was never allocated"));
}

void check_bool_mask(const Call& call, std::size_t i) {
  const Operand& mask = call.operands[i];
  if (mask.type.dtype == DType::bool_) return;
  throw TypeError(concat(call.name, ": ", mask, " is ", mask.type.dtype, ", not bool"));
}

void check_writable(const Call& call, std::size_t i) {
  if (call.operands[i].read_only) {
    throw ValueError(concat(call.name, ": ", call.operands[i], " is read-only"));
  }
  check_allocated(call, i);
  check_apart(call, i);
}

void throw_wrong_output_shape(const Call& call, std::size_t i, const Shape& shape) {
  throw ShapeError(concat(call.name, ": ", call.operands[i], " has shape ", call.arrays[i].shape,
                          ", but the result has shape ", shape));
}

void throw_no_broadcast(std::string_view name, const Operand& operand, const Shape& own,
                        const Shape& others) {
  throw ShapeError(
      concat(name, ": ", operand, " has shape ", own, ", which does not broadcast with ", others));
}

void throw_bad_index(std::string_view name, std::string_view holder, std::int64_t index,
                     bool is_unsigned, int axis, const IndexRange& range) {
  if (!is_unsigned && index == no_index) {
    throw IndexError(
        concat(name, ": ", holder,
               " holds ku::no_index, which argmin and argmax give where nothing is selected"));
  }
  const bool starts_at_0 = range.wraps() || range.extent == 0;
  throw IndexError(concat(
      name, ": ", holder, " holds the index ",
      is_unsigned ? concat(static_cast<std::uint64_t>(index)) : concat(index),
      ", which is out of bounds for axis ", axis,
      starts_at_0 ? concat(" of extent ", range.extent)
                  : concat(", whose indices run from ", range.first(), " to ", range.highest())));
}

IndexRange index_range(FirstIndexOf first_index_of, const void* view, int axis,
                       std::int64_t extent) {
  return first_index_of == nullptr ? IndexRange::wrapping(extent)
                                   : IndexRange::from(first_index_of(view, axis), extent);
}

IndexRange index_range(const Call& call, std::size_t i, int axis) {
  const Operand& operand = call.operands[i];
  return index_range(operand.first_index_of, operand.view, axis, call.arrays[i].shape[axis]);
}

void append_axes(std::string_view name, Shape& shape, Strides& strides, int count) {
  if (shape.rank() + count > max_rank) {
    throw ShapeError(concat(name, ": the result would have ", shape.rank() + count,
                            " axes, and at most 8 are allowed"));
  }
  for (int axis = 0; axis < count; ++axis) {
    shape.push_back(1);
    strides.push_back(0);
  }
}

void check_may_copy(const Call& call, std::size_t i, std::string_view reason) {
  if (call.may_copy()) return;
  throw ValueError(
      concat(call.name, ": ", call.operands[i], reason, ", and no_copy forbids a copy"));
}

Shape broadcast_inputs(const Call& call) {
  Shape shape;
  for (std::size_t i = 0; i < call.input_count; ++i) {
    const Shape& own = call.arrays[i].shape;
    check_allocated(call, i);
    if (shape.rank() == 0) {
      shape = own;
    } else if (!broadcast_into(shape, own)) {
      throw_no_broadcast(call.name, call.operands[i], own, shape);
    }
  }
  check_shape(call.name, shape);
  return shape;
}

Shape check_outputs(const Call& call, Shape shape) {
  for (std::size_t i = call.input_count; i < call.size(); ++i) {
    if (!broadcast_into(shape, call.arrays[i].shape)) throw_wrong_output_shape(call, i, shape);
  }
  for (std::size_t i = call.input_count; i < call.size(); ++i) {
    if (call.arrays[i].shape != shape) throw_wrong_output_shape(call, i, shape);
    check_writable(call, i);
  }
  return shape;
}

Order result_order(const Call& call) {
  bool some_column_major = false;
  for (const ArrayRef& array : call.arrays.first(call.input_count)) {
    std::int64_t first = 0;
    std::int64_t last = 0;
    for (const std::int64_t stride : array.strides) {
      if (stride != 0) last = std::abs(stride);
      if (first == 0) first = last;
    }
    if (first > last) return Order::row_major;
    some_column_major = some_column_major || first < last;
  }
  return some_column_major ? Order::column_major : Order::row_major;
}

}  // namespace kufunc::detail
