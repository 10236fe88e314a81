#pragma once

#include <kufunc/math/ufuncs.hpp>
#include <kufunc/ufunc/copy.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace kufunc {
namespace detail {

template <class T>
concept NamesCaller =
    Kokkos::is_execution_space_v<std::remove_cvref_t<T>> || KernelCaller<std::remove_cvref_t<T>>;

/// The left side of an assignment. `Caller` and `V` are references if `into` was given lvalues.
template <class Caller, class V, class Positions, class... Options>
struct Destination;

// NOLINTBEGIN(misc-unconventional-assign-operator, cppcoreguidelines-c-copy-assignment-signature):
// like a call with `out`, an assignment gives nothing.
template <class Caller, class V, std::size_t... I, class... Options>
struct Destination<Caller, V, std::index_sequence<I...>, Options...> {
  KUFUNC_TAKES_HOST_LAMBDAS
  template <class X>
  KOKKOS_FORCEINLINE_FUNCTION void operator=(const X& x) {
    if constexpr (((option_of<Options> == Option::casting) || ...)) {
      kufunc::copy(caller, x, out(array), get<I>(options)...);
    } else {
      kufunc::copy(caller, x, out(array), get<I>(options)...,
                   std::integral_constant<Casting, Casting::same_kind>{});
    }
  }

#define KUFUNC_DETAIL_COMPOUND(symbol, ufunc)                    \
  KUFUNC_TAKES_HOST_LAMBDAS                                      \
  template <class X>                                             \
  KOKKOS_FORCEINLINE_FUNCTION void operator symbol(const X& x) { \
    ufunc(caller, array, x, out(array), get<I>(options)...);     \
  }

  KUFUNC_DETAIL_COMPOUND(+=, add)
  KUFUNC_DETAIL_COMPOUND(-=, subtract)
  KUFUNC_DETAIL_COMPOUND(*=, multiply)
  KUFUNC_DETAIL_COMPOUND(/=, divide)

#undef KUFUNC_DETAIL_COMPOUND

  Caller caller;
  V array;
  const Tuple<Options...> options;  ///< being const, it also forbids `into(a) = into(b)`
};
// NOLINTEND(misc-unconventional-assign-operator, cppcoreguidelines-c-copy-assignment-signature)

}  // namespace detail

/// `into(exec, v, options...) = x` is `copy` with `same_kind` casting, and `+=`, `-=`, `*=` and
/// `/=` are those ufuncs with `out(v)`. Inside a kernel, a team or `this_thread` stands for `exec`.
KUFUNC_TAKES_HOST_LAMBDAS
template <detail::NamesCaller Caller, class V, class... Options>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION
detail::Destination<Caller, V, std::index_sequence_for<Options...>, Options...>
into(Caller&& caller, V&& array, const Options&... options) {
  return {static_cast<Caller&&>(caller), static_cast<V&&>(array), {{options}...}};
}

template <class V, class... Options>
  requires(!detail::NamesCaller<V>)
[[nodiscard]] auto into(V&& array, const Options&... options) {
  return into(Kokkos::DefaultExecutionSpace{}, static_cast<V&&>(array), options...);
}

}  // namespace kufunc
