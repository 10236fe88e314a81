#pragma once

#include <kufunc/algorithms/detail/algorithm_call.hpp>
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

template <class T>
using SortKey = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;

template <class Key>
inline constexpr Key top_bit = ~(~Key{0} >> 1);

/// From a value to an unsigned key in the same order, and back. A real's two zeros get the keys on
/// either side of `top_bit`, and every NaN the largest.
template <class T>
struct KeyCoding {
  using Key = SortKey<T>;

  Key flip;  ///< all ones to reverse the order

  KOKKOS_FORCEINLINE_FUNCTION Key key_of(T value) const {
    if constexpr (MayBeNan<T>) {
      const auto bits = Kokkos::bit_cast<Key>(Widened<T>(value));
      return is_nan(value) ? ~Key{0} : bits ^ sign_mask(bits) ^ flip;
    } else {
      return static_cast<Key>(value) ^ (std::is_signed_v<T> ? top_bit<Key> : 0) ^ flip;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION T value_of(Key key) const {
    if constexpr (MayBeNan<T>) {
      const Key plain = key == ~Key{0} ? key : key ^ flip;
      return convert<T>(Kokkos::bit_cast<Widened<T>>(plain ^ sign_mask(~plain)));
    } else {
      return static_cast<T>(key ^ flip ^ (std::is_signed_v<T> ? top_bit<Key> : 0));
    }
  }

  /// All the bits of a negative real are flipped, and only the sign of another.
  KOKKOS_FORCEINLINE_FUNCTION static Key sign_mask(Key bits) {
    return (Key{0} - (bits >> (8 * sizeof(Key) - 1))) | top_bit<Key>;
  }
};

template <class T>
struct ToKey : PureFunctor, KeyCoding<T> {
  KOKKOS_FORCEINLINE_FUNCTION SortKey<T> operator()(T value) const { return this->key_of(value); }
};

template <class T>
struct FromKey : PureFunctor, KeyCoding<T> {
  KOKKOS_FORCEINLINE_FUNCTION T operator()(SortKey<T> key) const { return this->value_of(key); }
};

}  // namespace kufunc::detail
