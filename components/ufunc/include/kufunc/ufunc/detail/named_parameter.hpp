#pragma once

#include <kufunc/types/detail/loop_types.hpp>
#include <kufunc/types/scalar.hpp>

#include <concepts>
#include <utility>

// Finds the type that a functor names for a parameter, even if its other parameters are templates.
// An argument in braces takes no part in deduction, so it fits only a parameter whose type is known
// without it.
namespace kufunc::detail {

/// Converts to `T` and to nothing else.
template <class T>
struct Exactly {
  template <std::same_as<T> To>
  operator To() const;
};

template <class Functor, class T, class... Before, class... After>
consteval bool names_type(TypeList<Before...> /*before*/, TypeList<After...> /*after*/) {
  return requires(const Functor& functor, Before&... before, const T& own, After&... after) {
    functor(before..., {Exactly<T>{}}, after...);
    functor(before..., own, after...);
  };
}

template <class Functor, class Before, class After, class Otherwise, class T, class... More>
consteval auto first_named(TypeList<T, More...> /*candidates*/) {
  if constexpr (names_type<Functor, T>(Before{}, After{})) {
    return std::type_identity<T>{};
  } else if constexpr (sizeof...(More) == 0) {
    return std::type_identity<Otherwise>{};
  } else {
    return first_named<Functor, Before, After, Otherwise>(TypeList<More...>{});
  }
}

/// The types to try for a scalar: those of its own kind first, and the widest first.
template <class Scalar>
consteval auto parameter_candidates() {
  using Integers = TypeList<long, long long, unsigned long, unsigned long long, int, unsigned,
                            short, unsigned short, signed char, unsigned char>;
  using Reals = TypeList<double, float>;
  using Complexes = TypeList<Kokkos::complex<double>, Kokkos::complex<float>>;
  if constexpr (Integer<ValueOf<Scalar>>) {
    return Joined<Integers, Reals, Complexes>{};
  } else if constexpr (std::floating_point<ValueOf<Scalar>>) {
    return Joined<Reals, Complexes, Integers>{};
  } else {
    return std::conditional_t<ComplexNumber<ValueOf<Scalar>>, Complexes, TypeList<>>{};
  }
}

/// The type in which an operand reaches parameter `I`. `Arguments` lists what the functor would get
/// if each weak scalar took the type that promotion gives it, which stands unless another is named.
template <class Functor, class Operand, std::size_t I, class... Arguments, std::size_t... J>
consteval auto parameter_type(TypeList<Arguments...> /*arguments*/,
                              std::index_sequence<J...> /*positions*/) {
  using Promoted = std::remove_const_t<typename TypeList<Arguments...>::template At<I>>;
  if constexpr (WeakScalar<Operand>) {
    return first_named<Functor, Joined<ListIf<(J < I), Arguments>...>,
                       Joined<ListIf<(J > I), Arguments>...>, Promoted>(
        Joined<TypeList<Promoted>, decltype(parameter_candidates<Operand>())>{});
  } else {
    return std::type_identity<Promoted>{};
  }
}

template <class Functor, class Operand, std::size_t I, class Arguments>
using ParameterType = decltype(parameter_type<Functor, Operand, I>(
    Arguments{}, std::make_index_sequence<Arguments::size>{}))::type;

}  // namespace kufunc::detail
