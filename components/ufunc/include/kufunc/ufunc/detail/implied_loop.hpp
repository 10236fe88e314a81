#pragma once

#include <kufunc/ufunc/detail/loop_choice.hpp>
#include <kufunc/ufunc/detail/named_parameter.hpp>

#include <array>
#include <concepts>
#include <type_traits>
#include <utility>

// A ufunc that lists no loops has the one that its call implies.
namespace kufunc::detail {

/// The type that promotion gives input `I`. A weak scalar takes the very type of an operand
/// with its dtype, so that `T operator()(T, T)` works beside a View of `long long`.
template <class Args, std::size_t I, class... In>
consteval auto implied_input(TypeList<In...> /*inputs*/) {
  using Own = TypeList<In...>::template At<I>;
  if constexpr (Args::template has<Option::dtype> && (WeakScalar<Own> || Builtin<ValueOf<Own>>)) {
    return std::type_identity<ForcedType<Args>>{};
  } else if constexpr (WeakScalar<Own>) {
    constexpr DType dtype = settled_dtype(std::array{static_input_type<In>()...}, I);
    using Candidates =
        Joined<ListIf<!WeakScalar<In> && native_dtype<ValueOf<In>> == dtype, ValueOf<In>>...,
               TypeList<type_of<dtype>>>;
    return std::type_identity<typename Candidates::template At<0>>{};
  } else {
    return std::type_identity<ValueOf<Own>>{};
  }
}

template <class Args, class Natural>
consteval auto implied_result() {
  if constexpr (Args::template has<Option::dtype>) {
    return std::type_identity<ForcedType<Args>>{};
  } else {
    return std::type_identity<NativeOf<std::remove_cvref_t<Natural>>>{};
  }
}

template <class Functor, class... In>
concept ReturnsValue = std::invocable<const Functor&, const In&...> &&
                       !std::is_void_v<std::invoke_result_t<const Functor&, const In&...>>;

/// Gives void if the functor takes these types neither way.
template <class Functor, class Args, class... In, class... Out>
consteval auto imply_loop(TypeList<In...> /*inputs*/, TypeList<Out...> /*outputs*/) {
  if constexpr (ReturnsValue<Functor, In...>) {
    using Natural = std::invoke_result_t<const Functor&, const In&...>;
    using Result = decltype(implied_result<Args, Natural>())::type;
    return std::type_identity<LoopSet<Result(In...)>>{};
  } else if constexpr (sizeof...(Out) > 0 && !has_any_view<TypeList<Out...>>) {
    using Loop = void(In..., typename decltype(implied_result<Args, ValueOf<Out>>())::type & ...);
    return std::type_identity<LoopSet<Loop>>{};
  } else {
    return std::type_identity<void>{};
  }
}

/// The inputs, and then references for the outputs if the functor returns nothing.
template <class Functor, class Args, class... In, class... Out>
consteval auto functor_arguments(TypeList<In...> /*inputs*/, TypeList<Out...> /*outputs*/) {
  if constexpr (ReturnsValue<Functor, In...>) {
    return TypeList<const In...>{};
  } else {
    return TypeList<const In...,
                    typename decltype(implied_result<Args, ValueOf<Out>>())::type...>{};
  }
}

template <class Functor, class Args, class Indices = std::make_index_sequence<Args::Inputs::size>>
struct ImpliedLoop;

template <class Functor, class Args, std::size_t... I>
struct ImpliedLoop<Functor, Args, std::index_sequence<I...>> {
  using Promoted =
      TypeList<typename decltype(implied_input<Args, I>(typename Args::Inputs{}))::type...>;
  using Given = decltype(functor_arguments<Functor, Args>(Promoted{}, OutputsOf<Args>{}));
  using Inputs =
      TypeList<ParameterType<Functor, typename Args::Inputs::template At<I>, I, Given>...>;
  using Loops = decltype(imply_loop<Functor, Args>(Inputs{}, OutputsOf<Args>{}))::type;
};

}  // namespace kufunc::detail
