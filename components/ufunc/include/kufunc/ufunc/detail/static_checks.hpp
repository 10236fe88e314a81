#pragma once

#include <kufunc/core/require.hpp>
#include <kufunc/ufunc/detail/implied_loop.hpp>

#include <concepts>
#include <type_traits>

// Every mistake that types alone reveal, as one sentence each.
namespace kufunc::detail {

template <class V>
concept WritableView = is_any_view<V> || (TypedView<V> && !std::is_const_v<typename V::value_type>);

template <class Mask>
concept BoolOperand =
    is_any_view<Mask> || std::same_as<typename ValueListOf<Mask>::type, TypeList<bool>>;

template <class Args>
consteval bool check_argument_order() {
  using Space = Args::Space;
  using First = Joined<typename Args::Inputs, TypeList<int>>::template At<0>;
  // clang-format off
  KUFUNC_REQUIRE(SupportedSpace<Space> || KernelCaller<Space>, "this execution space is not supported.")
  KUFUNC_REQUIRE(!KernelCaller<First>, "inside a kernel, only a ufunc's plain call, reductions, accumulate, copy and the products such as matmul can be called.")
  KUFUNC_REQUIRE(Args::options_trail, "options must follow all inputs.")
  KUFUNC_REQUIRE(Args::options_are_distinct, "an option may be given only once.")
  KUFUNC_REQUIRE(!HasLazyOperands<Args> || !(RunTimeTypes<Args> || RunTimeCasting<Args>), "a call with a lazy operand needs static types: give an AnyView its type with .as<T, Rank>().")
  return true;
  // clang-format on
}

template <class... In, class... Mask, class... Out>
consteval bool check_operands(TypeList<In...> /*inputs*/, TypeList<Mask...> /*masks*/,
                              TypeList<Out...> /*outputs*/) {
  // clang-format off
  KUFUNC_REQUIRE(!(Kokkos::is_execution_space_v<In> || ...), "the execution space must be the first argument.")
  KUFUNC_REQUIRE((InputOperand<In> && ...), "an input must be a View, a type with ku::array_traits, or a copyable scalar with no destructor.")
  KUFUNC_REQUIRE(((value_count<In> == 1) && ...), "only a reduction takes a lazy operand with several results; pick one with .get<I>().")
  KUFUNC_REQUIRE((ArrayView<Out> && ...), "an output must be a View.")
  KUFUNC_REQUIRE((WritableView<Out> && ...), "an output cannot be a View of const elements.")
  KUFUNC_REQUIRE((BoolOperand<Mask> && ...), "a mask must hold bool.")
  return true;
  // clang-format on
}

template <class Args>
concept ValidOperands = check_operands(typename Args::Inputs{}, MasksOf<Args>{}, OutputsOf<Args>{});

template <class Args>
concept ElementwiseArguments =
    check_argument_order<Args>() && LegalOptions<Method::call, Args> && ValidOperands<Args>;

template <class Loops, class Args>
consteval bool check_counts() {
  constexpr bool outputs_match =
      !Args::template has<Option::out> || OutputsOf<Args>::size == Loops::output_count;
  // clang-format off
  KUFUNC_REQUIRE(Args::Inputs::size >= Loops::input_count, "the call has fewer inputs than the ufunc takes.")
  KUFUNC_REQUIRE(Args::Inputs::size <= Loops::input_count, "the call has more inputs than the ufunc takes; outputs go in ku::out(...).")
  KUFUNC_REQUIRE(outputs_match, "ku::out needs one array for each result of the ufunc.")
  return true;
  // clang-format on
}

template <LoopChoice::Fault fault, class Operands>
consteval bool check_choice() {
  using enum LoopChoice::Fault;
  // clang-format off
  KUFUNC_REQUIRE(fault != no_loop, "no loop of this ufunc takes these input types.")
  KUFUNC_REQUIRE(fault != input_cast, "the casting rule does not let an input convert to the loop's type.")
  KUFUNC_REQUIRE(fault != output_cast, "the casting rule does not let the result convert to the output's type.")
  return true;
  // clang-format on
}

template <class Functor, bool Returns, class... In, class... Out>
consteval bool accepts(TypeList<In...> /*inputs*/, TypeList<Out...> /*outputs*/) {
  if constexpr (Returns) {
    return ReturnsValue<Functor, In...>;
  } else {
    return std::invocable<const Functor&, const In&..., Out&...>;
  }
}

template <class Functor, class Loop>
concept Implements =
    accepts<Functor, Loop::returns>(typename Loop::Inputs{}, typename Loop::Outputs{});

template <class Functor, class... Loops>
consteval bool check_functor(TypeList<Loops...> /*loops*/) {
  KUFUNC_REQUIRE((Implements<Functor, Loops> && ...),
                 "the functor has no const operator() for the loop's types.")
  return true;
}

}  // namespace kufunc::detail
