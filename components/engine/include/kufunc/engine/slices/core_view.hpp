#pragma once

#include <kufunc/views/detail/unmanaged.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace kufunc {
namespace detail {

/// In a list of extents, one that is known only at run time.
inline constexpr int dynamic_extent = 0;

/// Kokkos's spelling of an array's type, in which only the last extents can be static.
template <class T, int... Extents>
struct ViewData : StaticData<T, Extents...> {};
template <class T, int First, int... Rest>
  requires((First == dynamic_extent) || ... || (Rest == dynamic_extent))
struct ViewData<T, First, Rest...> : ViewData<T*, Rest...> {};

}  // namespace detail

/// A View to which every core operand of that rank converts. `T` is const for an input.
template <class T, int Rank>
using CoreView = detail::SliceView<typename detail::WithAxes<T, Rank>::type, Kokkos::LayoutStride>;

/// In a gufunc's loop, marks an output that arrives holding its values.
template <class T>
struct inout {  // NOLINT(readability-identifier-naming): reads as a keyword
  using type = T;
};

}  // namespace kufunc
