#pragma once

#include <kufunc/engine/detail/slot.hpp>
#include <kufunc/engine/detail/tuple.hpp>
#include <kufunc/registry/detail/loops.hpp>
#include <kufunc/views/detail/convert.hpp>

#include <cstddef>
#include <utility>

// What a kernel computes at one index, as a tree. The engine loads one element of each array (the
// leaves), and a node maps those to a value. Nesting steps therefore needs no other kernel.
namespace kufunc::detail {

template <std::size_t I>
struct Leaf {
  template <class Leaves>
  KOKKOS_FORCEINLINE_FUNCTION const auto& operator()(const Leaves& leaves) const {
    return get<I>(leaves);
  }
};

template <class Node>
inline constexpr bool is_leaf = false;
template <std::size_t I>
inline constexpr bool is_leaf<Leaf<I>> = true;

template <class T>
struct Constant {
  T value;

  template <class Leaves>
  KOKKOS_FORCEINLINE_FUNCTION const T& operator()(const Leaves& /*leaves*/) const {
    return value;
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
};

/// One ufunc applied to other nodes, each converted to the loop's type.
template <class Functor, class Loop, class... Nodes>
struct Step {
  LoopFunction<Functor, Loop> function;
  Tuple<Nodes...> nodes;

  template <class Leaves>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Leaves& leaves) const {
    return apply(leaves, typename Loop::Inputs{}, std::index_sequence_for<Nodes...>{});
  }

  template <class Leaves, class... In, std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION auto apply([[maybe_unused]] const Leaves& leaves,
                                         TypeList<In...> /*types*/,
                                         std::index_sequence<I...> /*inputs*/) const {
    return function(convert<In>(get<I>(nodes)(leaves))...);
  }
};

}  // namespace kufunc::detail
