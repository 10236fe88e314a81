#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/call/legal_options.hpp>
#include <kufunc/call/operand_traits.hpp>
#include <kufunc/call/options.hpp>
#include <kufunc/core/tuple.hpp>
#include <kufunc/types/detail/loop_types.hpp>
#include <kufunc/types/scalar.hpp>
#include <kufunc/ufunc/this_thread.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace kufunc::detail {

template <class T>
concept ScalarOperand = !ArrayOperand<T> && TriviallyCopyable<T> && !std::is_pointer_v<T> &&
                        !Kokkos::is_execution_space_v<T> && option_of<T> == Option::none;

template <class T>
concept InputOperand = ArrayOperand<T> || ScalarOperand<T>;

/// The index of the first flag that is set, or their number if none is.
consteval std::size_t first_set(std::initializer_list<bool> flags) {
  return static_cast<std::size_t>(std::find(flags.begin(), flags.end(), true) - flags.begin());
}

template <Option kind, class... Options>
inline constexpr std::size_t option_position = first_set({(option_of<Options> == kind)...});

/// `all_axes` takes the position of `axis` among a call's arguments, but is an option of its own.
template <class T>
inline constexpr Option listed_option =
    std::same_as<T, AxisOption<every_axis>> ? Option::all_axes : option_of<T>;

/// The arguments of `f([exec,] inputs..., options...)`, sorted. It refers to the caller's values.
template <class ExecutionSpace, class InputList, class OptionList>
struct Arguments;

template <class ExecutionSpace, class... In, class... Options>
struct Arguments<ExecutionSpace, TypeList<In...>, TypeList<Options...>> {
  using Space = ExecutionSpace;
  using Inputs = TypeList<In...>;

  template <Option kind>
  static constexpr int count = (int{option_of<Options> == kind} + ... + 0);

  template <Option kind>
  static constexpr bool has = count<kind> > 0;

  /// The type of an option, or void if it is absent.
  template <Option kind>
  using TypeOf = TypeList<Options..., void>::template At<option_position<kind, Options...>>;

  static constexpr bool options_trail = ((option_of<Options> != Option::none) && ...);
  static constexpr bool options_are_distinct = ((count<option_of<Options>> == 1) && ...);

  static constexpr OptionSet given{listed_option<Options>...};

  template <Option kind>
  KOKKOS_FORCEINLINE_FUNCTION const TypeOf<kind>* option() const {
    return get<option_position<kind, Options...>>(options);
  }

  template <std::size_t I>
  KOKKOS_FORCEINLINE_FUNCTION const auto& input() const {
    return *get<I>(inputs);
  }

  const Space* exec;
  Tuple<const In*...> inputs;
  Tuple<const Options*...> options;
};

/// The same arguments with one more option, which must outlive them.
template <class Space, class Inputs, class... Options, class Added>
KOKKOS_FORCEINLINE_FUNCTION auto with_option(
    const Arguments<Space, Inputs, TypeList<Options...>>& args, const Added& added) {
  return Arguments<Space, Inputs, TypeList<Options..., Added>>{
      args.exec, args.inputs, {{args.template option<option_of<Options>>()}..., {&added}}};
}

template <class Space, class... Args, std::size_t... I, std::size_t... O>
KOKKOS_FORCEINLINE_FUNCTION auto split_arguments(const Space& exec,
                                                 std::index_sequence<I...> /*inputs*/,
                                                 std::index_sequence<O...> /*options*/,
                                                 const Args&... args) {
  using List = TypeList<Args...>;
  [[maybe_unused]] const Tuple<const Args*...> all{{&args}...};
  return Arguments<Space, TypeList<typename List::template At<I>...>,
                   TypeList<typename List::template At<sizeof...(I) + O>...>>{
      &exec, {{get<I>(all)}...}, {{get<sizeof...(I) + O>(all)}...}};
}

template <class... Args>
inline constexpr std::size_t first_option = first_set({(option_of<Args> != Option::none)...});

template <class Space, class... Args>
KOKKOS_FORCEINLINE_FUNCTION auto sort_arguments(const Space& exec, const Args&... args) {
  constexpr std::size_t inputs = first_option<Args...>;
  return split_arguments(exec, std::make_index_sequence<inputs>{},
                         std::make_index_sequence<sizeof...(Args) - inputs>{}, args...);
}

template <class... Args>
concept StartWithSpace =
    Kokkos::is_execution_space_v<typename TypeList<Args..., void>::template At<0>>;

/// Returns `function(arguments)`, on the default instance unless the first argument is another.
template <class Function, class... Args>
auto with_arguments(const Function& function, const Args&... args) {
  if constexpr (StartWithSpace<Args...>) {
    return function(sort_arguments(args...));
  } else {
    return function(sort_arguments(Kokkos::DefaultExecutionSpace{}, args...));
  }
}

/// Fails to compile unless the method takes the call's options and its number of inputs.
template <Method method, class Args, Abilities function = Abilities{}>
concept LegalOptions =
    check_options<CallSummary{method, Args::given, Args::Inputs::size, function}>();

template <class Out>
struct OutputListOf {
  using type = TypeList<>;
};
template <class... Arrays>
struct OutputListOf<OutOption<Arrays...>> {
  using type = TypeList<Arrays...>;
};

/// The arrays in `out`.
template <class Args>
using OutputsOf = OutputListOf<typename Args::template TypeOf<Option::out>>::type;

template <class Where>
struct MaskListOf {
  using type = TypeList<>;
};
template <class Mask>
struct MaskListOf<WhereOption<Mask>> {
  using type = TypeList<Mask>;
};

/// The operand in `where`, as a list of one or none.
template <class Args>
using MasksOf = MaskListOf<typename Args::template TypeOf<Option::where>>::type;

template <class Args>
concept HasLazyOperands = has_lazy<typename Args::Inputs> || has_lazy<MasksOf<Args>>;

}  // namespace kufunc::detail
