#pragma once

#include <kufunc/core/tuple.hpp>
#include <kufunc/engine/reduce/fold.hpp>

#include <utility>

namespace kufunc::detail {

/// Folds side by side, for a lazy operand that has several results.
template <class Indices, Fold... F>
struct IndexedFolds;

template <std::size_t... I, Fold... F>
struct IndexedFolds<std::index_sequence<I...>, F...> {
  using Element = Tuple<typename F::Element...>;
  using Accumulator = Tuple<typename F::Accumulator...>;
  using Result = Tuple<typename F::Result...>;
  static constexpr bool is_reorderable = (F::is_reorderable && ...);
  static constexpr bool needs_indices = (NeedsIndices<F> || ...);

  Tuple<F...> folds;

  KOKKOS_FORCEINLINE_FUNCTION Accumulator map(const Element& element, std::int64_t index) const {
    return {{get<I>(folds).map(get<I>(element), index)}...};
  }
  KOKKOS_FORCEINLINE_FUNCTION void accumulate(Accumulator& acc, const Element& element,
                                              std::int64_t index) const
    requires(AccumulatesInPlace<F> && ...)
  {
    (get<I>(folds).accumulate(get<I>(acc), get<I>(element), index), ...);
  }
  KOKKOS_FORCEINLINE_FUNCTION Accumulator operator()(const Accumulator& earlier,
                                                     const Accumulator& later) const {
    return {{get<I>(folds)(get<I>(earlier), get<I>(later))}...};
  }
  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Accumulator& acc) const {
    return {{get<I>(folds).finish(get<I>(acc))}...};
  }
};

template <Fold... F>
KOKKOS_FUNCTION IndexedFolds<std::index_sequence_for<F...>, F...> side_by_side(const F&... folds) {
  return {{{folds}...}};
}

}  // namespace kufunc::detail
