#pragma once

#include <kufunc/core/require.hpp>
#include <kufunc/views/detail/as_operand.hpp>
#include <kufunc/views/strided_view.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace kufunc {
namespace detail {

template <class T, class V>
consteval bool check_scalars() {
  // clang-format off
  KUFUNC_REQUIRE(RankedView<V>, "as_scalars takes an array in memory whose type and rank are static.") {
    using Element = ElementOf<V>;
    constexpr bool are_made_of_scalars = std::is_class_v<Element> && sizeof(Element) % sizeof(T) == 0 && alignof(Element) % alignof(T) == 0;
    KUFUNC_REQUIRE(are_made_of_scalars, "as_scalars<T> needs elements that are structs of nothing but T.")
    return true;
  }
  // clang-format on
}

}  // namespace detail

/// Views packs, or other structs of nothing but `T`, as one more axis of `T`, which is the last.
template <class T, class Array>
KOKKOS_FUNCTION auto as_scalars(Array&& array) {
  using V = detail::OperandOf<Array>;
  if constexpr (detail::check_scalars<T, V>()) {
    const V& view = detail::as_lasting_operand(static_cast<Array&&>(array));
    constexpr int rank = detail::rank_of<V>;
    constexpr std::int64_t count = sizeof(detail::ElementOf<V>) / sizeof(T);
    using Scalar = std::conditional_t<std::is_const_v<typename V::value_type>, const T, T>;
    detail::AxisValues<rank + 1> extents(rank + 1, count);
    detail::AxisValues<rank + 1> strides(rank + 1, 1);
    if constexpr (rank > 0) {
      for (int axis = 0; axis < rank; ++axis) {
        extents[axis] = detail::as_signed(view.extent(axis));
        strides[axis] = detail::as_signed(view.stride(axis)) * count;
      }
    }
    return detail::make_strided_view<false>(view, reinterpret_cast<Scalar*>(view.data()), extents,
                                            strides);
  }
}

}  // namespace kufunc
