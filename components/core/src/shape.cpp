#include <kufunc/core/errors.hpp>
#include <kufunc/core/shape.hpp>
#include <kufunc/core/text.hpp>

namespace kufunc {

std::string to_string(const Shape& shape) {
  return detail::concat("(", detail::comma_separated(shape), ")");
}

Strides dense_strides(const Shape& shape, Order order) {
  Strides strides = shape;
  std::int64_t stride = element_count(shape) == 0 ? 0 : 1;
  for (int i = 0; i < shape.rank(); ++i) {
    const int axis = order == Order::column_major ? i : shape.rank() - 1 - i;
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

namespace detail {

void throw_rank_too_high() { throw ShapeError(concat("an array has at most ", max_rank, " axes")); }

void throw_beyond_int64(std::uint64_t value) {
  throw OverflowError(
      concat("an axis, an index or a size is ", value, ", which does not fit int64"));
}

void check_shape(std::string_view caller, const Shape& shape) {
  // A double is exact up to the limit, and cannot overflow beyond it.
  double count = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0) throw ShapeError(concat(caller, ": shape ", shape, " has a negative extent"));
    count *= static_cast<double>(extent);
  }
  if (count > static_cast<double>(max_elements)) {
    throw ShapeError(concat(caller, ": shape ", shape, " has more than 2^48 elements"));
  }
}

void throw_no_such_axis(std::string_view caller, std::int64_t axis, int rank) {
  throw ValueError(concat(caller, ": axis ", axis, " is out of bounds for rank ", rank));
}

int resolve_axis(std::string_view caller, std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) throw_no_such_axis(caller, axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

bool is_dense_in(const Shape& shape, const Strides& strides, Order order) {
  if (element_count(shape) == 0) return true;
  const Strides dense = dense_strides(shape, order);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != dense[axis]) return false;
  }
  return true;
}

bool broadcast_into(Shape& shape, const Shape& other) {
  if (shape == other) return true;
  const bool other_is_longer = other.rank() > shape.rank();
  const Shape& shorter = other_is_longer ? shape : other;
  Shape result = other_is_longer ? other : shape;
  const int added = result.rank() - shorter.rank();
  for (int axis = 0; axis < shorter.rank(); ++axis) {
    std::int64_t& extent = result[added + axis];
    if (extent == 1) extent = shorter[axis];
    if (shorter[axis] != 1 && shorter[axis] != extent) return false;
  }
  shape = result;
  return true;
}

Shape broadcast_all(std::span<const Shape> shapes) {
  Shape result;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (!broadcast_into(result, shapes[i])) {
      throw ShapeError(concat("broadcast_shapes: argument ", i, " has shape ", shapes[i],
                              ", which does not broadcast with ", result));
    }
  }
  check_shape("broadcast_shapes", result);
  return result;
}

}  // namespace detail
}  // namespace kufunc
