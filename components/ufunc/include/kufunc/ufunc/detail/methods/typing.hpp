#pragma once

#include <kufunc/ufunc/detail/loop_choice.hpp>
#include <kufunc/ufunc/detail/methods/folds.hpp>
#include <kufunc/ufunc/detail/methods/method_arguments.hpp>
#include <kufunc/ufunc/detail/results.hpp>

#include <optional>

namespace kufunc::detail {

template <class Outputs>
inline constexpr bool has_host_variable = false;
template <class... Outputs>
inline constexpr bool has_host_variable<TypeList<Outputs...>> = (is_host_variable<Outputs> || ...);

/// Whether the functor can run each of the loops; if not, the compiler says why.
template <class Functor, class... Loops>
consteval bool check_method_functor([[maybe_unused]] TypeList<Loops...> loops) {
  if constexpr (IsReducer<Functor>) {
    return (Functor::template check_element<typename Loops::Inputs::template At<0>>() && ...);
  } else {
    return check_functor<Functor>(loops);
  }
}

template <class Output>
struct VariableOrArray : std::type_identity<Output> {};
template <class T>
struct VariableOrArray<HostVariable<T>> : std::type_identity<Typed<T>> {};

/// What the C++ types of a method's arguments decide. `Index` picks one of a lazy operand's
/// results.
template <Method method, class Listed, class Functor, class Args, std::size_t Index = 0>
struct MethodTyping {
  using Values = Args::Inputs::template At<method == Method::at ? Args::Inputs::size - 1 : 0>;
  using Value = KindOf<Values, Index>;
  using Outputs =
      std::conditional_t<method == Method::at, TypeList<typename Args::Inputs::template At<0>>,
                         OutputsOf<Args>>;
  using Output = Joined<Outputs, TypeList<void>>::template At<std::min(Index, Outputs::size)>;

  static constexpr bool has_run_time_types =
      is_any_view<Values> || is_any_view<Output> ||
      std::same_as<typename Args::template TypeOf<Option::dtype>, DTypeOption>;

  /// A function that lists no loops has one: for the forced type, or else the target's or the
  /// values'.
  static consteval auto find_loops() {
    if constexpr (Listed::size > 0) {
      return std::type_identity<decltype(listed_loops<Functor>(Listed{}))>{};
    } else if constexpr (has_run_time_types) {
      static_assert(!has_run_time_types,
                    "kufunc: a ufunc must list its loops to take run-time types.");
      return std::type_identity<void>{};
    } else {
      using T =
          decltype(implied_result<
                   Args, ValueOf<std::conditional_t<method == Method::at, Output, Value>>>())::type;
      if constexpr (!IsReducer<Functor>) {
        return std::type_identity<LoopSet<T(T, T)>>{};
      } else if constexpr (Functor::template check_element<T>()) {
        return std::type_identity<LoopSet<typename FoldFor<Functor, T, true>::Result(T)>>{};
      } else {
        return std::type_identity<void>{};
      }
    }
  }
  using Loops = decltype(find_loops())::type;

  static consteval LoopChoice choose() {
    MethodTypes types{
        method, type_among<Loops, Value>, {}, {}, static_casting<Args>(Casting::same_kind)};
    types.has_variable = has_host_variable<Outputs>;
    using Stored = VariableOrArray<Output>::type;
    if constexpr (!std::is_void_v<Output>) types.output = type_among<Loops, Stored>.dtype;
    if constexpr (Args::template has<Option::dtype>)
      types.forced = Loops::template dtype<ForcedType<Args>>;
    return choose_method_loop(Loops::table(), types);
  }

  /// The LoopTypes of a typed call's loop; void after an error.
  static consteval auto checked_loop() {
    if constexpr (!HasMethods<Loops, Functor>) {
      return std::type_identity<void>{};
    } else if constexpr (!check_method_choice<choose().fault, Functor>()) {
      return std::type_identity<void>{};
    } else {
      using Loop = Loops::template Loop<choose().loop>;
      return std::type_identity<
          std::conditional_t<check_method_functor<Functor>(TypeList<Loop>{}), Loop, void>>{};
    }
  }

  /// The result's rank, or `run_time_count`.
  static consteval int result_rank() {
    constexpr int rank = static_rank<Values>;
    if (!hints_of<Values>.has_static_rank) return run_time_count;
    if (method != Method::reduce || Args::template has<Option::keepdims>) return rank;
    if constexpr (Args::template has<Option::axis>) {
      constexpr int count = Args::template TypeOf<Option::axis>::count;
      if (count == run_time_count) return run_time_count;
      return count == every_axis ? 0 : std::max(rank - count, 0);
    } else {
      return std::max(rank - 1, 0);
    }
  }
};

}  // namespace kufunc::detail
