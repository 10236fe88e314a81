#pragma once

#include <kufunc/engine/reduce/fold.hpp>
#include <kufunc/math/detail/loop_lists.hpp>
#include <kufunc/math/detail/order.hpp>
#include <kufunc/math/detail/statistics_lanes.hpp>
#include <kufunc/ufunc/vectorize.hpp>

#include <cstdint>

// The built-in reducers. They give the engine its Fold directly, since they need to know a row's
// length or first index, which `ku::reducer` does not offer.
namespace kufunc::detail {

template <class T, class Count>
KOKKOS_FORCEINLINE_FUNCTION T divided(const T& total, Count count) {
  if constexpr (Complex<T>) {
    return {divided(total.real(), count), divided(total.imag(), count)};
  } else {
    return ieee::divide(total, static_cast<T>(count));
  }
}

/// `Total` is the Fold that adds.
template <Fold Total>
struct MeanFold : Total {
  KOKKOS_FUNCTION explicit MeanFold(RowInfo row) : count(row.length) {}

  KOKKOS_FORCEINLINE_FUNCTION Total::Result finish(const Total::Accumulator& acc) const {
    return divided(Total::finish(acc), count);
  }

  std::int64_t count;
};

template <Fold Total>
struct MaskedMeanFold {
  using Element = Total::Element;
  using Result = Total::Result;
  struct Accumulator {
    Total::Accumulator total;
    std::int64_t count;
  };
  using Lanes = std::conditional_t<FillsLanes<typename Total::Accumulator>,
                                   MeanLanes<Total, Accumulator>, void>;
  static constexpr bool is_reorderable = true;

  KOKKOS_FUNCTION explicit MaskedMeanFold(RowInfo /*row*/) {}

  KOKKOS_FORCEINLINE_FUNCTION Accumulator map(const Element& element, std::int64_t index) const {
    return {Total{}.map(element, index), index == initial_index ? 0 : 1};
  }
  KOKKOS_FORCEINLINE_FUNCTION void accumulate(Accumulator& acc, const Element& element,
                                              std::int64_t index) const
    requires AccumulatesInPlace<Total>
  {
    Total{}.accumulate(acc.total, element, index);
    acc.count += index == initial_index ? 0 : 1;
  }
  KOKKOS_FORCEINLINE_FUNCTION Accumulator operator()(const Accumulator& a,
                                                     const Accumulator& b) const {
    return {Total{}(a.total, b.total), a.count + b.count};
  }
  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Accumulator& acc) const {
    return divided(Total{}.finish(acc.total), acc.count);
  }
};

/// The index of the largest element, or the smallest: the first NaN if there is one, else the
/// first.
template <class T, bool Largest>
struct ExtremeFold {
  using Element = Widened<T>;
  using Result = std::int64_t;
  struct Accumulator {
    Element value;
    std::int64_t index;
  };
  using Lanes =
      std::conditional_t<FillsLanes<Element>, ExtremeLanes<Element, Largest, Accumulator>, void>;
  static constexpr bool is_reorderable = true;
  static constexpr bool needs_indices = true;
  static constexpr bool starts_empty = true;

  KOKKOS_FUNCTION explicit ExtremeFold(RowInfo info) : row(info) {}

  KOKKOS_FORCEINLINE_FUNCTION Accumulator map(const Element& element, std::int64_t index) const {
    return {element, index};
  }
  KOKKOS_FORCEINLINE_FUNCTION Accumulator operator()(Accumulator a, Accumulator b) const {
    KOKKOS_IF_ON_HOST((if constexpr (FillsLanes<Element>) return Lanes::better_of(a, b);))
    // All three tests are made first, or a device would branch on each, and its threads diverge.
    const bool b_wins = beats(b.value, a.value);
    const bool a_wins = beats(a.value, b.value);
    const bool b_is_first = b.index < a.index;
    const bool takes_b = a.index == initial_index || b_wins || (b_is_first && !a_wins);
    return {takes_b ? b.value : a.value, takes_b ? b.index : a.index};
  }
  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Accumulator& acc) const {
    return acc.index == initial_index ? row.no_index : row.first_index + acc.index;
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool beats(Element a, Element b) {
    if constexpr (Complex<Element>) {
      return (Largest ? is_less(b, a) : is_less(a, b)) || (is_nan(a) && !is_nan(b));
    } else {
      const bool holds_out = Largest ? is_less_or_equal(a, b) : is_less_or_equal(b, a);
      const bool is_unbeatable = is_nan(b);
      return !holds_out && !is_unbeatable;
    }
  }

  RowInfo row;
};

/// Their loops take only numbers, and their folds take every number.
struct BuiltinReducer : UfuncTraits {
  static constexpr bool is_reducer = true;

  template <class T>
  static consteval bool check_element() {
    return true;
  }
};

/// Without a mask the row's length is known, so the accumulator need not count.
template <bool Masked = false>
struct Mean : BuiltinReducer {
  using WithMask = Mean<true>;
  static constexpr bool is_made_of_sums = true;
  static constexpr Rule rule = Rule::integers_as_float64;

  template <class T, class Total = SumFold<Widened<T>>>
  KOKKOS_FUNCTION static auto fold(RowInfo row) {
    return std::conditional_t<Masked, MaskedMeanFold<Total>, MeanFold<Total>>(row);
  }
};

/// An empty row is an error, but a row that a mask has emptied gives `no_index`.
template <bool Largest, bool Masked = false>
struct ArgExtreme : BuiltinReducer {
  using WithMask = ArgExtreme<Largest, true>;
  static constexpr bool needs_elements = !Masked;
  static constexpr bool gives_indices = true;

  template <class T>
  KOKKOS_FUNCTION static ExtremeFold<T, Largest> fold(RowInfo row) {
    return ExtremeFold<T, Largest>(row);
  }
};

template <class T>
using MeanLoop = T(T);

template <class T>
using IndexLoop = std::int64_t(T);

using MeanLoops = ForEach<MeanLoop, InexactTypes>;
using IndexLoops = ForEach<IndexLoop, BitTypes, InexactTypes>;

}  // namespace kufunc::detail
