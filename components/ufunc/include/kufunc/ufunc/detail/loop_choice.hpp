#pragma once

#include <kufunc/call/ufunc_traits.hpp>
#include <kufunc/types/detail/loop_types.hpp>
#include <kufunc/types/scalar.hpp>
#include <kufunc/ufunc/detail/arguments.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <type_traits>
#include <utility>

// What the C++ types of a call's arguments decide about its loop.
namespace kufunc::detail {

/// A functor's loops, under the rule that it names.
template <class Loops, Rule special>
struct RuledLoops : Loops {
  static constexpr LoopTable table() {
    LoopTable ruled = Loops::table();
    ruled.rule = special;
    return ruled;
  }
};

/// Gives the type of a functor's table of loops; it is used only in `decltype`.
template <class Functor, class... Listed>
auto listed_loops(TypeList<Listed...> /*listed*/) {
  if constexpr (ufunc_traits<Functor>::rule != Rule::none) {
    return RuledLoops<LoopSet<Listed...>, Functor::rule>{};
  } else {
    return LoopSet<Listed...>{};
  }
}

template <class Operands>
inline constexpr bool has_any_view = false;
template <class... Operands>
inline constexpr bool has_any_view<TypeList<Operands...>> = (is_any_view<Operands> || ...);

/// Whether the choice of a loop has to wait until the call runs.
template <class Args>
concept RunTimeChoice = has_any_view<typename Args::Inputs> ||
                        std::same_as<typename Args::template TypeOf<Option::dtype>, DTypeOption>;

template <class Args>
concept RunTimeTypes = RunTimeChoice<Args> || has_any_view<Joined<MasksOf<Args>, OutputsOf<Args>>>;

template <class Args>
concept RunTimeCasting = std::same_as<typename Args::template TypeOf<Option::casting>, Casting>;

template <class Args>
using ForcedType = Args::template TypeOf<Option::dtype>::type;

/// A rule that is known only at run time is checked then.
template <class Args>
constexpr Casting static_casting(Casting by_default) {
  if constexpr (RunTimeCasting<Args>) {
    return Casting::unsafe;
  } else if constexpr (Args::template has<Option::casting>) {
    return Args::template TypeOf<Option::casting>::value;
  } else {
    return by_default;
  }
}

template <class Loops, class Operand>
inline constexpr InputType type_among =
    WeakScalar<Operand> ? static_input_type<Operand>()
                        : InputType{Loops::template dtype<ValueOf<Operand>>};

template <class Loops, class Args, class... In, class... Out>
consteval LoopChoice choose_static_loop(Casting casting, TypeList<In...> /*inputs*/,
                                        TypeList<Out...> /*outputs*/) {
  const std::array<InputType, sizeof...(In)> inputs{type_among<Loops, In>...};
  const std::array<DType, sizeof...(Out)> outputs{type_among<Loops, Out>.dtype...};
  std::optional<DType> forced;
  if constexpr (Args::template has<Option::dtype>) forced = Loops::template dtype<ForcedType<Args>>;
  constexpr LoopTable table = Loops::table();
  LoopChoice choice = choose_loop(table, {inputs, outputs, forced, static_casting<Args>(casting)});

  // Whether a literal fits is not known yet, so integers are compared in a type that holds both.
  if (table.rule == Rule::exact_literals && is_integer(table.inputs(choice.loop)[0])) {
    const std::array<InputType, sizeof...(In)> strong{InputType{dtype_of<ValueOf<In>>}...};
    choice.loop = find_loop(table, {strong, {}, forced}).value_or(choice.loop);
  }
  // A lone uint64 may be too large for int64, and takes its own loop if the results' types allow.
  if constexpr (sizeof...(In) == 1 &&
                ((WeakScalar<In> && dtype_of<ValueOf<In>> == DType::uint64) && ...)) {
    const auto own = find_loop(table, {std::array{InputType{DType::uint64}}, {}, forced});
    if (own && table.inputs(choice.loop)[0] == DType::int64 &&
        std::ranges::equal(table.outputs(*own), table.outputs(choice.loop)))
      choice.loop = *own;
  }
  return choice;
}

template <class Loops, class Args, Casting default_casting>
inline constexpr LoopChoice static_choice =
    choose_static_loop<Loops, Args>(default_casting, typename Args::Inputs{}, OutputsOf<Args>{});

}  // namespace kufunc::detail
