#pragma once

#include <kufunc/algorithms/detail/algorithm_call.hpp>
#include <kufunc/algorithms/detail/key_coding.hpp>
#include <kufunc/math/detail/order.hpp>

#include <cstdint>
#include <type_traits>

// The order of sorting and searching: NaN comes last, and the two zeros are equal.
namespace kufunc::detail {

template <class... X>
consteval bool check_ordered() {
  KUFUNC_REQUIRE(((Builtin<ValueOf<X>> && !Complex<ValueOf<X>>) && ...),
                 "only bools, integers and reals can be sorted, searched or binned.")
  return true;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool sorts_before(T a, T b) {
  const Widened<T> first = a;
  const Widened<T> second = b;
  // A search would mispredict the branch of a short circuit at every step.
  return int{is_less_or_equal(second, first)} + int{is_nan(first)} == 0;
}

/// The number of positions from 0 on at which `holds`, which is true up to some point and then
/// false. All threads of a warp take the same number of steps.
template <class Predicate>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t count_leading(std::int64_t length,
                                                       const Predicate& holds) {
  if (length == 0) return 0;
  std::int64_t first = 0;
  for (; length > 1; length -= length / 2)
    first += std::int64_t{holds(first + length / 2 - 1)} * (length / 2);
  return first + (holds(first) ? 1 : 0);
}

/// Narrow types are sorted as wider ones, so that few kernels are needed.
template <class T>
using SortedAs =
    std::conditional_t<(sizeof(T) >= 4), T, std::conditional_t<MayBeNan<T>, float, std::int32_t>>;

template <class T>
using SortKey = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;

template <class T, class Key = SortKey<T>>
KOKKOS_FORCEINLINE_FUNCTION constexpr KeyCoding<Key> coding_of(bool descends = false) {
  const Key sign = std::is_unsigned_v<SortedAs<T>> ? 0 : top_bit<Key>;
  return {MayBeNan<T> ? ~top_bit<Key> : 0, descends ? ~sign : sign};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION SortKey<T> key_of_value(T value) {
  return coding_of<T>().key_of(Kokkos::bit_cast<SortKey<T>>(convert<SortedAs<T>>(value)));
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION SortedAs<T> value_of_key(SortKey<T> key) {
  return Kokkos::bit_cast<SortedAs<T>>(coding_of<T>().bits_of(key));
}

}  // namespace kufunc::detail
