#pragma once

#include <kufunc/ufunc/detail/batch.hpp>
#include <kufunc/ufunc/detail/nodes.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

KUFUNC_BEGIN_VECTOR_LOOPS

namespace kufunc::detail {

struct Unmasked {
  using Leaves = TypeList<>;
  static constexpr LeafUsage usage{};
  static constexpr unsigned traits = 0;
};

/// The leaves at one index of a host's arrays. Each is loaded where it is used, since loading many
/// at once would spill them from the registers.
template <class Sources>
struct LeavesAt {
  const Sources& sources;
  std::int64_t index;
};

template <std::size_t I, class Sources>
KOKKOS_FORCEINLINE_FUNCTION const auto& get(const LeavesAt<Sources>& leaves) {
  return get<I>(leaves.sources)[leaves.index];
}

/// Whether a root only copies the elements of one table, with no conversion to its `Out`.
template <class Root, class... Out>
inline constexpr bool is_plain_gather = false;

/// The engine's Body for a node's `results`, converted to the outputs' types. The mask's leaves
/// follow the root's.
template <class Root, class Mask, class Results, bool TakesScalars = false,
          class Leaves = Joined<typename Root::Leaves, typename Mask::Leaves>>
struct ExpressionBody;

template <class Root, class Mask, class... Out, bool TakesScalars, class... In>
struct ExpressionBody<Root, Mask, TypeList<Out...>, TakesScalars, TypeList<In...>> {
  using Inputs = Tuple<In...>;
  using Outputs = Tuple<Out...>;
  using Stored = TypeList<Out...>;
  static constexpr bool takes_scalars = TakesScalars;
  static constexpr bool is_masked = !std::same_as<Mask, Unmasked>;
  static constexpr bool has_own_loop =
      (RunsInBatches<Root> || sizeof...(In) > HostTuning::Map::max_loaded_inputs) &&
      sizeof...(Out) == 1;
  static constexpr bool may_be_costly =
      (Root::traits & is_opaque) != 0 || (std::same_as<Out, float16> || ...);
  static constexpr bool gathers_only = !is_masked && is_plain_gather<Root, Out...>;
  static constexpr bool is_pure = (Root::traits & is_observable) == 0;

  /// Only an expression with indices gains by knowing that it is repeatable.
  using Given =
      std::conditional_t<((Root::traits | Mask::traits) & (checks_data | may_vary)) == checks_data,
                         Repeatable<Inputs>, const Inputs&>;

  Root root;
  Mask mask;

  KOKKOS_FORCEINLINE_FUNCTION bool selects(const Inputs& leaves) const
    requires is_masked
  {
    Given given{leaves};
    return mask.template value<Root::Leaves::size>(given);
  }

  KOKKOS_FORCEINLINE_FUNCTION Outputs operator()(const Inputs& leaves) const {
    Given given{leaves};
    return stored(root.template results<0>(given));
  }

  template <std::size_t... O, class... Results>
  KOKKOS_FORCEINLINE_FUNCTION static Outputs stored(
      IndexedTuple<std::index_sequence<O...>, Results...> results) {
    return {{convert<Out>(get<O>(results))}...};
  }

  const std::byte* source(const Inputs& leaves) const
    requires gathers_only
  {
    Given given{leaves};
    return get<0>(root.nodes).template source<0>(given);
  }

  void run(const Tuple<const In*...>& sources, const Tuple<Out*...>& targets,
           std::int64_t count) const
    requires has_own_loop
  {
    if constexpr (RunsInBatches<Root>) {
      run_in_batches(root, sources, get<0>(targets), count);
    } else {
      KUFUNC_INDEPENDENT_ITERATIONS
      for (std::int64_t at = 0; at < count; ++at)
        get<0>(targets)[at] =
            get<0>(stored(root.template results<0>(LeavesAt<Tuple<const In*...>>{sources, at})));
    }
  }
};

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
