#pragma once

#include <kufunc/core/type_list.hpp>
#include <kufunc/views/detail/indexing.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace kufunc {
namespace detail {

/// What follows the array in a call of `reshape`. A result counts as column-major only if the
/// caller has named an order, since a column-major array is seldom still so when read by rows.
template <int Rank, AxisOrder order>
struct NewShape {
  Shape extents;
  Order reading = Order::row_major;
};

template <class Arg>
concept ExtentOrOrder = std::convertible_to<Arg, std::int64_t> || std::same_as<Arg, Order>;

template <class Arg>
void read_shape_argument(const Arg& arg, Shape& extents, Order& reading) {
  if constexpr (std::same_as<Arg, Order>) {
    reading = arg;
  } else if constexpr (ExtentOrOrder<Arg>) {
    extents.push_back(arg);
  } else {
    extents = listed_extents(arg).shape();
  }
}

template <class... Args>
auto new_shape(const Args&... args) {
  constexpr int orders = (int{std::same_as<Args, Order>} + ... + 0);
  constexpr int others = int{sizeof...(Args)} - orders;
  constexpr bool has_list = !(ExtentOrOrder<Args> && ...);
  static_assert(orders <= 1 && (!has_list || others == 1),
                "kufunc: reshape takes integers or one list of them, and then an Order.");
  using First = TypeList<Args..., void>::template At<0>;
  NewShape<has_list ? listed_rank<First> : others,
           orders == 0 ? AxisOrder::changed : AxisOrder::kept>
      wanted;
  (read_shape_argument(args, wanted.extents, wanted.reading), ...);
  return wanted;
}

template <class X, int Rank, AxisOrder order>
auto reshape_in_place(X&& x, const NewShape<Rank, order>& wanted) {
  const Shape shape = complete_shape(domain_of(x).extents.shape(), wanted.extents);
  return IndexingOf<X>::template reshape<order, Rank>(static_cast<X&&>(x), shape, wanted.reading);
}

}  // namespace detail

/// `reshape(x, extents...[, order])` gives the same elements in another shape, read and placed in
/// row-major order unless another is given. One extent may be -1. A view is never copied: this
/// throws ValueError if its strides do not allow the shape. A lazy operand always works.
template <detail::Adaptable X, class... Args>
auto reshape(X&& x, const Args&... args) {
  return detail::reshape_in_place(static_cast<X&&>(x), detail::new_shape(args...));
}

/// The same for a braced list.
template <detail::Adaptable X, std::size_t Rank, std::same_as<Order>... Reading>
auto reshape(X&& x, const detail::Int64Argument (&extents)[Rank], Reading... order) {
  return detail::reshape_in_place(static_cast<X&&>(x), detail::new_shape(extents, order...));
}

template <detail::Adaptable X>
auto ravel(X&& x, Order order = Order::row_major) {
  return kufunc::reshape(static_cast<X&&>(x), -1, order);
}

}  // namespace kufunc
