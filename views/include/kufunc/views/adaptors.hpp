#pragma once

#include <kufunc/views/detail/indexing.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

// NumPy's functions that give another view of the same elements. None copies. A view gives a
// StridedView, or an AnyView where the type or rank is known only at run time, and a lazy operand
// gives a lazy operand. Negative axes and indices count from the end.
namespace kufunc {

/// Reverses the order of the axes.
KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X>
KOKKOS_FUNCTION auto transpose(X&& x) {
  return detail::rearrange<detail::AxisOrder::changed>(static_cast<X&&>(x),
                                                       detail::reversed_axes(detail::domain_of(x)));
}

/// Axis i of the result is axis `axes[i]` of `x`.
template <detail::Adaptable X>
auto transpose(X&& x, const Shape& axes) {
  const detail::AxisValues<detail::any_rank> listed(axes);
  return detail::rearrange<detail::AxisOrder::changed>(
      static_cast<X&&>(x), detail::permuted(detail::domain_of(x), listed));
}

KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X, std::convertible_to<std::int64_t>... Axes>
  requires(sizeof...(Axes) > 0)
KOKKOS_FUNCTION auto transpose(X&& x, Axes... axes) {
  return detail::rearrange<detail::AxisOrder::changed>(
      static_cast<X&&>(x), detail::permuted(detail::domain_of(x), detail::axis_values(axes...)));
}

/// Moves one axis, and keeps the order of the others.
KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X>
KOKKOS_FUNCTION auto moveaxis(X&& x, detail::Int64Argument source,
                              detail::Int64Argument destination) {
  return detail::rearrange<detail::AxisOrder::changed>(
      static_cast<X&&>(x),
      detail::with_axis_moved(detail::domain_of(x), source.get(), destination.get()));
}

/// Reverses the elements along an axis.
KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X>
KOKKOS_FUNCTION auto flip(X&& x, detail::Int64Argument axis) {
  return detail::rearrange(static_cast<X&&>(x),
                           detail::sliced("flip", detail::domain_of(x), axis.get(), {}, {}, -1));
}

/// Python's `start:stop:step` along an axis. `std::nullopt` or `{}` leaves a bound open.
KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X>
KOKKOS_FUNCTION auto slice(X&& x, detail::Int64Argument axis, detail::Bound start,
                           detail::Bound stop, detail::Int64Argument step = 1) {
  return detail::rearrange(
      static_cast<X&&>(x),
      detail::sliced("slice", detail::domain_of(x), axis.get(), start, stop, step.get()));
}

/// Fixes the index along an axis, which disappears.
KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X>
KOKKOS_FUNCTION auto select(X&& x, detail::Int64Argument axis, detail::Int64Argument index) {
  return detail::rearrange(static_cast<X&&>(x),
                           detail::selected(detail::domain_of(x), axis.get(), index.get()));
}

/// Adds axes of extent 1, at the given positions of the result.
KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X, std::convertible_to<std::int64_t>... Axes>
KOKKOS_FUNCTION auto expand_dims(X&& x, Axes... axes) {
  return detail::rearrange(static_cast<X&&>(x),
                           detail::expanded(detail::domain_of(x), detail::axis_values(axes...)));
}

/// Drops the given axes, which must have extent 1.
KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X, std::convertible_to<std::int64_t>... Axes>
  requires(sizeof...(Axes) > 0)
KOKKOS_FUNCTION auto squeeze(X&& x, Axes... axes) {
  return detail::rearrange(static_cast<X&&>(x),
                           detail::squeezed(detail::domain_of(x), detail::axis_values(axes...)));
}

/// Drops every axis of extent 1, so the rank is known only at run time.
template <detail::Adaptable X>
auto squeeze(X&& x) {
  const auto domain = detail::domain_of(x);
  Shape axes;
  for (int axis = 0; axis < domain.rank(); ++axis) {
    if (domain.extents[axis] == 1) axes.push_back(axis);
  }
  return detail::rearrange(static_cast<X&&>(x),
                           detail::squeezed(domain, detail::AxisValues<detail::any_rank>(axes)));
}

/// The elements whose indices along two axes are equal. Those axes give way to a last one.
KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X>
KOKKOS_FUNCTION auto diagonal(X&& x, detail::Int64Argument axis1 = -2,
                              detail::Int64Argument axis2 = -1) {
  return detail::rearrange<detail::AxisOrder::changed>(
      static_cast<X&&>(x), detail::diagonal_of(detail::domain_of(x), axis1.get(), axis2.get()));
}

/// Every run of `length` neighbours along an axis, as a last axis.
KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X>
KOKKOS_FUNCTION auto sliding_window(X&& x, detail::Int64Argument axis,
                                    detail::Int64Argument length) {
  return detail::rearrange(static_cast<X&&>(x),
                           detail::windows_of(detail::domain_of(x), axis.get(), length.get()));
}

/// The real parts of complex elements, or real elements themselves.
KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X>
KOKKOS_FUNCTION auto real(X&& x) {
  return detail::IndexingOf<X>::template part<0>(static_cast<X&&>(x));
}

KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X>
KOKKOS_FUNCTION auto imag(X&& x) {
  return detail::IndexingOf<X>::template part<1>(static_cast<X&&>(x));
}

/// Repeats elements, through zero strides, to fill a shape.
KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X, std::convertible_to<std::int64_t>... Extents>
KOKKOS_FUNCTION auto broadcast_to(X&& x, Extents... extents) {
  return detail::rearrange(static_cast<X&&>(x), detail::stretched(detail::domain_of(x),
                                                                  detail::axis_values(extents...)));
}

/// The same for a braced list, as in `broadcast_to(row, {4, 3})`.
template <detail::Adaptable X, std::size_t Rank>
auto broadcast_to(X&& x, const detail::Int64Argument (&extents)[Rank]) {
  return detail::rearrange(static_cast<X&&>(x), detail::stretched(detail::domain_of(x),
                                                                  detail::listed_extents(extents)));
}

/// The same for an array or a `std::array`, or for a Shape, whose rank is known only at run time.
template <detail::Adaptable X, detail::ExtentList Extents>
auto broadcast_to(X&& x, const Extents& extents) {
  return detail::rearrange(static_cast<X&&>(x), detail::stretched(detail::domain_of(x),
                                                                  detail::listed_extents(extents)));
}

/// The shape to which shapes, or the shapes of arrays, broadcast. Throws ShapeError if none.
template <class... Operands>
Shape broadcast_shapes(const Operands&... operands) {
  [[maybe_unused]] const auto as_shape = []<class Operand>(const Operand& operand) {
    if constexpr (detail::Adaptable<Operand> && !std::convertible_to<Operand, Shape>) {
      return detail::domain_of(operand).extents.shape();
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
