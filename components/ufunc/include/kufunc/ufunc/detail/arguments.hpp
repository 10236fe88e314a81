#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/call/legal_options.hpp>
#include <kufunc/call/operand_traits.hpp>
#include <kufunc/call/options.hpp>
#include <kufunc/core/tuple.hpp>
#include <kufunc/types/detail/loop_types.hpp>
#include <kufunc/types/scalar.hpp>
#include <kufunc/ufunc/detail/adapt_arguments.hpp>
#include <kufunc/ufunc/this_thread.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace kufunc::detail {

template <class T>
concept ScalarOperand = !ArrayOperand<T> && CopyableElement<T> && !std::is_pointer_v<T> &&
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

/// The same arguments with only some of their options.
template <class Args, class... Kept>
KOKKOS_FORCEINLINE_FUNCTION auto with_only(const Args& args, TypeList<Kept...> /*kept*/) {
  return Arguments<typename Args::Space, typename Args::Inputs, TypeList<Kept...>>{
      args.exec, args.inputs, {{args.template option<option_of<Kept>>()}...}};
}

template <class T, Option... kinds>
inline constexpr bool is_one_of_options = ((option_of<T> == kinds) || ...);

template <Option... dropped, class Space, class Inputs, class... Options>
KOKKOS_FORCEINLINE_FUNCTION auto without(
    const Arguments<Space, Inputs, TypeList<Options...>>& args) {
  return with_only(args, Joined<ListIf<!is_one_of_options<Options, dropped...>, Options>...>{});
}

/// The same options with one input, which must outlive them.
template <class Space, class Inputs, class Options, class Input>
auto with_input(const Arguments<Space, Inputs, Options>& args, const Input& input) {
  return Arguments<Space, TypeList<Input>, Options>{args.exec, {{&input}}, args.options};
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

template <class Loops = TypeList<>, class Space, class... Args>
  requires(!needs_adapting<Args> && ...)
KOKKOS_FORCEINLINE_FUNCTION auto sort_arguments(const Space& exec, const Args&... args) {
  constexpr std::size_t inputs = first_option<Args...>;
  return split_arguments(exec, std::make_index_sequence<inputs>{},
                         std::make_index_sequence<sizeof...(Args) - inputs>{}, args...);
}

/// A call's arguments, and the views and numbers that stand for the foreign ones.
template <class Loops, Use use, class Space, class Positions, class... Args>
class AdaptedArguments;

template <class Loops, Use use, class Space, std::size_t... I, class... Args>
class AdaptedArguments<Loops, use, Space, std::index_sequence<I...>, Args...> {
  using Adapt = Adapter<Loops, use, Space, Args...>;

 public:
  static constexpr bool has_foreign_numbers = (holds_foreign_numbers<Args> || ...);

  KUFUNC_TAKES_HOST_LAMBDAS
  KOKKOS_FORCEINLINE_FUNCTION AdaptedArguments(const Space& exec, const Args&... args)
      : adapt_{exec}, given_{{&args}...}, adapted_{{adapt_(args)}...} {}

  /// They refer to this object.
  KOKKOS_FORCEINLINE_FUNCTION auto sorted() const {
    constexpr std::size_t inputs = first_option<Args...>;
    return split_arguments(adapt_.exec, std::make_index_sequence<inputs>{},
                           std::make_index_sequence<sizeof...(Args) - inputs>{},
                           get<I>(adapted_)...);
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish() const { (adapt_.finish(*get<I>(given_)), ...); }

 private:
  Adapt adapt_;
  Tuple<const Args*...> given_;
  Tuple<std::invoke_result_t<const Adapt&, const Args&>...> adapted_;
};

/// Sorted arguments that hold the adapted ones, for as long as a call inside a kernel lasts.
template <class Adapted, class Sorted = decltype(std::declval<const Adapted&>().sorted())>
class HeldArguments : public Sorted {
 public:
  template <class... Args>
  KOKKOS_FORCEINLINE_FUNCTION explicit HeldArguments(const Args&... args)
      : Sorted{}, adapted_(args...) {
    static_cast<Sorted&>(*this) = adapted_.sorted();
  }

  HeldArguments(const HeldArguments&) = delete;
  HeldArguments& operator=(const HeldArguments&) = delete;

  KOKKOS_FORCEINLINE_FUNCTION ~HeldArguments() {
    // The call is inlined, and has accessed elements as another type than its caller will.
    if constexpr (Adapted::has_foreign_numbers) compiler_barrier();
    adapted_.finish();
  }

 private:
  Adapted adapted_;
};

/// The same for a call inside a kernel that has foreign arguments. `Loops` are the ufunc's own.
template <class Loops = TypeList<>, class Space, class... Args>
  requires(needs_adapting<Args> || ...)
KOKKOS_FORCEINLINE_FUNCTION auto sort_arguments(const Space& exec, const Args&... args) {
  using Positions = std::index_sequence_for<Args...>;
  return HeldArguments<AdaptedArguments<Loops, Use::keep, Space, Positions, Args...>>(exec,
                                                                                      args...);
}

template <class... Args>
concept StartWithSpace =
    Kokkos::is_execution_space_v<typename TypeList<Args..., void>::template At<0>>;

template <class Loops, Use use, class Function, class Space, class... Args>
auto with_adapted(const Function& function, const Space& exec, const Args&... args) {
  const AdaptedArguments<Loops, use, Space, std::index_sequence_for<Args...>, Args...> adapted(
      exec, args...);
  if constexpr (std::is_void_v<decltype(function(adapted.sorted()))>) {
    function(adapted.sorted());
    adapted.finish();
  } else {
    auto result = function(adapted.sorted());
    adapted.finish();
    return result;
  }
}

/// Returns `function(arguments)`, on the default instance unless the first argument is another.
/// Foreign arrays and numbers have become views and built-ins, unless `Loops` name their types.
template <class Loops = TypeList<>, Use use = Use::run, class Function, class... Args>
auto with_arguments(const Function& function, const Args&... args) {
  constexpr bool adapts = (needs_adapting<Args> || ...);
  if constexpr (adapts && StartWithSpace<Args...>) {
    return with_adapted<Loops, use>(function, args...);
  } else if constexpr (adapts) {
    return with_adapted<Loops, use>(function, Kokkos::DefaultExecutionSpace{}, args...);
  } else if constexpr (StartWithSpace<Args...>) {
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
