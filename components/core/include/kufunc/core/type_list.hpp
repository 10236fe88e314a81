#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace kufunc::detail {

template <class... Ts>
struct TypeList {
  static constexpr std::size_t size = sizeof...(Ts);

  template <std::size_t I>
  using At = std::tuple_element_t<I, std::tuple<Ts...>>;

  // For use in decltype.
  template <class... Us>
  TypeList<Ts..., Us...> operator+(TypeList<Us...>) const {
    return {};
  }
};

// A class, because g++ 12 cannot expand a pack into an alias of a fold.
template <class... Lists>
struct Join {
  using type = decltype((TypeList<>{} + ... + Lists{}));
};

template <class... Lists>
using Joined = Join<Lists...>::type;

template <bool Keep, class T>
using ListIf = std::conditional_t<Keep, TypeList<T>, TypeList<>>;

template <class T, std::size_t Count>
struct Repeat : Join<TypeList<T>, typename Repeat<T, Count - 1>::type> {};
template <class T>
struct Repeat<T, 0> : Join<> {};

/// A list of `Count` times the same type.
template <class T, std::size_t Count>
using Repeated = Repeat<T, Count>::type;

}  // namespace kufunc::detail
