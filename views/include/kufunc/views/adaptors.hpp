#pragma once

#include <kufunc/views/any_view.hpp>
#include <kufunc/views/detail/strided_layout.hpp>
#include <kufunc/views/strided_view.hpp>

#include <concepts>
#include <cstdint>
#include <optional>

// NumPy's functions that give another view of the same elements. None copies. Each gives a
// StridedView, or an AnyView where the rank is known only at run time. Negative axes and indices
// count from the end.
namespace kufunc {
namespace detail {

inline Bound bound_of(std::optional<Int64Argument> given) {
  return given ? Bound(given->get()) : std::nullopt;
}

/// Where the indices along each axis of an OffsetView start. Any other view has none.
template <ArrayView V>
Shape first_indices_of([[maybe_unused]] const V& view) {
  Shape firsts;
  if constexpr (Kokkos::Experimental::is_offset_view_v<V>) {
    for (int axis = 0; axis < rank_of<V>; ++axis) firsts.push_back(view.begin(axis));
  }
  return firsts;
}

template <ArrayView V>
StridedLayout layout_of(const V& view) {
  return {shape_of(view), strides_of(view)};
}

template <class MemorySpace>
AnyView<MemorySpace> rearrange_any(const AnyView<MemorySpace>& view, const StridedLayout& layout) {
  std::byte* const data =
      static_cast<std::byte*>(view.data()) + layout.offset * size_of(view.dtype());
  const auto describe = [&](auto* first) {
    return AnyView<MemorySpace>(first, view.dtype(), layout.shape, layout.strides);
  };
  auto result = view.read_only() ? describe(static_cast<const std::byte*>(data)) : describe(data);
  OwnerAccess::of(result) = owner_of(view);
  return result;
}

/// `view`'s memory under `layout`, which has `AddedAxes` more axes than the view.
template <int AddedAxes = 0, ArrayView V>
auto rearrange(const V& view, const StridedLayout& layout) {
  if constexpr (RankedView<V>) {
    static_assert(rank_of<V> + AddedAxes >= 0,
                  "kufunc: a rank-0 array has no axis to select from.");
    return make_strided_view<rank_of<V> + AddedAxes>(view, view.data() + layout.offset,
                                                     layout.shape, layout.strides);
  } else {
    return rearrange_any(AnyView(view), layout);
  }
}

template <std::size_t Rank, ArrayView V>
auto broadcast_view(const V& view, const Shape& shape) {
  const StridedLayout layout = broadcast_layout(layout_of(view), shape);
  if constexpr (TypedView<V>) {
    return make_strided_view<static_cast<int>(Rank)>(view, view.data(), shape, layout.strides);
  } else {
    return rearrange_any(view, layout);
  }
}

}  // namespace detail

/// Reverses the order of the axes.
template <detail::ArrayView V>
auto transpose(const V& view) {
  return detail::rearrange(view, detail::reversed_axes(detail::layout_of(view)));
}

/// Axis i of the result is axis `axes[i]` of `view`.
template <detail::ArrayView V>
auto transpose(const V& view, const Shape& axes) {
  return detail::rearrange(view, detail::permuted(detail::layout_of(view), axes));
}

template <detail::ArrayView V, std::convertible_to<std::int64_t>... Axes>
  requires(sizeof...(Axes) > 0)
auto transpose(const V& view, Axes... axes) {
  return transpose(view, Shape{axes...});
}

/// Moves one axis, and keeps the order of the others.
template <detail::ArrayView V>
auto moveaxis(const V& view, detail::Int64Argument source, detail::Int64Argument destination) {
  return detail::rearrange(
      view, detail::with_axis_moved(detail::layout_of(view), source.get(), destination.get()));
}

/// Reverses the elements along an axis.
template <detail::ArrayView V>
auto flip(const V& view, detail::Int64Argument axis) {
  return detail::rearrange(view, detail::flipped(detail::layout_of(view), axis.get()));
}

/// Python's `start:stop:step` along an axis. `std::nullopt` leaves a bound open.
template <detail::ArrayView V>
auto slice(const V& view, detail::Int64Argument axis, std::optional<detail::Int64Argument> start,
           std::optional<detail::Int64Argument> stop, detail::Int64Argument step = 1) {
  return detail::rearrange(
      view, detail::sliced(detail::layout_of(view), axis.get(), detail::bound_of(start),
                           detail::bound_of(stop), step.get(), detail::first_indices_of(view)));
}

/// Fixes the index along an axis, which disappears.
template <detail::ArrayView V>
auto select(const V& view, detail::Int64Argument axis, detail::Int64Argument index) {
  return detail::rearrange<-1>(view, detail::selected(detail::layout_of(view), axis.get(),
                                                      index.get(), detail::first_indices_of(view)));
}

/// Adds axes of extent 1, at the given positions of the result.
template <detail::ArrayView V, std::convertible_to<std::int64_t>... Axes>
auto expand_dims(const V& view, Axes... axes) {
  return detail::rearrange<static_cast<int>(sizeof...(Axes))>(
      view, detail::expanded(detail::layout_of(view), Shape{axes...}));
}

/// Repeats elements, through zero strides, to fill a shape.
template <detail::ArrayView V, std::convertible_to<std::int64_t>... Extents>
auto broadcast_to(const V& view, Extents... extents) {
  return detail::broadcast_view<sizeof...(Extents)>(view, Shape{extents...});
}

/// The same for a braced list, as in `broadcast_to(row, {4, 3})`.
template <detail::ArrayView V, std::size_t Rank>
auto broadcast_to(const V& view, const detail::Int64Argument (&extents)[Rank]) {
  Shape shape;
  for (const detail::Int64Argument extent : extents) shape.push_back(extent);
  return detail::broadcast_view<Rank>(view, shape);
}

/// The same for a named array.
template <detail::ArrayView V, detail::IntegerRange Extents>
  requires std::is_bounded_array_v<Extents>
auto broadcast_to(const V& view, const Extents& extents) {
  return detail::broadcast_view<std::extent_v<Extents>>(view, Shape(extents));
}

template <detail::ArrayView V, std::integral Integer, std::size_t Rank>
auto broadcast_to(const V& view, const std::array<Integer, Rank>& extents) {
  return detail::broadcast_view<Rank>(view, Shape(extents));
}

/// The same for a shape of run-time rank; the result is an AnyView.
template <detail::ArrayView V, std::same_as<Shape> RunTimeShape>
auto broadcast_to(const V& view, const RunTimeShape& shape) {
  return detail::rearrange_any(AnyView(view),
                               detail::broadcast_layout(detail::layout_of(view), shape));
}

/// The shape to which shapes, or the shapes of views, broadcast. Throws ShapeError if none.
template <class... Operands>
Shape broadcast_shapes(const Operands&... operands) {
  [[maybe_unused]] const auto as_shape = []<class Operand>(const Operand& operand) {
    if constexpr (detail::ArrayView<Operand>) {
      return detail::shape_of(operand);
    } else {
      return Shape(operand);
    }
  };
  return detail::broadcast_all(std::array<Shape, sizeof...(Operands)>{as_shape(operands)...});
}

inline Shape broadcast_shapes(const Shape& a, const Shape& b, const Shape& c = {}) {
  return detail::broadcast_all(std::array{a, b, c});
}

}  // namespace kufunc
