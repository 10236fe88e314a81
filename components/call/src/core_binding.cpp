#include <kufunc/call/core_binding.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

#include <algorithm>

namespace kufunc::detail {
namespace {

Dropped find_dropped(const Call& call, const Cores& cores) {
  std::array<int, max_cores> ranks{};
  for (std::size_t i = 0; i < call.size(); ++i) ranks[i] = call.arrays[i].shape.rank();
  return {cores, {ranks.data(), call.size()}};
}

bool lists(const Shape& axes, std::int64_t axis) {
  return std::ranges::find(axes, axis) != axes.end();
}

/// Formats as "n" or "n-1".
std::string spell(const Cores& cores, CoreAxis axis) {
  const std::string_view name = cores.dimensions[axis.dimension].name;
  return axis.offset == 0 ? std::string(name)
                          : concat(name, axis.offset > 0 ? "+" : "", axis.offset);
}

/// Throws ValueError unless `axis` or `axes` lists as many axes as the signature needs.
void check_axis_counts(const Call& call, const Cores& cores) {
  const std::string_view name = call.name;
  if (const Shape* const axis = call.options.axis; axis != nullptr && axis->rank() != 1)
    throw ValueError(concat(name, ": axis must name one axis, not ", *axis));

  const std::size_t given = call.options.axes.size();
  if (!call.has(Option::axes) || given == cores.operand_count()) return;
  if (given == cores.input_count && cores.outputs_are_scalars()) return;
  throw ValueError(concat(name, ": axes has ", counted(given, "list"), ", but ", cores.text,
                          " has ", counted(cores.operand_count(), "operand")));
}

}  // namespace

CoreBinding::CoreBinding(const Call& call, const Cores& cores, const SizeRule& sizes)
    : call_(call), cores_(cores), dropped_(find_dropped(call, cores)) {
  check_axis_counts(call, cores);
  for (std::size_t d = 0; d < cores.dimension_count; ++d) {
    const std::int64_t static_extent = cores.dimensions[d].static_extent;
    extents_[d] = static_extent > 0 ? static_extent : CoreSizes::unknown;
    if (dropped_.has(d)) extents_[d] = 1;
  }

  const auto take = [&](std::size_t i) {
    check_allocated(call, i);
    locate_core_axes(i, call.arrays[i].shape.rank());
    bind(i);
    broadcast(i);
  };
  for (std::size_t i = 0; i < cores.input_count; ++i) take(i);
  if (sizes) {
    CoreSizes named(call.name, cores, extents_);
    sizes(named);
  }
  for (std::size_t i = cores.input_count; i < call.size(); ++i) take(i);

  for (std::size_t i = cores.input_count; i < cores.count; ++i) check_extents(i);
  for (std::size_t i = cores.input_count; i < cores.operand_count(); ++i) {
    const int rank = loop_.rank() + inner_rank(i);
    if (rank > max_rank) {
      throw ShapeError(concat(call.name, ": ", subject(i), " would have more than 8 axes"));
    }
    inner_axes_[i] = {};
    locate_core_axes(i, rank);
    const Shape shape = output_shape(i);
    check_shape(call.name, shape);
    if (i >= call.size()) continue;
    if (call.arrays[i].shape != shape) throw_wrong_output_shape(call, i, shape);
    check_writable(call, i);
  }
}

std::string CoreBinding::subject(std::size_t i) const {
  if (i < call_.size()) return to_string(call_.operands[i]);
  if (i < cores_.operand_count()) return concat("output ", i - cores_.input_count);
  return concat("scratch array ", i - cores_.operand_count());
}

int CoreBinding::inner_rank(std::size_t i) const {
  const bool is_kept = call_.has(Option::keepdims) && i >= cores_.input_count;
  return dropped_.rank_of(cores_.of[is_kept ? 0 : i]);
}

void CoreBinding::locate_core_axes(std::size_t i, int rank) {
  const int count = inner_rank(i);
  if (rank < count) {
    throw ShapeError(concat(call_.name, ": ", subject(i), " has shape ", call_.arrays[i].shape,
                            ", but ", cores_.text, " needs at least ", count,
                            count == 1 ? " axis" : " axes", " there"));
  }
  Shape& axes = inner_axes_[i];
  const Shape* chosen = count > 0 ? call_.options.axis : nullptr;
  if (i < call_.options.axes.size()) chosen = &call_.options.axes[i];
  if (chosen == nullptr) {
    for (int axis = rank - count; axis < rank; ++axis) axes.push_back(axis);
    return;
  }

  const auto refuse = [&](const auto&... reason) {
    throw ValueError(concat(call_.name, ": the core axes of ", subject(i), " cannot be ", *chosen,
                            ": ", reason...));
  };
  if (chosen->rank() != count) refuse("it has ", count);
  for (const std::int64_t given : *chosen) {
    if (given < -rank || given >= rank) refuse("its rank is ", rank);
    const std::int64_t axis = given < 0 ? given + rank : given;
    if (lists(axes, axis)) refuse("axis ", axis, " is repeated");
    axes.push_back(axis);
  }
}

Shape CoreBinding::core_axes(std::size_t i) const {
  Shape axes;
  int next = 0;
  for (const CoreAxis axis : cores_.of[i]) {
    axes.push_back(dropped_.has(axis.dimension) ? absent : inner_axes_[i][next++]);
  }
  return axes;
}

void CoreBinding::bind(std::size_t i) {
  const Shape axes = core_axes(i);
  for (int k = 0; k < axes.rank(); ++k) {
    if (axes[k] == absent) continue;
    const CoreAxis core = cores_.of[i].begin()[k];
    const Shape& shape = call_.arrays[i].shape;
    const std::int64_t extent = shape[static_cast<int>(axes[k])];
    std::int64_t& bound = extents_[core.dimension];
    if (bound == CoreSizes::unknown && extent >= core.offset) bound = extent - core.offset;
    if (bound != CoreSizes::unknown && bound + core.offset == extent) continue;

    const bool is_static = cores_.dimensions[core.dimension].static_extent > 0;
    const std::string which = is_static ? concat("extent along axis ", axes[k])
                                        : concat("dimension ", spell(cores_, core));
    const std::string wanted = bound == CoreSizes::unknown ? concat("at least ", core.offset)
                                                           : concat(bound + core.offset);
    throw ShapeError(concat(call_.name, ": ", subject(i), " has shape ", shape, ", so its ", which,
                            " is ", extent, ", but in ", cores_.text, " it must be ", wanted));
  }
}

ArrayRef CoreBinding::outer_part(std::size_t i, const ArrayRef& array) const {
  ArrayRef outer{array.data, array.element_size, {}, {}, array.is_scalar};
  for (int axis = 0; axis < array.shape.rank(); ++axis) {
    if (lists(inner_axes_[i], axis)) continue;
    outer.shape.push_back(array.shape[axis]);
    outer.strides.push_back(array.strides[axis]);
  }
  return outer;
}

void CoreBinding::broadcast(std::size_t i) {
  const Shape outer = outer_part(i, call_.arrays[i]).shape;
  if (broadcast_into(loop_, outer)) return;
  throw ShapeError(concat(call_.name, ": ", subject(i), " has shape ", call_.arrays[i].shape,
                          ", whose outer axes ", outer, " do not broadcast with ", loop_));
}

void CoreBinding::check_extents(std::size_t i) const {
  for (const CoreAxis axis : cores_.of[i]) {
    const std::int64_t extent = extents_[axis.dimension];
    if (extent != CoreSizes::unknown && extent + axis.offset >= 0) continue;
    const std::string start =
        concat(call_.name, ": dimension ", spell(cores_, axis), " of ", subject(i));
    if (extent != CoreSizes::unknown)
      throw ShapeError(concat(start, " would be ", extent + axis.offset));
    throw ShapeError(concat(start, " is in no input, so it needs ",
                            i < cores_.operand_count() ? "ku::out or " : "", "with_sizes"));
  }
  check_shape(call_.name, core_shape(i));
}

Shape CoreBinding::core_shape(std::size_t i) const {
  Shape shape;
  for (const CoreAxis axis : cores_.of[i]) shape.push_back(extents_[axis.dimension] + axis.offset);
  return shape;
}

Shape CoreBinding::output_shape(std::size_t i) const {
  Shape shape;
  int next = 0;
  for (int axis = 0; axis < loop_.rank() + inner_rank(i); ++axis) {
    shape.push_back(lists(inner_axes_[i], axis) ? 1 : loop_[next++]);
  }
  const Shape axes = core_axes(i);
  const Shape extents = core_shape(i);
  for (int k = 0; k < axes.rank(); ++k) {
    if (axes[k] != absent) shape[static_cast<int>(axes[k])] = extents[k];
  }
  return shape;
}

}  // namespace kufunc::detail
