#pragma once

#include <kufunc/core/slot.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>

namespace kufunc::detail {

/// What a reduction, scan or scatter computes. `map` turns an `Element` and its index in the row
/// into an `Accumulator`, `operator()` combines an earlier accumulator with a later one, and
/// `finish` turns the last into a `Result`.
///
/// A fold may also declare what the concepts below ask for; `is_addition`, `is_subtraction` and
/// `is_extremum`, for scatters; `fold_block(block, accumulators)`, a host loop of its own; and the
/// `Lanes` of host_lanes.hpp.
template <class F>
concept Fold = requires(const F& fold, const typename F::Element& element,
                        const typename F::Accumulator& acc, std::int64_t index) {
  { fold.map(element, index) } -> std::same_as<typename F::Accumulator>;
  { fold(acc, acc) } -> std::same_as<typename F::Accumulator>;
  { fold.finish(acc) } -> std::same_as<typename F::Result>;
  { F::is_reorderable } -> std::convertible_to<bool>;
};

/// The base of a reorderable fold that only combines its elements, and so adds just `operator()`.
template <class T, class Acc = T>
struct SimpleFold {
  using Element = T;
  using Accumulator = Acc;
  using Result = Acc;
  static constexpr bool is_reorderable = true;

  KOKKOS_FORCEINLINE_FUNCTION Acc map(const T& element, std::int64_t /*index*/) const {
    return element;
  }
  KOKKOS_FORCEINLINE_FUNCTION Acc finish(const Acc& acc) const { return acc; }
};

template <class T, class Acc = T>
struct SumFold : SimpleFold<T, Acc> {
  KOKKOS_FORCEINLINE_FUNCTION Acc operator()(const Acc& a, const Acc& b) const { return a + b; }
};

/// Adding -0 changes no number, whereas adding 0 would turn -0 into 0.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T neutral_term() {
  return static_cast<T>(-0.0);
}

/// Such a fold uses the indices that `map` gets. Others may get any index except `initial_index`.
template <class F>
concept NeedsIndices = F::needs_indices;

/// Such a fold keeps one element, as the accumulator `{value, index}`. A later element replaces an
/// earlier one only if it `beats` it.
template <class F>
concept PicksElement = requires(const typename F::Element& element) {
  { F::beats(element, element) } -> std::same_as<bool>;
};

/// The index of the initial value, which precedes every element.
inline constexpr std::int64_t initial_index = -1;

/// Such a fold's initial value stands for no element, and changes no accumulator that has one.
template <class F>
concept StartsEmpty = F::starts_empty;

/// A scan assumes that such a fold's `map` and `finish` change nothing.
template <class F>
concept HomogeneousFold = std::same_as<typename F::Element, typename F::Accumulator> &&
                          std::same_as<typename F::Result, typename F::Accumulator>;

/// The results may depend, by their rounding, on how the elements are grouped.
template <class F>
concept RoundingFold = F::is_reorderable && !std::integral<typename F::Accumulator>;

/// A large accumulator may take an element faster in place than by `map` and `operator()`. It must
/// then lose no accuracy in long chains, and be empty when all its bytes are zero.
template <class F>
concept AccumulatesInPlace =
    requires(const F& fold, typename F::Accumulator& acc, const typename F::Element& element) {
      fold.accumulate(acc, element, std::int64_t{});
    };

/// Such a fold may try to take a batch faster: those elements that have a bit in a mask. It returns
/// false if it took none. An empty accumulator's bytes are zero.
template <class F>
concept AccumulatesBatches = requires(const F& fold, typename F::Accumulator& acc) {
  {
    fold.try_accumulate_batch(acc, Kokkos::Array<typename F::Element, 1>{}, 1U)
  } -> std::same_as<bool>;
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

/// Kernels leave out their specialised paths for such a fold. See FoldBuild.
template <class F>
concept Compact = F::is_compact;

/// Kernels have specialised paths for such a fold's masks. See FoldBuild.
template <class F>
concept ExpectsMask = F::expects_mask;

/// An accumulator that may be empty. With it no kernel needs an identity, and an initial value
/// counts only once.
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
