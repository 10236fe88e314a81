#pragma once

#include <kufunc/algorithms/detail/variance_fold.hpp>
#include <kufunc/ufunc/reducer.hpp>

#include <string_view>

namespace kufunc {
namespace detail {

/// `var`, or with `TakesRoot` `stddev`.
template <bool TakesRoot>
class VarianceFunction {
 public:
  constexpr explicit VarianceFunction(std::string_view name) : name_(name) {}

  template <class... Args>
  auto operator()(const Args&... args) const {
    return with_arguments([&](const auto& sorted) { return reduce(sorted); }, args...);
  }

  template <KernelCaller Caller, class... Args>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Caller& caller, const Args&... args) const {
    const auto sorted = sort_arguments(caller, args...);
    reduce_in_kernel<VarianceLoops, true>(name_.c_str(), variance_for(sorted), Reorderable{},
                                          without<Option::ddof>(sorted));
  }

  constexpr std::string_view name() const { return name_.view(); }

 private:
  template <class Result = void, class Args>
  KOKKOS_FUNCTION static Variance<TakesRoot, Result> variance_for(
      [[maybe_unused]] const Args& args) {
    double count = 0;
    if constexpr (Args::template has<Option::ddof>)
      count = args.template option<Option::ddof>()->count;
    return {{}, count, Args::template has<Option::skip_nan>};
  }

  template <class Args>
  auto reduce(const Args& args) const {
    constexpr bool is_reproducible = Args::template has<Option::reproducible>;
    if constexpr (!check_argument_order<Args>()) {
      return;
    } else if constexpr (!NeedsSamples<Args> && !is_reproducible) {
      return call_method<Method::reduce, VarianceLoops, true>(
          {name(), ""}, variance_for(args), Reorderable{}, without<Option::ddof>(args));
    } else if constexpr (is_reproducible && !NeedsSamples<Args> && RunTimeTypes<Args>) {
      static_assert(!RunTimeTypes<Args>,
                    "kufunc: a reproducible var or stddev needs static types: give an AnyView its "
                    "type with .as<T, Rank>().");
    } else if constexpr (takes_samples<Args, Option::ddof>()) {
      if constexpr (is_reproducible) {
        return reduce_in_two_passes(args);
      } else {
        return reduce_samples<DoublePrecision<ValueOf<typename Args::Inputs::template At<0>>>>(
            name(), args, variance_for<MeanType<Args>>(args),
            MakeSample<Args::template has<Option::skip_nan>>{});
      }
    }
  }

  /// The sums of one pass depend on their centres, and so on the order of the elements.
  template <class Args>
  auto reduce_in_two_passes(const Args& args) const {
    using Value = DoublePrecision<ValueOf<typename Args::Inputs::template At<0>>>;
    const auto plain = without<Option::out, Option::keepdims, Option::casting>(args);
    const auto means = weighted_mean<Value>(name(), with_option(plain, keepdims));
    const auto variance = variance_for(args);
    const WeightedSum<SpreadQuotient<RealPart<MeanType<Args>>, TakesRoot>> squares{
        {}, {variance.ddof, variance.needs_freedom}};
    return reduce_samples<double>(
        name(), args, squares, MakeSquaredDeviation<Args::template has<Option::skip_nan>>{}, means);
  }

  Name name_;
};

}  // namespace detail

/// `var([exec,] x, options...)` is NumPy's variance, over all axes by default. It takes the options
/// of `mean`, and `ddof`.
KUFUNC_CONSTANT detail::VarianceFunction<false> var{"var"};

/// Its square root, which is NumPy's `std`.
KUFUNC_CONSTANT detail::VarianceFunction<true> stddev{"stddev"};

}  // namespace kufunc
