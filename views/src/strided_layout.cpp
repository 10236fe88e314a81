#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/views/detail/strided_layout.hpp>

#include <algorithm>
#include <numeric>

namespace kufunc::detail {
namespace {

void append_axis(StridedLayout& layout, std::int64_t extent, std::int64_t stride) {
  layout.shape.push_back(extent);
  layout.strides.push_back(stride);
}

Shape resolve_distinct_axes(std::string_view caller, const Shape& axes, int rank) {
  Shape resolved;
  for (const std::int64_t given : axes) {
    const int axis = resolve_axis(caller, given, rank);
    if (std::ranges::count(resolved, axis) > 0) {
      throw ValueError(concat(caller, ": axis ", axis, " is repeated in ", axes));
    }
    resolved.push_back(axis);
  }
  return resolved;
}

}  // namespace

StridedLayout reversed_axes(StridedLayout layout) {
  std::ranges::reverse(layout.shape);
  std::ranges::reverse(layout.strides);
  return layout;
}

StridedLayout permuted(const StridedLayout& layout, const Shape& axes) {
  const int rank = layout.shape.rank();
  if (axes.rank() != rank) {
    throw ValueError(concat("transpose: axes ", axes, " do not match shape ", layout.shape));
  }
  StridedLayout result{{}, {}, layout.offset};
  for (const std::int64_t axis : resolve_distinct_axes("transpose", axes, rank)) {
    append_axis(result, layout.shape[axis], layout.strides[axis]);
  }
  return result;
}

StridedLayout with_axis_moved(const StridedLayout& layout, std::int64_t source,
                              std::int64_t destination) {
  const int from = resolve_axis("moveaxis", source, layout.shape.rank());
  const int to = resolve_axis("moveaxis", destination, layout.shape.rank());
  Shape axes = layout.shape;
  std::int64_t* const first = axes.begin();
  std::iota(first, axes.end(), 0);
  if (from < to) std::rotate(first + from, first + from + 1, first + to + 1);
  if (from > to) std::rotate(first + to, first + from, first + from + 1);
  return permuted(layout, axes);
}

StridedLayout flipped(const StridedLayout& layout, std::int64_t axis) {
  return sliced(layout, resolve_axis("flip", axis, layout.shape.rank()), {}, {}, -1);
}

StridedLayout sliced(StridedLayout layout, std::int64_t axis, Bound start, Bound stop,
                     std::int64_t step, const Shape& firsts) {
  const int at = resolve_axis("slice", axis, layout.shape.rank());
  if (step == 0) throw ValueError("slice: the step is 0");

  // Python's rules: bounds are clamped to the positions at which a slice can start or end.
  const std::int64_t extent = layout.shape[at];
  const std::int64_t low = step > 0 ? 0 : -1;
  const std::int64_t high = low + extent;
  const auto position = [&](Bound bound, std::int64_t otherwise) {
    if (!bound) return otherwise;
    if (firsts.rank() > 0)
      return std::clamp(*bound, firsts[at] + low, firsts[at] + high) - firsts[at];
    return std::clamp(*bound < 0 ? *bound + extent : *bound, low, high);
  };
  const std::int64_t first = position(start, step > 0 ? low : high);
  const std::int64_t distance = position(stop, step > 0 ? high : low) - first;
  const std::int64_t direction = step > 0 ? 1 : -1;
  const std::int64_t count = distance * direction > 0 ? (distance - direction) / step + 1 : 0;

  layout.shape[at] = count;
  if (element_count(layout.shape) > 0) layout.offset += first * layout.strides[at];
  if (count > 1) layout.strides[at] *= step;
  return layout;
}

StridedLayout selected(const StridedLayout& layout, std::int64_t axis, std::int64_t index,
                       const Shape& firsts) {
  const int at = resolve_axis("select", axis, layout.shape.rank());
  const std::int64_t extent = layout.shape[at];
  if (firsts.rank() > 0) {
    if (index < firsts[at] || index >= firsts[at] + extent) {
      throw IndexError(concat("select: index ", index, " is out of bounds for axis ", at,
                              ", whose indices run from ", firsts[at], " to ",
                              firsts[at] + extent - 1));
    }
  } else if (index < -extent || index >= extent) {
    throw IndexError(concat("select: index ", index, " is out of bounds for axis ", at,
                            " of shape ", layout.shape));
  }
  StridedLayout result{{}, {}, sliced(layout, at, index, {}, 1, firsts).offset};
  for (int kept = 0; kept < layout.shape.rank(); ++kept) {
    if (kept != at) append_axis(result, layout.shape[kept], layout.strides[kept]);
  }
  return result;
}

StridedLayout expanded(const StridedLayout& layout, const Shape& axes) {
  const int rank = layout.shape.rank() + axes.rank();
  const Shape added = resolve_distinct_axes("expand_dims", axes, rank);
  StridedLayout result{{}, {}, layout.offset};
  for (int axis = 0, old = 0; axis < rank; ++axis) {
    if (std::ranges::count(added, axis) > 0) {
      append_axis(result, 1, 0);
    } else {
      append_axis(result, layout.shape[old], layout.strides[old]);
      ++old;
    }
  }
  return result;
}

StridedLayout broadcast_layout(const StridedLayout& layout, const Shape& shape) {
  check_shape("broadcast_to", shape);
  Shape common = shape;
  if (!broadcast_into(common, layout.shape) || common != shape) {
    throw ShapeError(concat("broadcast_to: shape ", layout.shape, " does not stretch to ", shape));
  }
  StridedLayout result{shape, Strides::filled(shape.rank(), 0), layout.offset};
  const int added = shape.rank() - layout.shape.rank();
  for (int axis = 0; axis < layout.shape.rank(); ++axis) {
    if (layout.shape[axis] != 1) result.strides[added + axis] = layout.strides[axis];
  }
  return result;
}

}  // namespace kufunc::detail
