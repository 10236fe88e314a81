#pragma once

#include <kufunc/math/detail/loop_lists.hpp>
#include <kufunc/math/detail/order.hpp>
#include <kufunc/ufunc/vectorize.hpp>

#include <cstdint>

// The reductions that are no ufunc's. Each passes for a ufunc whose functor brings its own Fold.
namespace kufunc::detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T divided(const T& total, std::int64_t count) {
  if constexpr (Complex<T>) {
    return {divided(total.real(), count), divided(total.imag(), count)};
  } else {
    return ieee::divide(total, static_cast<T>(count));
  }
}

template <class T>
struct PlainTotal {
  using Element = T;
  using Accumulator = T;
  using Result = T;
  static constexpr bool is_reorderable = true;

  KOKKOS_FORCEINLINE_FUNCTION Accumulator map(const Element& element,
                                              std::int64_t /*index*/) const {
    return element;
  }
  KOKKOS_FORCEINLINE_FUNCTION Accumulator operator()(const Accumulator& a,
                                                     const Accumulator& b) const {
    return a + b;
  }
  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Accumulator& acc) const { return acc; }
};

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
  static constexpr bool is_reorderable = true;
  static constexpr bool needs_indices = true;

  KOKKOS_FUNCTION explicit ExtremeFold(RowInfo info) : row(info) {}

  KOKKOS_FORCEINLINE_FUNCTION Accumulator map(const Element& element, std::int64_t index) const {
    return {element, index};
  }
  KOKKOS_FORCEINLINE_FUNCTION Accumulator operator()(Accumulator a, Accumulator b) const {
    const bool takes_b = a.index == initial_index || beats(b.value, a.value) ||
                         (b.index < a.index && !beats(a.value, b.value));
    return {takes_b ? b.value : a.value, takes_b ? b.index : a.index};
  }
  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Accumulator& acc) const {
    return acc.index == initial_index ? row.no_index : row.first_index + acc.index;
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool beats(Element a, Element b) {
    return (Largest ? is_less(b, a) : is_less(a, b)) || (is_nan(a) && !is_nan(b));
  }

  RowInfo row;
};

/// Only declared, to pass the checks of a ufunc's functor.
struct FoldBringer : UfuncTraits {
  template <class T>
  T operator()(T, T) const;
};

template <bool Masked>
struct Mean : FoldBringer {
  using Loops = BinaryInexactLoops;
  using ReductionTraits = WithIdentity<int>;
  template <class T, class Total = PlainTotal<Widened<T>>>
  using OwnFold = std::conditional_t<Masked, MaskedMeanFold<Total>, MeanFold<Total>>;
  static constexpr bool is_made_of_sums = true;
  static constexpr Rule rule = Rule::integers_as_float64;
};

/// Under a mask it has an initial value, which is all that remains if nothing is selected.
template <bool Largest, bool Masked>
struct Extreme : FoldBringer {
  using Loops = BinaryAllLoops;
  using ReductionTraits = std::conditional_t<Masked, WithIdentity<int>, Reorderable>;
  template <class T>
  using OwnFold = ExtremeFold<T, Largest>;
  static constexpr bool gives_indices = true;
};

template <Option kind, class... Args>
inline constexpr bool has_option = ((option_of<Args> == kind) || ...);

template <bool Masked>
using ArgMin = Extreme<false, Masked>;
template <bool Masked>
using ArgMax = Extreme<true, Masked>;

template <class Functor>
struct Statistic {};

/// The form of a statistic that suits a call's arguments.
template <template <bool> class Functor, class... Args>
KOKKOS_FUNCTION Statistic<Functor<has_option<Option::where, Args...>>> statistic() {
  static_assert(!has_option<Option::initial, Args...>,
                "kufunc: mean, argmin and argmax take no ku::initial.");
  return {};
}

}  // namespace kufunc::detail
