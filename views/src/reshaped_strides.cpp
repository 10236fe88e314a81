#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/views/detail/reshaped_strides.hpp>

#include <algorithm>

namespace kufunc::detail {

Shape complete_shape(const Shape& shape, Shape wanted) {
  const Shape given = wanted;
  if (std::ranges::count(given, -1) > 1)
    throw ShapeError(concat("reshape: only one extent of ", given, " may be -1"));
  std::int64_t* const open = std::ranges::find(wanted, -1);
  if (open != wanted.end()) *open = 1;
  check_shape("reshape", wanted);
  const std::int64_t others = element_count(wanted);
  if (open != wanted.end() && others > 0) *open = element_count(shape) / others;
  if (element_count(wanted) != element_count(shape) || (open != wanted.end() && others == 0))
    throw ShapeError(concat("reshape: shape ", shape, " cannot become ", given));
  return wanted;
}

std::optional<Strides> reshaped_strides(const Shape& shape, const Strides& strides,
                                        const Shape& wanted, Order order) {
  Strides result = dense_strides(wanted, order);
  if (element_count(shape) == 0) return result;
  const auto nth_fastest = [&](int n, int rank) {
    return order == Order::column_major ? n : rank - 1 - n;
  };

  // The new axes, fastest first, use up runs of evenly spaced elements. `left` elements remain of
  // the current run, `stride` apart.
  std::int64_t left = 1;
  std::int64_t stride = 1;
  int taken = 0;
  for (int n = 0; n < wanted.rank(); ++n) {
    const int axis = nth_fastest(n, wanted.rank());
    while (left % wanted[axis] != 0) {
      const int old = nth_fastest(taken++, shape.rank());
      if (shape[old] == 1) continue;
      if (left == 1) stride = strides[old];
      if (strides[old] != stride * left) return std::nullopt;
      left *= shape[old];
    }
    result[axis] = stride;
    stride *= wanted[axis];
    left /= wanted[axis];
  }
  return result;
}

void throw_reshape_needs_copy(const Shape& shape, const Strides& strides, const Shape& wanted) {
  throw ValueError(concat("reshape: an array of shape ", shape, " and strides ", strides,
                          " cannot take the shape ", wanted,
                          " without a copy; reshape(exec, v, ...) and ravel(exec, v) make one"));
}

}  // namespace kufunc::detail
