#pragma once

#include <kufunc/call/method_rules.hpp>
#include <kufunc/engine/reduce/fold_build.hpp>
#include <kufunc/engine/reduce/run_reduction.hpp>
#include <kufunc/engine/scatter/run_scatter.hpp>
#include <kufunc/types/detail/loop_types.hpp>
#include <kufunc/ufunc/detail/implied_loop.hpp>
#include <kufunc/ufunc/detail/launchers.hpp>
#include <kufunc/ufunc/detail/methods/reproducible.hpp>
#include <kufunc/ufunc/detail/methods/several.hpp>

#include <array>
#include <concepts>

// From a binary ufunc's loop to the kernels of its methods.
namespace kufunc::detail {

// What a reduction may assume of a binary ufunc.
struct Ordered {};
struct Reorderable {};
template <class T>
struct WithIdentity : Reorderable {
  T identity;
};

template <class ReductionTraits>
concept HasIdentity = requires(const ReductionTraits& assumed) { assumed.identity; };

template <class Functor>
concept Addition = ufunc_traits<Functor>::is_addition;

/// `add`, or a functor whose own Fold can be made of another way to add.
template <class Functor>
concept Summation = Addition<Functor> || ufunc_traits<Functor>::is_made_of_sums;

template <class Functor, class T, bool Reorderable>
struct UfuncFold {
  using Element = std::conditional_t<Reorderable && ufunc_traits<Functor>::sums_halves_in_float &&
                                         std::same_as<T, float16>,
                                     float, T>;
  using Accumulator = Element;
  using Result = Element;
  static constexpr bool is_reorderable = Reorderable;
  static constexpr bool is_addition = Addition<Functor> && !std::same_as<T, bool>;
  static constexpr bool is_binary_ufunc = true;
  static constexpr bool is_pure = ufunc_traits<Functor>::is_builtin;
  static constexpr bool is_extremum = ufunc_traits<Functor>::is_extremum;
  static constexpr bool is_often_masked = is_addition || is_extremum;
  static constexpr bool is_subtraction = ufunc_traits<Functor>::is_subtraction;

  /// The loop gives its result by return or through a reference.
  using Loop = std::conditional_t<ReturnsValue<Functor, Element, Element>,
                                  Element(Element, Element), void(Element, Element, Element&)>;
  LoopFunction<Functor, LoopTypes<Loop>> function;

  KOKKOS_FORCEINLINE_FUNCTION Accumulator map(const Element& element,
                                              std::int64_t /*index*/) const {
    return element;
  }
  KOKKOS_FORCEINLINE_FUNCTION Accumulator operator()(const Accumulator& earlier,
                                                     const Accumulator& later) const {
    return get<0>(function(earlier, later));
  }
  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Accumulator& acc) const { return acc; }
};

template <class Functor, class ReductionTraits>
inline constexpr Abilities abilities_of_method{
    .is_reorderable = std::derived_from<ReductionTraits, Reorderable>,
    .is_summation = Summation<Functor>,
    .is_reducer = IsReducer<Functor>,
    .gives_indices = ufunc_traits<Functor>::gives_indices};

/// A reducer whose rows begin with its `start()`, so that an empty row has a result.
template <class Functor>
concept StartsRows = IsReducer<Functor> && !ufunc_traits<Functor>::needs_elements;

/// A binary functor may bring a Fold of its own, as that of `multiply` does.
template <class Functor, class T>
concept BringsFold = requires { typename ufunc_traits<Functor>::template OwnFold<T>; };

template <class T>
inline constexpr bool is_type_list = false;
template <class... Ts>
inline constexpr bool is_type_list<TypeList<Ts...>> = true;

template <class Functor, bool Reorderable, class... Ts>
KOKKOS_FUNCTION auto folds_of(const void* functor, RowInfo row, TypeList<Ts...> types);

/// The type in which a reproducible reduction adds elements of type `T`.
template <class T>
struct SummandOf : std::conditional<std::same_as<T, float16>, float, T> {};

template <class Functor, class T>
KOKKOS_FUNCTION auto binned_fold_of([[maybe_unused]] const void* functor,
                                    [[maybe_unused]] RowInfo row) {
  using Total = BinnedFold<typename SummandOf<T>::type>;
  if constexpr (IsReducer<Functor>) {
    return static_cast<const Functor*>(functor)->template fold<T, Total>(row);
  } else {
    return Total{};
  }
}

template <class Functor, class T>
inline constexpr bool is_binned =
    is_reproducibly<Functor> && needs_bins(native_dtype<typename SummandOf<T>::type>);
template <class Functor, class... Ts>
inline constexpr bool is_binned<Functor, TypeList<Ts...>> = (is_binned<Functor, Ts> || ...);

/// `T` may be a TypeList.
template <class Functor, class T, bool Reorderable>
KOKKOS_FUNCTION auto fold_of([[maybe_unused]] const void* functor, [[maybe_unused]] RowInfo row) {
  if constexpr (is_type_list<T>) {
    return folds_of<Functor, Reorderable>(functor, row, T{});
  } else if constexpr (is_binned<Functor, T>) {
    return binned_fold_of<typename Functor::Plain, T>(functor, row);
  } else if constexpr (is_reproducibly<Functor>) {
    static_assert(Builtin<T>, "kufunc: ku::reproducible takes numbers, and no type of your own.");
    return fold_of<typename Functor::Plain, T, Reorderable>(functor, row);
  } else if constexpr (IsReducer<Functor>) {
    return static_cast<const Functor*>(functor)->template fold<T>(row);
  } else if constexpr (BringsFold<Functor, T>) {
    return typename Functor::template OwnFold<T>(row);
  } else {
    return UfuncFold<Functor, T, Reorderable>{{*static_cast<const Functor*>(functor)}};
  }
}

