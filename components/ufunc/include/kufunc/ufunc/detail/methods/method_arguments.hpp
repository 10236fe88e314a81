#pragma once

#include <kufunc/call/method_loop_choice.hpp>
#include <kufunc/ufunc/detail/static_checks.hpp>

// The mistakes in a method's call that types alone reveal.
namespace kufunc::detail {

template <Method method, class Args>
consteval bool check_method_options() {
  using enum Option;
  constexpr bool reduces = Args::template has_only<out, where, dtype, casting, no_copy, unchecked,
                                                   axis, keepdims, initial, reproducible, ranks>;
  constexpr bool scans = Args::template has_only<out, dtype, casting, no_copy, unchecked, axis,
                                                 initial, include_initial>;
  constexpr bool segments = Args::template has_only<out, dtype, casting, no_copy, unchecked, axis>;
  constexpr bool scatters =
      Args::template has_only<where, dtype, casting, no_copy, unchecked, reproducible>;
  constexpr std::size_t inputs = Args::Inputs::size;
  // clang-format off
  KUFUNC_REQUIRE(method != Method::reduce || reduces, "a reduction takes only the options out, where, dtype, casting, no_copy, unchecked, axis, all_axes, keepdims, initial, reproducible and mpi::over.")
  KUFUNC_REQUIRE(method != Method::accumulate || scans, "accumulate takes only the options out, dtype, casting, no_copy, unchecked, axis, initial and include_initial.")
  KUFUNC_REQUIRE(method != Method::reduceat || segments, "reduceat takes only the options out, dtype, casting, no_copy, unchecked and axis.")
  KUFUNC_REQUIRE(method != Method::at || scatters, "at takes only the options where, dtype, casting, no_copy, unchecked and reproducible.")
  KUFUNC_REQUIRE(method > Method::accumulate || inputs == 1, "a reduction or scan takes one input; name its axes with ku::axis.")
  KUFUNC_REQUIRE(method != Method::reduceat || inputs == 2, "reduceat takes an array and its indices.")
  KUFUNC_REQUIRE(method != Method::at || inputs >= 3, "at takes a target, one or more indices, and the values.")
  return true;
  // clang-format on
}

template <class Index>
concept IntegerOperand = is_any_view<Index> || Integer<ValueOf<Index>>;

template <Method method, class First, class... Others, class... Mask, class... Out>
consteval bool check_method_operands(TypeList<First, Others...> /*inputs*/,
                                     TypeList<Mask...> /*masks*/, TypeList<Out...> /*outputs*/) {
  constexpr std::size_t indices = sizeof...(Others) - (method == Method::at ? 1 : 0);
  // clang-format off
  KUFUNC_REQUIRE(method == Method::at ? ArrayView<First> : ArrayOperand<First>, "the first input of a reduction, a scan or at must be a View.")
  KUFUNC_REQUIRE((InputOperand<Others> && ...), "an input must be a View or a trivially copyable scalar.")
  KUFUNC_REQUIRE(first_set({!IntegerOperand<Others>...}) + 1 > indices, "indices must be integers.")
  KUFUNC_REQUIRE(method != Method::at || WritableView<First>, "the target of at cannot be a View of const elements.")
  KUFUNC_REQUIRE(method != Method::reduceat || !has_lazy<TypeList<Others...>>, "the indices of reduceat cannot be lazy; ku::copy them to an array first.")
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

template <Method method, class Args>
concept MethodArguments =
    check_argument_order<Args>() && check_method_options<method, Args>() &&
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
template <class Loops>
concept HasMethods = !std::is_void_v<Loops> && check_binary<Loops>();

template <LoopChoice::Fault fault>
consteval bool check_method_choice() {
  KUFUNC_REQUIRE(fault != LoopChoice::Fault::no_loop,
                 "no loop of this ufunc takes this type twice and gives it back.")
  return check_choice<fault, void>();
}

}  // namespace kufunc::detail
