#pragma once

#include <kufunc/views/shape.hpp>

#include <cstdint>
#include <optional>

// The index arithmetic of the adaptors, compiled once for every kind of view.
namespace kufunc::detail {

/// Where a view's elements lie, counted in elements from some origin.
struct Layout {
  Shape shape;
  Strides strides;
  std::int64_t offset = 0;
};

using Bound = std::optional<std::int64_t>;

Layout reversed_axes(Layout layout);
Layout permuted(const Layout& layout, const Shape& axes);
Layout with_axis_moved(const Layout& layout, std::int64_t source, std::int64_t destination);
Layout flipped(const Layout& layout, std::int64_t axis);

// With `firsts`, the indices along each axis start there, and none counts from the end.
Layout sliced(Layout layout, std::int64_t axis, Bound start, Bound stop, std::int64_t step,
              const Shape& firsts = {});
Layout selected(const Layout& layout, std::int64_t axis, std::int64_t index,
                const Shape& firsts = {});

Layout expanded(const Layout& layout, const Shape& axes);
Layout stretched(const Layout& layout, const Shape& shape);

}  // namespace kufunc::detail
