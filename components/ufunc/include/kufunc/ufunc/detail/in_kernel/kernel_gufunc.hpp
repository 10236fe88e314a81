#pragma once

#include <kufunc/ufunc/detail/gufunc/gufunc_checks.hpp>
#include <kufunc/ufunc/detail/methods/typing.hpp>

#include <type_traits>

namespace kufunc::detail {

template <class F, class Functor, class Listed, class Args>
consteval auto find_kernel_gufunc_type() {
  using Loops = decltype(gufunc_loops<F, Functor>(Listed{}));
  using Stored = VariableOrArray<typename OutputsOf<Args>::template At<0>>::type;
  constexpr LoopChoice choice = choose_static_loop<Loops, Args>(
      Casting::same_kind, typename Args::Inputs{}, TypeList<Stored>{});
  using T = Loops::template Loop<choice.loop>::Inputs::template At<0>;
  constexpr bool is_found = check_choice<choice.fault, typename Args::Inputs>();
  return std::type_identity<std::conditional_t<is_found, T, void>>{};
}

/// The type in which a built-in gufunc's call inside a kernel computes; void after an error.
template <class F, class Functor, class Listed, class Args>
using KernelGufuncType = decltype(find_kernel_gufunc_type<F, Functor, Listed, Args>())::type;

}  // namespace kufunc::detail
