#pragma once

#include <kufunc/engine/detail/tuple.hpp>
#include <kufunc/registry/casting.hpp>
#include <kufunc/views/dtype.hpp>
#include <kufunc/views/shape.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

// Options follow a call's inputs, in any order. They hold their Views by value, and may be kept.
namespace kufunc {
namespace detail {

enum class Option : std::uint8_t {
  none,
  out,
  where,
  dtype,
  casting,
  no_copy,
  unchecked,
  axis,
  axes,
  keepdims,
  team_size,
};

template <class... Arrays>
struct OutOption {
  static constexpr Option option = Option::out;
  Tuple<Arrays...> arrays;
};

template <class Mask>
struct WhereOption {
  static constexpr Option option = Option::where;
  Mask mask;
};

template <class T>
struct StaticDTypeOption {
  static constexpr Option option = Option::dtype;
  using type = T;
};

struct DTypeOption {
  static constexpr Option option = Option::dtype;
  DType dtype;
};

/// `Count` is the number of axes, or `run_time_count`.
template <int Count>
struct AxisOption {
  static constexpr Option option = Option::axis;
  static constexpr int count = Count;
  Shape axes;
};
inline constexpr int run_time_count = -1;

template <Option kind>
struct FlagOption {
  static constexpr Option option = kind;
};

/// Which option an argument is, if any.
template <class T>
inline constexpr Option option_of = Option::none;

template <class T>
  requires std::same_as<decltype(T::option), const Option>
inline constexpr Option option_of<T> = T::option;

template <>
inline constexpr Option option_of<Casting> = Option::casting;

template <Casting rule>
inline constexpr Option option_of<std::integral_constant<Casting, rule>> = Option::casting;

}  // namespace detail

/// Where the results go, one array for each. The call then returns nothing.
template <class... Arrays>
detail::OutOption<std::remove_cvref_t<Arrays>...> out(Arrays&&... arrays) {
  return {{{std::forward<Arrays>(arrays)}...}};
}

/// Where the mask is false, nothing is evaluated or written. It broadcasts like an input.
template <class Mask>
detail::WhereOption<Mask> where(const Mask& mask) {
  return {mask};
}

/// Forces the loop whose first result has this type.
template <class T>
constexpr detail::StaticDTypeOption<std::remove_cv_t<T>> dtype() {
  return {};
}

/// The same at run time. A result that the call allocates is then an AnyView.
constexpr detail::DTypeOption dtype(DType forced) { return {forced}; }

/// The axes to work along. Negative ones count from the end.
template <detail::Integer... Axes>
constexpr detail::AxisOption<sizeof...(Axes)> axis(Axes... axes) {
  return {Shape{static_cast<std::int64_t>(axes)...}};
}
template <detail::IntegerRange Range>
constexpr detail::AxisOption<detail::run_time_count> axis(const Range& axes) {
  return {Shape(axes)};
}

/// Leave an axis of extent 1 in the result for each axis that the call consumes.
inline constexpr detail::FlagOption<detail::Option::keepdims> keepdims;

/// Throw ValueError rather than stage an operand or copy one that overlaps an output.
inline constexpr detail::FlagOption<detail::Option::no_copy> no_copy;

/// Skip the checks that read data, with their kernel and their fence.
inline constexpr detail::FlagOption<detail::Option::unchecked> unchecked;

}  // namespace kufunc
