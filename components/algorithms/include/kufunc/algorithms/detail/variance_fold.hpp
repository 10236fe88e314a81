#pragma once

#include <kufunc/math/detail/weighted_mean.hpp>
#include <kufunc/math/op/power.hpp>

#include <Kokkos_BitManipulation.hpp>

#include <cstdint>
#include <type_traits>

KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

/// Under fast math, Clang allows an infinity only in precise code.
KOKKOS_INLINE_FUNCTION double overflowed_squares() { return ieee::infinity<double>(); }

}  // namespace kufunc::detail
KUFUNC_END_PRECISE

namespace kufunc::detail {

/// The real part of `conj(a) * b`.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION double inner_product(const T& a, const T& b) {
  if constexpr (Complex<T>) {
    return a.real() * b.real() + a.imag() * b.imag();
  } else {
    return a * b;
  }
}

/// The weighted sums of some elements' deviations from a centre, and of their squares. Moving the
/// centre needs no division, but loses digits in proportion to how far it lies from their mean.
template <class T>
struct Deviations {
  T centre;
  double weight;
  /// The compiler may drop the addition of -0, but not that of +0.
  T sum = -T{};
  double squares = -0.;

  KOKKOS_FORCEINLINE_FUNCTION Deviations about(const T& other) const {
    const T step = centre - other;
    const T moved = sum + weight * step;
    return {other, weight, moved, squares + inner_product(step, sum + moved)};
  }

  /// Both have the same centre.
  KOKKOS_FORCEINLINE_FUNCTION Deviations operator+(const Deviations& other) const {
    return {centre, weight + other.weight, sum + other.sum, squares + other.squares};
  }

  /// Whether moving to the mean would cancel less than nine tenths of the squares.
  KOKKOS_FORCEINLINE_FUNCTION bool is_centred() const {
    return inner_product(sum, sum) <= 0.9 * weight * squares;
  }

  /// The sum of the squares about the mean.
  KOKKOS_FORCEINLINE_FUNCTION double spread() const {
    const auto is_finite = [](const T& x) {
      return ieee::isfinite(Kokkos::real(x)) && ieee::isfinite(Kokkos::imag(x));
    };
    if (!is_finite(centre) || !is_finite(sum)) return not_a_number<double>();
    // Finite elements whose squares overflow may have left the difference of two infinities.
    if (!ieee::isfinite(squares)) return overflowed_squares();
    return weight == 0 ? squares : Kokkos::max(squares - inner_product(sum, sum / weight), 0.);
  }
};

/// From a sum of squares and its weight to a variance, or with `TakesRoot` a standard deviation.
template <class T, bool TakesRoot>
struct SpreadQuotient {
  using Result = T;

  double ddof;
  bool needs_freedom;  ///< NumPy's `nanvar` gives NaN where its `var` divides by 0

  KOKKOS_FORCEINLINE_FUNCTION T operator()(double squares, double weight) const {
    const double freedom = weight - ddof;
    if (weight == 0 || (needs_freedom && freedom <= 0)) return convert<T>(not_a_number<double>());
    const double variance = ieee::divide(squares, freedom < 0 ? 0 : freedom);
    return convert<T>(TakesRoot ? op::sqrt{}(variance) : variance);
  }
};

template <class T>
inline constexpr bool is_sample = false;
template <class T>
inline constexpr bool is_sample<Sample<T>> = true;

/// A variance in one pass, of numbers or of samples.
template <class T, class Finish>
struct VarianceFold {
  using Element = T;
  using Value = DoublePrecision<typename SummandOf<T>::type>;
  using Accumulator = Deviations<Value>;
  using Result = Finish::Result;
  using Lanes = std::conditional_t<FillsLanes<T>, VarianceLanes<T, Accumulator>, void>;
  static constexpr bool is_reorderable = true;
  static constexpr bool starts_empty = !is_sample<T>;

  /// Kernels add up to this many elements at a time to a lane, which keeps its centre for them.
  static constexpr double max_group = 4;

  Finish result_of;

  KOKKOS_FORCEINLINE_FUNCTION Accumulator map(const T& element,
                                              [[maybe_unused]] std::int64_t index) const {
    if constexpr (is_sample<T>) {
      return {element.value, element.weight};
    } else {
      return {convert<Value>(element), index == initial_index ? 0. : 1.};
    }
  }