template <class Functor, bool Reorderable, class... Ts>
KOKKOS_FUNCTION auto folds_of(const void* functor, RowInfo row, TypeList<Ts...> /*types*/) {
  return side_by_side(fold_of<Functor, Ts, Reorderable>(functor, row)...);
}

template <class Functor, class T, bool Reorderable>
using FoldFor = decltype(fold_of<Functor, T, Reorderable>(nullptr, {}));

/// A product's exponent has no room in a cell, so `at` multiplies in order, as NumPy does.
template <class Functor, class T, bool Reorderable>
auto scatter_fold_of(const void* functor) {
  if constexpr (BringsFold<Functor, T>) {
    return UfuncFold<Functor, T, false>{{*static_cast<const Functor*>(functor)}};
  } else {
    return fold_of<Functor, T, Reorderable>(functor, {});
  }
}

template <class Args>
inline constexpr FoldBuild build_for =
    Args::template has<Option::where> ? FoldBuild::masked : FoldBuild::tuned;

/// The loop of type `T`, on values that are probably `Stored`. `Space` is a `KernelSpace`.
template <class Space, class Functor, bool Reorderable, class T, class Stored = T, class Cell = T,
          FoldBuild build = FoldBuild::tuned>
struct MethodLauncher {
  static void reduce(const Reduction& reduction, const void* functor) {
    run_fold<Space, false, Stored>(
        built_as<build>(fold_of<Functor, T, Reorderable>(functor, reduction.row_info())),
        reduction);
  }
  static void scan(const Reduction& reduction, const void* functor) {
    run_fold<Space, true, Stored>(
        built_as<build>(fold_of<Functor, T, Reorderable>(functor, reduction.row_info())),
        reduction);
  }
  static void scatter(const Scatter& updates, const void* functor) {
    run_scatter<Space, Cell, Stored>(
        built_as<build>(scatter_fold_of<Functor, T, Reorderable>(functor)), updates);
  }

  /// Compiles what those methods need or, with none, all three kernels.
  template <Method... method>
  static constexpr MethodLoop loop() {
    [[maybe_unused]] constexpr bool all = sizeof...(method) == 0;
    MethodLoop launches{
        .cell = native_dtype<Cell>,
        .partial_size = sizeof(Partial<typename FoldFor<Functor, T, Reorderable>::Accumulator>),
        .is_binned = is_binned<Functor, T>,
        .needs_indices = NeedsIndices<FoldFor<Functor, T, Reorderable>>};
    if constexpr (((method == Method::reduce || method == Method::reduceat) || ... || all))
      launches.reduce = &reduce;
    if constexpr (((method == Method::accumulate) || ... || all)) launches.scan = &scan;
    if constexpr (((method == Method::at) || ... || all)) {
      launches.scatter = &scatter;
      using Updating = decltype(scatter_fold_of<Functor, T, Reorderable>(nullptr));
      launches.keeps_order = !is_binned<Functor, T> && !UpdatesCommute<Updating, Cell>;
    }
    return launches;
  }
};

/// A loop whose result can be its next input.
template <class Loop>
concept Closed =
    Loop::Outputs::size == 1 &&
    std::same_as<typename Loop::Inputs, Joined<typename Loop::Outputs, typename Loop::Outputs>>;

/// In the built-in table, only addition of 4 bytes or more repays the tuned kernels.
template <class Functor, class T>
consteval FoldBuild table_build() {
  using Traits = ufunc_traits<Functor>;
  if (!Traits::is_builtin) return FoldBuild::tuned;
  if (Traits::is_addition && sizeof(T) >= 4)
    return Complex<T> ? FoldBuild::tuned : FoldBuild::masked;
  return Traits::is_costly || Complex<T> ? FoldBuild::out_of_line : FoldBuild::compact;
}

template <class Space, class Functor, bool Reorderable, class Loop, Method... method>
constexpr MethodLoop method_loop() {
  if constexpr (Closed<Loop> || IsReducer<Unrequested<Functor>>) {
    using T = Loop::Inputs::template At<0>;
    return MethodLauncher<Space, Functor, Reorderable, T, T, T,
                          table_build<Functor, T>()>::template loop<method...>();
  } else {
    return {};
  }
}

/// The methods' launch functions for each loop of a functor, in the order of their table.
template <class Space, class Functor, bool Reorderable, Method... method, class... Loops>
std::span<const MethodLoop> method_loops(std::string_view /*name*/, TypeList<Loops...> /*listed*/) {
  static constexpr std::array loops{
      method_loop<Space, Functor, Reorderable, LoopTypes<Loops>, method...>()...};
  return loops;
}

template <class Space, class Functor, bool Reorderable, Method... method, class Listed>
std::span<const MethodLoop> method_loops(std::string_view name, InLibrary<Listed> /*listed*/) {
  static const std::span loops = Functor::library_methods(name, RunsOnHost<Space>);
  return loops;
}

}  // namespace kufunc::detail
