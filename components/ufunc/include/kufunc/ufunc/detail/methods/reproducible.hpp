#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/method_rules.hpp>
#include <kufunc/call/options.hpp>
#include <kufunc/engine/reproducible/binned_scatter.hpp>

namespace kufunc::detail {

/// Stands for a functor that adds, in a call with `ku::reproducible`.
template <class Functor>
struct Reproducibly {
  using Plain = Functor;
};

template <class Functor>
inline constexpr bool is_reproducibly = false;
template <class Functor>
inline constexpr bool is_reproducibly<Reproducibly<Functor>> = true;

template <class Functor>
struct PlainFunctor : std::type_identity<Functor> {};
template <class Functor>
struct PlainFunctor<Reproducibly<Functor>> : std::type_identity<Functor> {};

template <class Functor>
using Unrequested = PlainFunctor<Functor>::type;

/// The functor as a call's options ask for it.
template <class Functor, class Args>
using Requested =
    std::conditional_t<Args::template has<Option::reproducible>, Reproducibly<Functor>, Functor>;

/// Gives a call with run-time types the library's kernels for reproducible addition in `dtype`, or
/// `plain` if that is exact already.
MethodLoop reproducible_addition(const Call& call, DType dtype, const MethodLoop& plain);

}  // namespace kufunc::detail
