#include <kufunc/core/array_ref.hpp>

#include <algorithm>
#include <cstdlib>

namespace kufunc::detail {

Shape axes_by_stride(const Strides& strides) {
  const auto length = [&](std::int64_t axis) { return std::abs(strides[static_cast<int>(axis)]); };
  // An insertion sort from the last axis, so that ties fall in row-major order.
  Shape axes;
  for (int axis = strides.rank() - 1; axis >= 0; --axis) {
    axes.push_back(axis);
    for (int i = axes.rank() - 1; i > 0 && length(axes[i]) < length(axes[i - 1]); --i) {
      std::swap(axes[i], axes[i - 1]);
    }
  }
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
  for (const std::int64_t sorted : axes_by_stride(array.strides)) {
    const auto axis = static_cast<int>(sorted);
    if (array.strides[axis] == 0) continue;
    if (std::abs(array.strides[axis]) != expected) return false;
    expected *= array.shape[axis];
  }
  return true;
}

ArrayRef dense_like(const ArrayRef& model, std::int64_t element_size, std::byte* storage) {
  ArrayRef array{storage, element_size, model.shape, model.strides};
  std::int64_t stride = element_size;
  for (const std::int64_t sorted : axes_by_stride(model.strides)) {
    const auto axis = static_cast<int>(sorted);
    if (model.strides[axis] == 0) continue;
    array.strides[axis] = model.strides[axis] < 0 ? -stride : stride;
    stride *= model.shape[axis];
  }
  array.data -= array.lowest_offset();
  return array;
}

}  // namespace kufunc::detail
