#pragma once

#include <kufunc/math/detail/statistics.hpp>
#include <kufunc/ufunc/lazy_sources.hpp>

#include <type_traits>

// For `weights`, a lazy step pairs each element with its weight, and a reducer takes those samples.
// `skip_nan` mostly goes the same way, with a weight of 0 for a NaN.
namespace kufunc::detail {

/// Statistics of samples are computed in this type, whatever their result's.
template <class T>
using DoublePrecision = std::conditional_t<Complex<T>, Kokkos::complex<double>, double>;

template <class T>
struct Sample {
  T value;
  double weight;
};

template <class T>
struct SummandOf<Sample<T>> : std::type_identity<T> {};

template <bool SkipsNan>
struct MakeSample : UfuncTraits {
  static constexpr bool is_builtin = true;
  static constexpr bool ends_rounded = true;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Sample<T> operator()(T x, double weight) const {
    const bool is_skipped = SkipsNan && is_nan(x);
    return {is_skipped ? T{} : x, is_skipped ? 0 : weight};
  }
};

/// What becomes of a weighted sum and its weight.
template <class T>
struct Quotient {
  using Result = T;

  template <class Total>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const Total& total, double weight) const {
    return convert<T>(divided(total, weight));
  }
};

/// `Total` is the Fold that adds.
template <Fold Total, class Finish>
struct WeightedSumFold {
  using Value = Total::Element;
  using Element = Sample<Value>;
  using Result = Finish::Result;
  struct Accumulator {
    Total::Accumulator total;
    Total::Accumulator weight;
  };
  static constexpr bool is_reorderable = true;

  Finish result_of;

  KOKKOS_FORCEINLINE_FUNCTION Accumulator map(const Element& sample, std::int64_t index) const {
    return {Total{}.map(weighted(sample), index), Total{}.map(Value(sample.weight), index)};
  }
  KOKKOS_FORCEINLINE_FUNCTION void accumulate(Accumulator& acc, const Element& sample,
                                              std::int64_t index) const
    requires AccumulatesInPlace<Total>
  {
    Total{}.accumulate(acc.total, weighted(sample), index);
    Total{}.accumulate(acc.weight, Value(sample.weight), index);
  }
  KOKKOS_FORCEINLINE_FUNCTION Accumulator operator()(const Accumulator& a,
                                                     const Accumulator& b) const {
    return {Total{}(a.total, b.total), Total{}(a.weight, b.weight)};
  }
  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Accumulator& acc) const {
    return result_of(Total{}.finish(acc.total), convert<double>(Total{}.finish(acc.weight)));
  }

  /// A reproducible sum needs the same product on every backend.
  KOKKOS_FORCEINLINE_FUNCTION static Value weighted(const Element& sample) {
    if constexpr (Complex<Value>) {
      return {unfused_product(sample.value.real(), sample.weight),
              unfused_product(sample.value.imag(), sample.weight)};
    } else {
      return unfused_product(sample.value, sample.weight);
    }
  }
};

template <class Finish>
struct WeightedSum : BuiltinReducer {
  static constexpr bool is_made_of_sums = true;

  Finish finish;

  template <class T, class Total = SumFold<typename SummandOf<T>::type>>
  KOKKOS_FUNCTION WeightedSumFold<Total, Finish> fold(RowInfo /*row*/) const {
    return {finish};
  }
};

/// The operand in `weights`, or else 1.
template <class Args>
decltype(auto) weights_of([[maybe_unused]] const Args& args) {
  if constexpr (Args::template has<Option::weights>) {
    return (args.template option<Option::weights>()->weights);
  } else {
    return 1;
  }
}

template <class Args>
using WeightsOf = std::remove_cvref_t<decltype(weights_of(std::declval<Args>()))>;

