#pragma once

#include <kufunc/core/annotations.hpp>

#include <cstddef>
#include <utility>

// The little of std::tuple that kernels need, since they cannot use the real one.
namespace kufunc::detail {

template <std::size_t I, class T>
struct Member {
  T value;
};

template <class Indices, class... Ts>
struct IndexedTuple;

template <std::size_t... I, class... Ts>
struct IndexedTuple<std::index_sequence<I...>, Ts...> : Member<I, Ts>... {
  static constexpr std::size_t size = sizeof...(Ts);
};

/// An aggregate: initialise it as `Tuple<int, float>{{1}, {2.F}}`.
template <class... Ts>
using Tuple = IndexedTuple<std::index_sequence_for<Ts...>, Ts...>;

template <class... Ts>
KOKKOS_FORCEINLINE_FUNCTION constexpr Tuple<Ts...> tuple_of(const Ts&... values) {
  return {{values}...};
}

template <std::size_t I, class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr const T& get(const Member<I, T>& member) {
  return member.value;
}

template <std::size_t I, class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T& get(Member<I, T>& member) {
  return member.value;
}

}  // namespace kufunc::detail
