#pragma once

#include <kufunc/math/detail/builtin.hpp>

#include <concepts>
#include <string_view>
#include <type_traits>

namespace kufunc::detail {

template <class Given, class Op>
concept ParameterOf = requires(const Given& given, Op function) { given.applied_to(function); };

template <class Op>
KOKKOS_FORCEINLINE_FUNCTION Op with_parameters(const Op& function) {
  return function;
}

/// The scalar function with those of the options that are its parameters.
template <class Op, class First, class... Rest>
KOKKOS_FORCEINLINE_FUNCTION auto with_parameters(const Op& function,
                                                 [[maybe_unused]] const First& first,
                                                 const Rest&... rest) {
  if constexpr (ParameterOf<First, Op>) {
    return detail::with_parameters(first.applied_to(function), rest...);
  } else {
    return detail::with_parameters(function, rest...);
  }
}

template <class Args, class Loops>
consteval bool check_named_parameters() {
  using Loop = LoopTypes<typename Loops::template At<0>>;
  // clang-format off
  KUFUNC_REQUIRE(Args::Inputs::size <= Loop::Inputs::size, "the call has more inputs than the ufunc takes; use ku::decimals(n), ku::rtol(r), ku::atol(a) or ku::out(...).")
  return true;
  // clang-format on
}

template <class Args, class Loops>
concept NamesItsParameters = check_argument_order<Args>() && check_named_parameters<Args, Loops>();

/// A built-in that takes options of its own. They go to its functor, and what remains is an
/// ordinary call.
template <class Op, class Loops, Rule rule = Rule::none>
class ParameterisedUfunc : public Ufunc<BuiltinFunctor<Op, rule>, InLibrary<Loops>> {
 public:
  constexpr explicit ParameterisedUfunc(std::string_view name)
      : ParameterisedUfunc::Ufunc(builtin<Op, Loops, rule>(name)) {}

  template <class... Args>
  auto operator()(const Args&... args) const {
    return dispatch<Use::run>(
        [&]<class Functor>(const Functor& functor, const auto& rest) {
          return call_elementwise<Listed<Functor>>(this->name(), functor, rest);
        },
        args...);
  }

  template <KernelCaller Caller, class... Args>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Caller& caller, const Args&... args) const {
    const auto sorted = sort_arguments<Loops>(caller, args...);
    if constexpr (NamesItsParameters<std::remove_const_t<decltype(sorted)>, Loops>)
      call_in_kernel<Loops>(UfuncAccess::name(*this).c_str(), functor_of(sorted),
                            other_arguments(sorted));
  }

  KUFUNC_TAKES_HOST_LAMBDAS
  template <class... Args>
  KOKKOS_FUNCTION auto lazy(Args&&... args) const {
    if constexpr (check_lazy_arguments<Loops, Args...>()) {
      const auto sorted = sort_arguments<Loops>(ThisThread{}, args...);
      if constexpr (NamesItsParameters<std::remove_const_t<decltype(sorted)>, Loops>)
        return lazy_step<Loops>(UfuncAccess::name(*this), functor_of(sorted),
                                other_arguments(sorted));
    }
  }

  template <class... Args>
  auto outer(const Args&... args) const {
    return dispatch<Use::run>(
        [&]<class Functor>(const Functor& functor, const auto& rest) {
          return call_outer<Listed<Functor>>(this->name(), functor, rest);
        },
        args...);
  }

  template <class... Args>
  auto resolve(const Args&... args) const {
    return dispatch<Use::describe>(
        [&]<class Functor>(const Functor& /*functor*/, const auto& rest) {
          return resolve_elementwise<Functor, Loops>(this->name(), rest);
        },
        args...);
  }

  /// An ordinary ufunc that has these options built in, as a Registry needs.
  template <ParameterOf<Op>... Parameters>
    requires(sizeof...(Parameters) > 0)
  auto with_options(const Parameters&... parameters) const {
    const auto function = with_parameters(Op{}, parameters...);
    using Functor = BuiltinFunctor<std::remove_const_t<decltype(function)>, rule>;
    return Ufunc<Functor, Listed<Functor>>(UfuncAccess::name(*this), Functor{function, {}});
  }

 private:
  /// The library has no loops for a function that a parameter has turned into another.
  template <class Functor>
  using Listed =
      std::conditional_t<std::same_as<Functor, BuiltinFunctor<Op, rule>>, InLibrary<Loops>, Loops>;

  template <class Space, class Inputs, class... Options>
  KOKKOS_FORCEINLINE_FUNCTION static auto functor_of(
      [[maybe_unused]] const Arguments<Space, Inputs, TypeList<Options...>>& args) {
    if constexpr ((ParameterOf<Options, Op> || ...)) {
      auto function = with_parameters(Op{}, *args.template option<option_of<Options>>()...);
      return BuiltinFunctor<decltype(function), rule>{function, {}};
    } else {
      return BuiltinFunctor<Op, rule>{};
    }
  }

  template <class Space, class Inputs, class... Options>
  KOKKOS_FORCEINLINE_FUNCTION static auto other_arguments(
      const Arguments<Space, Inputs, TypeList<Options...>>& args) {
    return with_only(args, Joined<ListIf<!ParameterOf<Options, Op>, Options>...>{});
  }

  /// Returns `method(functor, other arguments)`.
  template <Use use, class FrontEnd, class... Args>
  static auto dispatch(const FrontEnd& method, const Args&... args) {
    return with_arguments<Loops, use>(
        [&]<class Sorted>(const Sorted& sorted) {
          if constexpr (NamesItsParameters<Sorted, Loops>)
            return method(functor_of(sorted), other_arguments(sorted));
        },
        args...);
  }
};

}  // namespace kufunc::detail
