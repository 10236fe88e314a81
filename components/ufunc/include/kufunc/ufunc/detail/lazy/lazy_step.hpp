#pragma once

#include <kufunc/ufunc/detail/elementwise.hpp>
#include <kufunc/ufunc/lazy.hpp>

// `f.lazy(inputs..., options...)`.
namespace kufunc::detail {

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

template <class Listed, class Options, class Functor, class Indices, class... In>
auto lazy_step(std::string_view name, const Functor& functor,
               const IndexedTuple<Indices, const In*...>& inputs) {
  if constexpr (ValidLazyArguments<LazyArguments<Options, In...>>) {
    using Loop =
        decltype(find_lazy_loop<Functor, Listed, LazyArguments<Options, KindOf<In>...>>())::type;
    if constexpr (!std::is_void_v<Loop>) {
      using Node =
          decltype(bind_step<LazyStep, Loop>(functor, inputs, std::declval<LeafCollector&>()));
      using Made = Lazy<Node, typename Loop::Outputs, held_by<TypeList<In...>>,
                        (ResultHints{} | ... | hints_of<In>)>;
      return LazyAccess::make<Made>(name, [&](LeafCollector& collector) {
        return bind_step<LazyStep, Loop>(functor, inputs, collector);
      });
    }
  }
}

template <class Listed, class Functor, class Space, class Inputs, class Options>
auto lazy_step(std::string_view name, const Functor& functor,
               const Arguments<Space, Inputs, Options>& args) {
  return lazy_step<Listed, Options>(name, functor, args.inputs);
}

}  // namespace kufunc::detail
