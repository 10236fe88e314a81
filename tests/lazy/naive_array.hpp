#pragma once

#include <kufunc/core/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace kufunc::test {

/// The reference for adaptors: an array in row-major order, which shares no code with them.
struct NaiveArray {
  Shape shape;
  std::vector<std::int64_t> values;

  std::int64_t at(const Shape& index) const {
    std::int64_t flat = 0;
    for (int axis = 0; axis < shape.rank(); ++axis) flat = flat * shape[axis] + index[axis];
    return values.at(static_cast<std::size_t>(flat));
  }

  static NaiveArray of(const Shape& shape, const std::function<std::int64_t(Shape)>& element) {
    NaiveArray array{shape, {}};
    for (std::int64_t flat = 0; flat < element_count(shape); ++flat)
      array.values.push_back(element(index_of(flat, shape, Order::row_major)));
    return array;
  }

  static Shape index_of(std::int64_t flat, const Shape& shape, Order order) {
    Shape index = shape;
    for (int i = 0; i < shape.rank(); ++i) {
      const int axis = order == Order::column_major ? i : shape.rank() - 1 - i;
      index[axis] = flat % shape[axis];
      flat /= shape[axis];
    }
    return index;
  }

  NaiveArray reshaped(const Shape& wanted, Order order) const {
    const Strides strides = dense_strides(wanted, order);
    return of(wanted, [&](const Shape& index) {
      std::int64_t flat = 0;
      for (int axis = 0; axis < wanted.rank(); ++axis) flat += index[axis] * strides[axis];
      return at(index_of(flat, shape, order));
    });
  }
};

inline Shape inserted(const Shape& shape, int axis, std::int64_t value) {
  std::vector<std::int64_t> values(shape.begin(), shape.end());
  values.insert(values.begin() + axis, value);
  return values;
}

inline Shape erased(const Shape& shape, int axis) {
  std::vector<std::int64_t> values(shape.begin(), shape.end());
  values.erase(values.begin() + axis);
  return values;
}

inline Shape replaced(Shape shape, int axis, std::int64_t value) {
  shape[axis] = value;
  return shape;
}

}  // namespace kufunc::test
