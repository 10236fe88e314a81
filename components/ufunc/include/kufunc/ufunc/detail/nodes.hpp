#pragma once

#include <kufunc/call/ufunc_traits.hpp>
#include <kufunc/core/operand_set.hpp>
#include <kufunc/core/slot.hpp>
#include <kufunc/core/tuple.hpp>
#include <kufunc/scalars/convert.hpp>
#include <kufunc/types/detail/loop_types.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <utility>

// What a kernel computes at one index, as a tree. The engine loads one element of each array (the
// leaves), and a node maps those to a value. Nesting steps therefore needs no other kernel. A node
// lists its own `Leaves`, and `value<First>` is told where among all of them they start.
// A gather reads some arrays by itself, so a node also has a `usage`, which counts all of them.
namespace kufunc::detail {

/// What holds for a node and all below it, as bits.
enum NodeTraits : std::uint8_t {
  checks_data = 1,    ///< it needs `check`
  attaches = 2,       ///< it needs `attach`
  has_batches = 4,    ///< some step is much faster on whole arrays
  is_observable = 8,  ///< it may not be evaluated where its value is not needed
  may_vary = 16,      ///< it calls a user's functor, which might answer differently each time
  has_shifts = 32,    ///< it has a `roll` or `pad` that `unshifted` can remove
  is_opaque = 64      ///< some step, a root too, is a user's functor, whose cost is unknown
};

/// The arrays that a node and all below it read.
struct LeafUsage {
  std::size_t held = 0;
  OperandSet loaded;     ///< those that the engine loads
  int depth = 0;         ///< the most table axes of any
  OperandSet checked{};  ///< those of the loaded ones that `check` may read

  constexpr LeafUsage all_checked_if(bool holds) const {
    return {held, loaded, depth, holds ? loaded : checked};
  }

  friend constexpr LeafUsage operator+(LeafUsage a, LeafUsage b) {
    a.loaded.insert_from(a.held, b.loaded);
    a.checked.insert_from(a.held, b.checked);
    return {a.held + b.held, a.loaded, std::max(a.depth, b.depth), a.checked};
  }
};

/// The leaves of an expression in which nothing `may_vary`, so that what was checked still holds.
template <class Loaded>
struct Repeatable {
  const Loaded& leaves;
};

template <std::size_t I, class Loaded>
KOKKOS_FORCEINLINE_FUNCTION const auto& get(const Repeatable<Loaded>& repeatable) {
  return get<I>(repeatable.leaves);
}

template <class Loaded>
inline constexpr bool is_repeatable = false;
template <class Loaded>
inline constexpr bool is_repeatable<Repeatable<Loaded>> = true;

template <class T>
struct Leaf {
  using Leaves = TypeList<T>;
  static constexpr LeafUsage usage{1, {1}};
  static constexpr unsigned traits = 0;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION const auto& value(const Loaded& leaves) const {
    return get<First>(leaves);
  }
};

template <class T>
struct Constant {
  using Leaves = TypeList<>;
  static constexpr LeafUsage usage{};
  static constexpr unsigned traits = 0;

  T constant;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION const T& value(const Loaded& /*leaves*/) const {
    return constant;
  }
};

template <class Node>
inline constexpr bool is_constant = false;
template <class T>
inline constexpr bool is_constant<Constant<T>> = true;

/// Some nodes, whose leaves follow each other.
template <class... Nodes>
struct Branches {
  using Leaves = Joined<typename Nodes::Leaves...>;
  static constexpr LeafUsage usage = (LeafUsage{} + ... + Nodes::usage);
  static constexpr unsigned traits = (0U | ... | Nodes::traits);

  template <std::size_t I>
  static constexpr std::size_t offset = [] {
    constexpr std::array<std::size_t, sizeof...(Nodes)> counts{Nodes::Leaves::size...};
    return std::accumulate(counts.begin(), counts.begin() + I, std::size_t{0});
  }();

  template <std::size_t I>
  static constexpr std::size_t held_offset = [] {
    constexpr std::array<std::size_t, sizeof...(Nodes)> counts{Nodes::usage.held...};
    return std::accumulate(counts.begin(), counts.begin() + I, std::size_t{0});
  }();

  Tuple<Nodes...> nodes;

  template <std::size_t First, std::size_t I, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) branch(const Loaded& leaves) const {
    return get<I>(nodes).template value<First + offset<I>>(leaves);
  }
};

/// A functor under one loop's types: a map from those inputs to a Tuple of those outputs.
template <class Functor, class Loop, class Inputs = Loop::Inputs, class Outputs = Loop::Outputs>
struct LoopFunction;

template <class Functor, class Loop, class... In, class... Out>
struct LoopFunction<Functor, Loop, TypeList<In...>, TypeList<Out...>> {
  Functor functor;

  KOKKOS_FORCEINLINE_FUNCTION Tuple<Out...> operator()(const In&... inputs) const {
    if constexpr (Loop::returns) {
      return {{convert<Out>(functor(inputs...))}...};
    } else {
      return through_references(std::index_sequence_for<Out...>{}, inputs...);
    }
  }

  template <std::size_t... O>
  KOKKOS_FORCEINLINE_FUNCTION Tuple<Out...> through_references(
      std::index_sequence<O...> /*outputs*/, const In&... inputs) const {
    Tuple<Slot<Out>...> results{};
    functor(inputs..., get<O>(results).value...);
    return {{get<O>(results).value}...};
  }

  /// On a host, a functor may offer `batch(result, count, inputs...)` for whole arrays.
  static constexpr bool offers_batch = requires(Out*... result, const In*... inputs) {
    ufunc_traits<Functor>::batch(result..., std::int64_t{}, inputs...);
  };
};

/// Integer `power`, with an exponent that may be negative.
template <class Functor, class Loop>
concept ChecksExponent = ufunc_traits<Functor>::rule == Rule::checks_exponent &&
                         std::signed_integral<typename Loop::Inputs::template At<1>>;

/// One ufunc applied to other nodes, each converted to the loop's type.
template <class Functor, class Loop, class... Nodes>
struct Step : Branches<Nodes...> {
  using Function = LoopFunction<Functor, Loop>;
  using Inputs = Loop::Inputs;
  static constexpr unsigned traits = Branches<Nodes...>::traits |
                                     (Function::offers_batch ? has_batches : 0) |
                                     (ufunc_traits<Functor>::is_builtin ? 0 : is_opaque);

  Function function;

  template <std::size_t First, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION auto results(const Loaded& leaves) const {
    return apply<First>(leaves, Inputs{}, std::index_sequence_for<Nodes...>{});
  }

  template <std::size_t First, class Loaded, class... In, std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION auto apply([[maybe_unused]] const Loaded& leaves,
                                         TypeList<In...> /*types*/,
                                         std::index_sequence<I...> /*inputs*/) const {
    return function(convert<In>(this->template branch<First, I>(leaves))...);
  }
};

}  // namespace kufunc::detail
