#pragma once

#include <kufunc/ufunc/detail/elementwise.hpp>
#include <kufunc/ufunc/lazy.hpp>

// `f.lazy(inputs..., options...)`.
namespace kufunc::detail {

/// An argument as the built-in lazy operands take it. Forward to it.
KUFUNC_TAKES_HOST_LAMBDAS
template <class Given>
KOKKOS_FORCEINLINE_FUNCTION decltype(auto) as_lazy_input(Given&& given) {
  if constexpr (ViewOfForeignNumbers<OperandOf<Given>>) {
    return with_native_elements(as_lasting_operand(static_cast<Given&&>(given)));
  } else if constexpr (ForeignScalar<std::remove_cvref_t<Given>>) {
    return native_scalar(given);
  } else {
    return as_lasting_operand(static_cast<Given&&>(given));
  }
}

template <class Given>
using LazyInputOf = std::remove_cvref_t<decltype(as_lazy_input(std::declval<Given&>()))>;

template <class Args>
consteval bool check_lazy_types() {
  // clang-format off
  KUFUNC_REQUIRE(!RunTimeTypes<Args> && !RunTimeCasting<Args>, "a lazy operand needs static types: give an AnyView its type with .as<T, Rank>().")
  return true;
  // clang-format on
}

template <class Options, class... In>
using LazyArguments = Arguments<Kokkos::DefaultExecutionSpace, TypeList<In...>, Options>;

template <class Args>
concept ValidLazyArguments = check_argument_order<Args>() && LegalOptions<Method::lazy, Args> &&
                             check_lazy_types<Args>() && ValidOperands<Args>;

/// `Args` are as `.lazy` has deduced them, and so tell which are temporaries.
template <class Loops, class... Args>
consteval bool check_lazy_arguments() {
  constexpr bool names_space = StartWithSpace<std::remove_cvref_t<Args>...>;
  static_assert(!names_space, "kufunc: lazy takes no execution space; the call that uses it does.");
  using Adapt = Adapter<Loops, Use::keep, ThisThread, std::remove_cvref_t<Args>...>;
  (check_lasts<Args, Adapt::template is_one_value<std::remove_cvref_t<Args>>>(), ...);
  return !names_space;
}

/// Gives the loop of a lazy step, or void after a compile error.
template <class Functor, class Listed, class Args>
consteval auto find_lazy_loop() {
  using Loops = LoopsOfCall<Functor, Listed, Args>;
  if constexpr (WellFormed<Loops, Args>) {
    return checked_loop<Functor, Loops, Args, Casting::same_kind>();
  } else {
    return std::type_identity<void>{};
  }
}

KUFUNC_TAKES_HOST_LAMBDAS
template <class Listed, class Options, class Functor, class Indices, class... In>
KOKKOS_FUNCTION auto lazy_step(const Name& name, const Functor& functor,
                               const IndexedTuple<Indices, const In*...>& inputs) {
  if constexpr (ValidLazyArguments<LazyArguments<Options, In...>>) {
    using Loop =
        decltype(find_lazy_loop<Functor, Listed, LazyArguments<Options, KindOf<In>...>>())::type;
    if constexpr (!std::is_void_v<Loop>) {
      return make_step<Loop, joint_hints<In...>>(name, functor, inputs);
    }
  }
}

template <class Listed, class Functor, class Space, class Inputs, class Options>
KOKKOS_FUNCTION auto lazy_step(const Name& name, const Functor& functor,
                               const Arguments<Space, Inputs, Options>& args) {
  return lazy_step<Listed, Options>(name, functor, args.inputs);
}

}  // namespace kufunc::detail
