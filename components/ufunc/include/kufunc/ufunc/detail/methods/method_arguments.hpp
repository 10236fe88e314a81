#pragma once

#include <kufunc/call/method_loop_choice.hpp>
#include <kufunc/call/ufunc_traits.hpp>
#include <kufunc/ufunc/detail/static_checks.hpp>

// The mistakes in a method's call that types alone reveal.
namespace kufunc::detail {

template <class Index>
concept IntegerOperand = is_any_view<Index> || Integer<ValueOf<Index>>;

template <Method method, class First, class... Others, class... Mask, class... Out>
consteval bool check_method_operands(TypeList<First, Others...> /*inputs*/,
                                     TypeList<Mask...> /*masks*/, TypeList<Out...> /*outputs*/) {
  constexpr std::size_t indices = sizeof...(Others) - (method == Method::at ? 1 : 0);
  // clang-format off
  KUFUNC_REQUIRE(method == Method::at ? ArrayView<First> : ArrayOperand<First>, "the first input of a reduction, a scan or at must be a View.")
  KUFUNC_REQUIRE((InputOperand<Others> && ...), "an input must be a View, a type with ku::array_traits, or a copyable scalar with no destructor.")
  KUFUNC_REQUIRE(first_set({!IntegerOperand<Others>...}) + 1 > indices, "indices must be integers.")
  KUFUNC_REQUIRE(method != Method::at || WritableView<First>, "the target of at cannot be a View of const elements.")
  KUFUNC_REQUIRE(method != Method::reduceat || !has_lazy<TypeList<Others...>>, "the indices of reduceat cannot be lazy; store them with ku::eval first.")
  KUFUNC_REQUIRE((method == Method::reduce || value_count<First> == 1) && ((value_count<Others> == 1) && ...), "only a reduction takes a lazy operand with several results; pick one with .get<I>().")
  KUFUNC_REQUIRE(value_count<First> > 1 || sizeof...(Out) <= 1, "a reduction or scan has one result.")
  KUFUNC_REQUIRE(sizeof...(Out) == 0 || sizeof...(Out) == value_count<First>, "ku::out needs one array or variable for each result of the lazy operand.")
  KUFUNC_REQUIRE(((ArrayView<Out> || is_host_variable<Out>) && ...), "the output of a reduction must be a View, or a variable for one value.")
  KUFUNC_REQUIRE(((!ArrayView<Out> || WritableView<Out>) && ...), "an output cannot be a View of const elements.")
  KUFUNC_REQUIRE((BoolOperand<Mask> && ...), "a mask must hold bool.")
  return true;
  // clang-format on
}

template <class Initial, class Values>
consteval bool check_initial_value() {
  if constexpr (std::is_void_v<Initial>) {
    return true;
  } else {
    using Value = decltype(Initial::value);
    // clang-format off
    KUFUNC_REQUIRE(!is_lazy<Value>, "ku::initial cannot be lazy.")
    KUFUNC_REQUIRE(value_count<Values> == 1 || !ArrayView<Value>, "with several results, ku::initial takes a scalar.")
    return true;
    // clang-format on
  }
}

template <Method method, class Args, Abilities function>
concept MethodArguments =
    check_argument_order<Args>() && LegalOptions<method, Args, function> &&
    check_method_operands<method>(typename Args::Inputs{}, MasksOf<Args>{}, OutputsOf<Args>{}) &&
    check_initial_value<typename Args::template TypeOf<Option::initial>,
                        typename Args::Inputs::template At<0>>();

template <class Loops>
consteval bool check_binary() {
  KUFUNC_REQUIRE(Loops::input_count == 2 && Loops::output_count == 1,
                 "only a ufunc of two inputs and one result has this method.")
  return true;
}

/// `Loops` is void after an error.
template <class Loops, class Functor>
concept HasMethods = !std::is_void_v<Loops> && (IsReducer<Functor> || check_binary<Loops>());

template <LoopChoice::Fault fault, class Functor>
consteval bool check_method_choice() {
  KUFUNC_REQUIRE(fault != LoopChoice::Fault::no_loop || !IsReducer<Functor>,
                 "no loop of this reducer takes elements of this type.")
  KUFUNC_REQUIRE(fault != LoopChoice::Fault::no_loop,
                 "no loop of this ufunc takes this type twice and gives it back.")
  return check_choice<fault, void>();
}

}  // namespace kufunc::detail
