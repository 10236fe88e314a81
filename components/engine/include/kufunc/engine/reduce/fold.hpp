#pragma once

#include <kufunc/core/slot.hpp>

#include <concepts>
#include <cstdint>

namespace kufunc::detail {

/// What a reduction computes. Each element becomes a `Term`, which is lifted, with its place among
/// the terms, to a `Sum`. Sums are combined, and the last is finished as a `Result`.
template <class F>
concept Fold = requires(const F& fold, const typename F::Term& term, const typename F::Sum& sum,
                        std::int64_t place) {
  { fold.lift(term, place) } -> std::same_as<typename F::Sum>;
  { fold(sum, sum) } -> std::same_as<typename F::Sum>;
  { fold.finish(sum) } -> std::same_as<typename F::Result>;
  { F::is_reorderable } -> std::convertible_to<bool>;
};

template <class F>
concept NeedsPlaces = F::needs_places;

/// A fold that neither lifts nor finishes: its terms, sums and results are the same thing.
template <class F>
concept GivesItsSums = std::same_as<typename F::Term, typename F::Sum> &&
                       std::same_as<typename F::Result, typename F::Sum>;

/// A fold whose results may depend, by their rounding, on how the terms are grouped.
template <class F>
concept RoundsSums = F::is_reorderable && !std::integral<typename F::Sum>;

/// A fold whose large sums take a term faster than it is lifted and combined, and lose no accuracy
/// in long chains. All-zero bytes are the sum of no terms.
template <class F>
concept Absorbs = requires(const F& fold, typename F::Sum& sum, const typename F::Term& term) {
  fold.absorb(sum, term, std::int64_t{});
};

/// One that can often take a batch of terms faster still, and says whether it did.
template <class F>
concept AbsorbsBatches = requires(const F& fold, typename F::Sum& sum) {
  { fold.absorb_at_once(sum, Kokkos::Array<typename F::Term, 1>{}) } -> std::same_as<bool>;
};

template <Fold F>
KOKKOS_FORCEINLINE_FUNCTION void add_term(const F& fold, typename F::Sum& sum,
                                          const typename F::Term& term, std::int64_t place) {
  if constexpr (Absorbs<F>) {
    fold.absorb(sum, term, place);
  } else {
    sum = fold(sum, fold.lift(term, place));
  }
}

/// The place of a seed, which precedes every term.
inline constexpr std::int64_t seed_place = -1;

/// A sum of no terms or more. With this no kernel needs an identity, and a seed counts only once.
template <class Sum>
struct Partial {
  Slot<Sum> slot;
  bool is_set = false;

  KOKKOS_FORCEINLINE_FUNCTION const Sum& value() const { return slot.value; }

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void add(const F& fold, const Sum& later) {
    slot = is_set ? fold(slot.value, later) : Sum(later);
    is_set = true;
  }

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void add_term(const F& fold, const F::Term& term,
                                            std::int64_t place) {
    if constexpr (Absorbs<F>) {
      fold.absorb(slot.value, term, place);
      is_set = true;
    } else {
      add(fold, fold.lift(term, place));
    }
  }

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void merge(const F& fold, const Partial& later) {
    if (later.is_set) add(fold, later.value());
  }
};

}  // namespace kufunc::detail
