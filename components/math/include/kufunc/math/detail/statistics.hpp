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
  using Term = T;
  using Sum = T;
  using Result = T;
  static constexpr bool is_reorderable = true;

  KOKKOS_FORCEINLINE_FUNCTION Sum lift(const Term& term, std::int64_t /*place*/) const {
    return term;
  }
  KOKKOS_FORCEINLINE_FUNCTION Sum operator()(const Sum& a, const Sum& b) const { return a + b; }
  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Sum& sum) const { return sum; }
};

/// `Total` is the Fold that adds.
template <Fold Total>
struct MeanFold : Total {
  KOKKOS_FUNCTION explicit MeanFold(LineInfo line) : count(line.terms) {}

  KOKKOS_FORCEINLINE_FUNCTION Total::Result finish(const Total::Sum& sum) const {
    return divided(Total::finish(sum), count);
  }

  std::int64_t count;
};

template <Fold Total>
struct MaskedMeanFold {
  using Term = Total::Term;
  using Result = Total::Result;
  struct Sum {
    Total::Sum total;
    std::int64_t count;
  };
  static constexpr bool is_reorderable = true;

  KOKKOS_FUNCTION explicit MaskedMeanFold(LineInfo /*line*/) {}

  KOKKOS_FORCEINLINE_FUNCTION Sum lift(const Term& term, std::int64_t place) const {
    return {Total{}.lift(term, place), place == seed_place ? 0 : 1};
  }
  KOKKOS_FORCEINLINE_FUNCTION void absorb(Sum& sum, const Term& term, std::int64_t place) const
    requires Absorbs<Total>
  {
    Total{}.absorb(sum.total, term, place);
    sum.count += place == seed_place ? 0 : 1;
  }
  KOKKOS_FORCEINLINE_FUNCTION Sum operator()(const Sum& a, const Sum& b) const {
    return {Total{}(a.total, b.total), a.count + b.count};
  }
  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Sum& sum) const {
    return divided(Total{}.finish(sum.total), sum.count);
  }
};

/// The place of the largest term, or the smallest: the first NaN if there is one, else the first.
template <class T, bool Largest>
struct ExtremeFold {
  using Term = Widened<T>;
  using Result = std::int64_t;
  struct Sum {
    Term value;
    std::int64_t place;
  };
  static constexpr bool is_reorderable = true;
  static constexpr bool needs_places = true;

  KOKKOS_FUNCTION explicit ExtremeFold(LineInfo info) : line(info) {}

  KOKKOS_FORCEINLINE_FUNCTION Sum lift(const Term& term, std::int64_t place) const {
    return {term, place};
  }
  KOKKOS_FORCEINLINE_FUNCTION Sum operator()(Sum a, Sum b) const {
    const bool takes_b = a.place == seed_place || beats(b.value, a.value) ||
                         (b.place < a.place && !beats(a.value, b.value));
    return {takes_b ? b.value : a.value, takes_b ? b.place : a.place};
  }
  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Sum& sum) const {
    return sum.place == seed_place ? line.no_index : line.first_index + sum.place;
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool beats(Term a, Term b) {
    return (Largest ? is_less(b, a) : is_less(a, b)) || (is_nan(a) && !is_nan(b));
  }

  LineInfo line;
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

/// Under a mask it has a seed, which is all that remains if nothing is selected.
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