  /// Whether adding `b` about the centre of `a` loses only digits that the result does not need.
  KOKKOS_FORCEINLINE_FUNCTION static bool keeps_centre(const Accumulator& a, const Accumulator& b) {
    if constexpr (is_sample<T>) {
      return b.weight >= 0 && b.weight <= a.weight && a.weight > 0 && a.is_centred();
    } else if constexpr (sizeof(T) < sizeof(Value)) {
      // A centre that is one of n elements loses at most log2 n bits, and double has 29 to spare.
      return b.weight <= max_group || a.weight + b.weight <= 4096;
    } else {
      return b.weight <= max_group && (a.weight <= 4 * max_group || a.is_centred());
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Accumulator operator()(Accumulator a, const Accumulator& b) const {
    if (keeps_centre(a, b)) {
      if constexpr (!is_sample<T>) a.centre = a.weight == 0 ? b.centre : a.centre;
      return a + b.about(a.centre);
    }
    // The lighter part may be far off, as a fill value with no weight is.
    const Value pivot = Kokkos::abs(a.weight) >= Kokkos::abs(b.weight) ? a.centre : b.centre;
    const Accumulator rough = a.about(pivot) + b.about(pivot);
    const Value mean = rough.weight == 0 ? pivot : pivot + rough.sum / rough.weight;
    return a.about(mean) + b.about(mean);
  }

  /// One test of the centre serves the whole batch, which leaves three operations for an element.
  template <std::size_t Count>
  KOKKOS_FORCEINLINE_FUNCTION bool try_accumulate_batch(Accumulator& acc,
                                                        const Kokkos::Array<T, Count>& elements,
                                                        unsigned selected) const {
    if constexpr (is_sample<T>) {
      // Weights of 0 and 1 are those of a mask, and so of `skip_nan`.
      Kokkos::Array<decltype(T::value), Count> values;
      bool are_flags = acc.weight == 0 || acc.weight >= 1;
      KUFUNC_UNROLL
      for (std::size_t i = 0; i < Count; ++i) {
        values[i] = elements[i].value;
        const bool is_void = elements[i].weight == 0 && elements[i].value == 0;
        are_flags = are_flags && (is_void || elements[i].weight == 1);
        selected &= is_void ? ~(1U << i) : ~0U;
      }
      // A NaN that had no weight still spoils the result, so it must stay the centre.
      const bool is_empty = acc.squares == 0 && acc.centre == Value{};
      if (!are_flags || selected == 0 || (acc.weight == 0 && !is_empty)) return false;
      add_batch(acc, values, selected);
    } else {
      add_batch(acc, elements, selected);
    }
    return true;
  }

  template <class Number, std::size_t Count>
  KOKKOS_FORCEINLINE_FUNCTION static void add_batch(Accumulator& acc,
                                                    const Kokkos::Array<Number, Count>& numbers,
                                                    unsigned selected) {
    const auto is_selected = [&](std::size_t i) { return (selected >> i & 1U) != 0; };
    if (acc.weight == 0) {
      Number centre = numbers[0];
      KUFUNC_UNROLL
      for (std::size_t i = 1; i < Count; ++i) centre = is_selected(i) ? numbers[i] : centre;
      acc.centre = convert<Value>(centre);
    } else if (!acc.is_centred()) {
      acc = acc.about(acc.centre + acc.sum / acc.weight);
    }
    Accumulator batch{acc.centre,
                      static_cast<double>(Kokkos::Experimental::popcount_builtin(selected))};
    KUFUNC_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      if (!is_selected(i)) continue;
      const Value deviation = convert<Value>(numbers[i]) - batch.centre;
      batch.sum += deviation;
      batch.squares += inner_product(deviation, deviation);
    }
    acc = acc + batch;
  }

  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Accumulator& acc) const {
    return result_of(acc.spread(), acc.weight);
  }
};

template <class T>
using RealPart = decltype(PartOf<0>{}(std::declval<T>()));

/// The result has the elements' real type, unless `Result` names one.
template <bool TakesRoot, class Result = void>
struct Variance : BuiltinReducer {
  static constexpr Rule rule = Rule::integers_as_float64;

  double ddof;
  bool needs_freedom;

  template <class T>
  KOKKOS_FUNCTION auto fold(RowInfo /*row*/) const {
    using Own = std::conditional_t<std::is_void_v<Result>, T, Result>;
    return VarianceFold<T, SpreadQuotient<RealPart<Own>, TakesRoot>>{{ddof, needs_freedom}};
  }
};

template <class T>
using VarianceLoop = RealPart<T>(T);

using VarianceLoops = ForEach<VarianceLoop, InexactTypes>;

/// The samples of the second pass of a reproducible variance.
template <bool SkipsNan>
struct MakeSquaredDeviation : MakeSample<SkipsNan> {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Sample<double> operator()(T x, double weight, T mean) const {
    if (SkipsNan && is_nan(x)) return {0, 0};
    const double real = Kokkos::real(x - mean);
    const double imaginary = Kokkos::imag(x - mean);
    return {unfused_product(real, real) + unfused_product(imaginary, imaginary), weight};
  }
};

}  // namespace kufunc::detail
