#pragma once

#include <kufunc/core/shape.hpp>

#include <cstdint>
#include <optional>

// The index arithmetic of the adaptors, compiled once for every kind of view.
namespace kufunc::detail {

/// Where a view's elements lie, counted in elements from some origin.
struct StridedLayout {
  Shape shape;
  Strides strides;
  std::int64_t offset = 0;
};

using Bound = std::optional<std::int64_t>;

StridedLayout reversed_axes(StridedLayout layout);
StridedLayout permuted(const StridedLayout& layout, const Shape& axes);
StridedLayout with_axis_moved(const StridedLayout& layout, std::int64_t source,
                              std::int64_t destination);
StridedLayout flipped(const StridedLayout& layout, std::int64_t axis);

// With `firsts`, the indices along each axis start there, and none counts from the end.
StridedLayout sliced(StridedLayout layout, std::int64_t axis, Bound start, Bound stop,
                     std::int64_t step, const Shape& firsts = {});
StridedLayout selected(const StridedLayout& layout, std::int64_t axis, std::int64_t index,
                       const Shape& firsts = {});

StridedLayout expanded(const StridedLayout& layout, const Shape& axes);
StridedLayout broadcast_layout(const StridedLayout& layout, const Shape& shape);

}  // namespace kufunc::detail
