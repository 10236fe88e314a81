#include <kufunc/core/array_ref.hpp>
#include <kufunc/core/collapse_axes.hpp>

#include <cstdlib>
#include <span>

namespace kufunc::detail {

Shape axes_by_stride(const Strides& strides) {
  // The last axis is listed first, so that ties fall in row-major order.
  Shape axes;
  for (int axis = strides.rank() - 1; axis >= 0; --axis) axes.push_back(axis);
  sort_axes(std::span(axes.begin(), axes.end()),
            [&](std::int64_t axis) { return std::abs(strides[axis]); });
  return axes;
}

ArrayRef without_broadcast(ArrayRef array) {
  for (int axis = 0; axis < array.shape.rank(); ++axis) {
    if (array.strides[axis] == 0) array.shape[axis] = 1;
  }
  return array;
}

bool is_dense(const ArrayRef& array) {
  std::int64_t expected = array.element_size;
  for (const std::int64_t axis : axes_by_stride(array.strides)) {
    if (array.strides[axis] == 0) continue;
    if (std::abs(array.strides[axis]) != expected) return false;
    expected *= array.shape[axis];
  }
  return true;
}

ArrayRef dense_like(const ArrayRef& model, std::int64_t element_size, std::byte* storage) {
  ArrayRef array{storage, element_size, model.shape, model.strides};
  std::int64_t stride = element_size;
  for (const std::int64_t axis : axes_by_stride(model.strides)) {
    if (model.strides[axis] == 0) continue;
    array.strides[axis] = model.strides[axis] < 0 ? -stride : stride;
    stride *= model.shape[axis];
  }
  array.data -= array.lowest_offset();
  return array;
}

}  // namespace kufunc::detail
