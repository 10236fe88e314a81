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
  using Term = Tuple<typename F::Term...>;
  using Sum = Tuple<typename F::Sum...>;
  using Result = Tuple<typename F::Result...>;
  static constexpr bool is_reorderable = (F::is_reorderable && ...);
  static constexpr bool needs_places = (NeedsPlaces<F> || ...);

  Tuple<F...> folds;

  KOKKOS_FORCEINLINE_FUNCTION Sum lift(const Term& term, std::int64_t place) const {
    return {{get<I>(folds).lift(get<I>(term), place)}...};
  }
  KOKKOS_FORCEINLINE_FUNCTION void absorb(Sum& sum, const Term& term, std::int64_t place) const
    requires(Absorbs<F> && ...)
  {
    (get<I>(folds).absorb(get<I>(sum), get<I>(term), place), ...);
  }
  KOKKOS_FORCEINLINE_FUNCTION Sum operator()(const Sum& earlier, const Sum& later) const {
    return {{get<I>(folds)(get<I>(earlier), get<I>(later))}...};
  }
  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Sum& sum) const {
    return {{get<I>(folds).finish(get<I>(sum))}...};
  }
};

template <Fold... F>
KOKKOS_FUNCTION IndexedFolds<std::index_sequence_for<F...>, F...> side_by_side(const F&... folds) {
  return {{{folds}...}};
}

}  // namespace kufunc::detail