template <class Args>
consteval bool check_samples() {
  using Values = Args::Inputs::template At<0>;
  using Weights = WeightsOf<Args>;
  // clang-format off
  KUFUNC_REQUIRE(!is_any_view<Weights> && !RunTimeTypes<Args>, "ku::skip_nan and ku::weights need static types: give an AnyView its type with .as<T, Rank>().")
  KUFUNC_REQUIRE(value_count<Values> == 1 && Builtin<ValueOf<Values>>, "ku::skip_nan and ku::weights take one array of numbers.")
  KUFUNC_REQUIRE(value_count<Weights> == 1 && Builtin<ValueOf<Weights>> && !Complex<ValueOf<Weights>>, "weights must be real numbers.")
  return true;
  // clang-format on
}

/// Whether a reducer of samples can take a call, once the options in `own` are dealt with.
template <class Args, Option... own>
consteval bool takes_samples() {
  using Rest = decltype(without<Option::weights, own...>(std::declval<Args>()));
  if constexpr (check_argument_order<Args>()) {
    if constexpr (MethodArguments<Method::reduce, Rest, abilities_of_method<Mean<>, Reorderable>>)
      return check_samples<Args>();
  }
  return false;
}

/// The type of a mean: as `mean` would choose it for the product of the elements and the weights.
template <class Args>
consteval auto mean_type() {
  using Promoted =
      decltype(chosen_type<typename Args::Inputs::template At<0>, WeightsOf<Args>>())::type;
  using Own = std::conditional_t<MayBeNan<Promoted>, Promoted, double>;
  using Stored = ValueOf<typename VariableOrArray<
      typename Joined<OutputsOf<Args>, TypeList<Typed<Own>>>::template At<0>>::type>;
  if constexpr (Args::template has<Option::dtype>) {
    static_assert(MayBeNan<ForcedType<Args>>,
                  "kufunc: no loop of this reducer takes elements of this type.");
    return std::type_identity<ForcedType<Args>>{};
  } else {
    return chosen_type<Typed<Own>, Typed<Stored>>();
  }
}

template <class Args>
using MeanType = decltype(mean_type<Args>())::type;

/// Reduces `make(element, weight, more...)`, which is a `Sample<T>`, by the call's other options.
template <class T, class Args, class Reduce, class Make, class... More>
auto reduce_samples(std::string_view name, const Args& args, const Reduce& reduce, const Make& make,
                    const More&... more) {
  using Values = Args::Inputs::template At<0>;
  using Value = DoublePrecision<ValueOf<Values>>;
  const auto samples = made_on_every_rank(args, name, [&] {
    const auto& given = weights_of(args);
    return make_step<LoopTypes<Sample<T>(Value, double, ValueOf<More>...)>,
                     joint_hints<Values, WeightsOf<Args>>>(
        Name(name), make, tuple_of(&args.template input<0>(), &given, &more...));
  });
  return call_method<Method::reduce, TypeList<>, true>(
      {name, ""}, reduce, Reorderable{},
      with_input(without<Option::weights, Option::skip_nan, Option::ddof, Option::dtype>(args),
                 samples));
}

template <class T, class Args>
auto weighted_mean(std::string_view name, const Args& args) {
  return reduce_samples<DoublePrecision<ValueOf<typename Args::Inputs::template At<0>>>>(
      name, args, WeightedSum<Quotient<T>>{}, MakeSample<Args::template has<Option::skip_nan>>{});
}

/// A host vectorises a fold under a mask, but not one of samples. Ranks must agree on one of them.
template <class Args>
concept SkipsNanByMask =
    RunsOnHost<typename Args::Space> && !Args::template has<Option::weights> &&
    !Args::template has<Option::reproducible> && !Args::template has<Option::ranks> &&
    std::floating_point<ValueOf<typename Args::Inputs::template At<0>>>;

template <class Args>
concept NeedsSamples = Args::template has<Option::weights> ||
                       (Args::template has<Option::skip_nan> && !SkipsNanByMask<Args>);

}  // namespace kufunc::detail
