#pragma once

#include <kufunc/core/shape.hpp>

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// The most inputs, outputs and masks in one call, as in NumPy.
inline constexpr std::size_t max_operands = 64;

/// An array with its type erased and no ownership: what compiled code works on.
struct ArrayRef {
  std::byte* data = nullptr;  ///< element (0, ..., 0)
  std::int64_t element_size = 0;
  Shape shape;
  Strides strides;          ///< in bytes, and 0 wherever the extent is 1
  bool is_scalar = false;   ///< one value in host memory, which a kernel takes as an argument
  bool is_address = false;  ///< an input whose elements are their own addresses; see `Address`

  /// The stride along `axis` of a shape of `rank` axes to which this array is broadcast.
  std::int64_t broadcast_stride(int axis, int rank) const {
    const int own_axis = axis - (rank - shape.rank());
    return own_axis < 0 ? 0 : strides[own_axis];
  }

  /// The distance from `data` to the lowest byte; never positive. The array must not be empty.
  std::int64_t lowest_offset() const {
    std::int64_t offset = 0;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (strides[axis] < 0) offset += strides[axis] * (shape[axis] - 1);
    }
    return offset;
  }

  /// The number of bytes from the lowest to the highest. The array must not be empty.
  std::int64_t span() const {
    std::int64_t bytes = element_size;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      bytes += (strides[axis] < 0 ? -strides[axis] : strides[axis]) * (shape[axis] - 1);
    }
    return bytes;
  }
};

/// An ArrayRef does not say whether it may be written to; its role in a call does.
inline std::byte* as_bytes(const void* data) {
  return static_cast<std::byte*>(const_cast<void*>(data));
}

/// Completes an ArrayRef whose strides still count elements.
inline void count_strides_in_bytes(ArrayRef& array) {
  const bool empty = element_count(array.shape) == 0;
  for (int axis = 0; axis < array.shape.rank(); ++axis) {
    array.strides[axis] *= array.shape[axis] == 1 || empty ? 0 : array.element_size;
  }
}

/// Describes an array whose strides count elements.
inline ArrayRef make_array_ref(const void* data, std::int64_t element_size, const Shape& shape,
                               const Strides& strides) {
  ArrayRef array{as_bytes(data), element_size, shape, strides};
  count_strides_in_bytes(array);
  return array;
}

/// The axes, from the shortest stride to the longest, whatever their signs.
Shape axes_by_stride(const Strides& strides);

/// `array` with each broadcast axis reduced to one element.
ArrayRef without_broadcast(ArrayRef array);

/// The size of a dense copy that leaves out what is broadcast.
inline std::int64_t stored_bytes(const ArrayRef& array) {
  return element_count(without_broadcast(array).shape) * array.element_size;
}

/// Whether the elements of a non-empty array fill its span, in any order of axes.
bool is_dense(const ArrayRef& array);

/// A dense array whose lowest byte is `storage`, with the shape, axis order, directions and
/// broadcast axes of `model`.
ArrayRef dense_like(const ArrayRef& model, std::int64_t element_size, std::byte* storage);

}  // namespace kufunc::detail
