#pragma once

#include <kufunc/core/slot.hpp>

#include <concepts>
#include <cstdint>

namespace kufunc::detail {

/// What a reduction computes. Each element becomes a `Element`, which is mapped, with its index
/// among the elements, to a `Accumulator`. Accumulators are combined, and the last is finished as a
/// `Result`.
template <class F>
concept Fold = requires(const F& fold, const typename F::Element& element,
                        const typename F::Accumulator& acc, std::int64_t index) {
  { fold.map(element, index) } -> std::same_as<typename F::Accumulator>;
  { fold(acc, acc) } -> std::same_as<typename F::Accumulator>;
  { fold.finish(acc) } -> std::same_as<typename F::Result>;
  { F::is_reorderable } -> std::convertible_to<bool>;
};

template <class F>
concept NeedsIndices = F::needs_indices;

/// A fold that neither maps nor finishes: its elements, accumulators and results are the same
/// thing.
template <class F>
concept HomogeneousFold = std::same_as<typename F::Element, typename F::Accumulator> &&
                          std::same_as<typename F::Result, typename F::Accumulator>;

/// A fold whose results may depend, by their rounding, on how the elements are grouped.
template <class F>
concept RoundingFold = F::is_reorderable && !std::integral<typename F::Accumulator>;

/// A fold whose large accumulators take an element faster than it is mapped and combined, and lose
/// no accuracy in long chains. All-zero bytes are the accumulator of no elements.
template <class F>
concept AccumulatesInPlace =
    requires(const F& fold, typename F::Accumulator& acc, const typename F::Element& element) {
      fold.accumulate(acc, element, std::int64_t{});
    };

/// One that can often take a batch of elements faster still, and says whether it did.
template <class F>
concept AccumulatesBatches = requires(const F& fold, typename F::Accumulator& acc) {
  { fold.try_accumulate_batch(acc, Kokkos::Array<typename F::Element, 1>{}) } -> std::same_as<bool>;
};

template <Fold F>
KOKKOS_FORCEINLINE_FUNCTION void accumulate(const F& fold, typename F::Accumulator& acc,
                                            const typename F::Element& element,
                                            std::int64_t index) {
  if constexpr (AccumulatesInPlace<F>) {
    fold.accumulate(acc, element, index);
  } else {
    acc = fold(acc, fold.map(element, index));
  }
}

/// The index of an initial value, which precedes every element.
inline constexpr std::int64_t initial_index = -1;

/// An accumulator of no elements or more. With this no kernel needs an identity, and an initial
/// value counts only once.
template <class Accumulator>
struct Partial {
  Slot<Accumulator> slot;
  bool is_set = false;

  KOKKOS_FORCEINLINE_FUNCTION const Accumulator& value() const { return slot.value; }

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void add(const F& fold, const Accumulator& later) {
    slot = is_set ? fold(slot.value, later) : Accumulator(later);
    is_set = true;
  }

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void accumulate(const F& fold, const F::Element& element,
                                              std::int64_t index) {
    if constexpr (AccumulatesInPlace<F>) {
      fold.accumulate(slot.value, element, index);
      is_set = true;
    } else {
      add(fold, fold.map(element, index));
    }
  }

  template <class F>
  KOKKOS_FORCEINLINE_FUNCTION void merge(const F& fold, const Partial& later) {
    if (later.is_set) add(fold, later.value());
  }
};

}  // namespace kufunc::detail
