#pragma once

#include <kufunc/ufunc/detail/batch.hpp>
#include <kufunc/ufunc/detail/nodes.hpp>

#include <concepts>
#include <cstdint>

namespace kufunc::detail {

struct Unmasked {};

/// The engine's Body for a step, with its results converted to the outputs' types.
template <class Root, class Mask, class Leaves, class Results, bool TakesScalars = false>
struct ExpressionBody;

template <class Root, class Mask, class... In, class... Out, bool TakesScalars>
struct ExpressionBody<Root, Mask, TypeList<In...>, TypeList<Out...>, TakesScalars> {
  using Inputs = Tuple<In...>;
  using Outputs = Tuple<Out...>;
  static constexpr bool takes_scalars = TakesScalars;

  Root root;
  Mask mask;

  KOKKOS_FORCEINLINE_FUNCTION bool selects(const Inputs& leaves) const
    requires(!std::same_as<Mask, Unmasked>)
  {
    return mask(leaves);
  }

  KOKKOS_FORCEINLINE_FUNCTION Outputs operator()(const Inputs& leaves) const {
    return stored(root(leaves));
  }

  template <std::size_t... O, class... Results>
  KOKKOS_FORCEINLINE_FUNCTION static Outputs stored(
      IndexedTuple<std::index_sequence<O...>, Results...> results) {
    return {{convert<Out>(get<O>(results))}...};
  }

  void run(const Tuple<const In*...>& sources, const Tuple<Out*...>& targets,
           std::int64_t count) const
    requires has_batches<Root>
  {
    run_in_batches(root, std::make_index_sequence<decltype(Root::nodes)::size>{}, sources,
                   get<0>(targets), count);
  }
};

}  // namespace kufunc::detail
