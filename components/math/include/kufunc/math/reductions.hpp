#pragma once

#include <kufunc/math/detail/statistics.hpp>
#include <kufunc/math/detail/weighted_mean.hpp>
#include <kufunc/math/ufuncs.hpp>
#include <kufunc/ufunc/reducer.hpp>

#include <string_view>

// Each reads `f([exec,] x, options...)`, takes the options of `reduce`, and without an axis reduces
// them all. Like `reduce`, each also works inside a kernel.
namespace kufunc {
namespace detail {

template <class Functor, class Listed, class ReductionTraits, class... Args>
auto reduce_all(const char* name, const Ufunc<Functor, Listed, ReductionTraits>& ufunc,
                const Args&... args) {
  return run_method<Method::reduce, Listed, true>(
      {ufunc.name(), name, ""}, UfuncAccess::functor(ufunc), UfuncAccess::assumed(ufunc), args...);
}

template <class Functor, class Listed, class ReductionTraits, KernelCaller Caller, class... Args>
KOKKOS_FORCEINLINE_FUNCTION void reduce_all(const char* name,
                                            const Ufunc<Functor, Listed, ReductionTraits>& ufunc,
                                            const Caller& caller, const Args&... args) {
  reduce_in_kernel<Listed, true>(name, UfuncAccess::functor(ufunc), UfuncAccess::assumed(ufunc),
                                 sort_arguments(caller, args...));
}

class MeanFunction : public Reducer<Mean<>, MeanLoops> {
 public:
  constexpr MeanFunction() : Reducer(Name("mean"), {}) {}

  using Reducer::operator();

  template <class First, class... Args>
    requires(!KernelCaller<First> &&
             (is_one_of_options<Args, Option::weights, Option::skip_nan> || ...))
  auto operator()(const First& first, const Args&... args) const {
    return with_arguments(
        [&]<class Sorted>(const Sorted& sorted) {
          if constexpr (!takes_samples<Sorted>()) {
            return;
          } else if constexpr (NeedsSamples<Sorted>) {
            return weighted_mean<MeanType<Sorted>>(name(), sorted);
          } else {
            return call_method<Method::reduce, MeanLoops, true>({name(), ""}, Mean<true>{},
                                                                Reorderable{}, sorted);
          }
        },
        first, args...);
  }
};

}  // namespace detail

// Two overloads, since only one of them may be compiled for a device.
#define KUFUNC_DETAIL_REDUCTION(name, ...)                                           \
  template <class... Args>                                                           \
  auto name(const Args&... args) {                                                   \
    return detail::reduce_all(#name, __VA_ARGS__, args...);                          \
  }                                                                                  \
  template <detail::KernelCaller Caller, class... Args>                              \
  KOKKOS_FORCEINLINE_FUNCTION void name(const Caller& caller, const Args&... args) { \
    detail::reduce_all(#name, __VA_ARGS__, caller, args...);                         \
  }

KUFUNC_DETAIL_REDUCTION(sum, add)
KUFUNC_DETAIL_REDUCTION(prod, multiply)
KUFUNC_DETAIL_REDUCTION(min, minimum)
KUFUNC_DETAIL_REDUCTION(max, maximum)
KUFUNC_DETAIL_REDUCTION(any, logical_or)
KUFUNC_DETAIL_REDUCTION(all, logical_and)

#undef KUFUNC_DETAIL_REDUCTION

/// It is in float64 for bools and integers. The mean of no elements is NaN. It also takes
/// `weights`.
KUFUNC_CONSTANT detail::MeanFunction mean{};

// These give an int64 that counts through the reduced axes in row-major order: of the first NaN if
// there is one, and else of the first extreme. Along one axis of an OffsetView it is that
// axis's own index. It is `no_index` where a mask selects nothing.
KUFUNC_CONSTANT Reducer<detail::ArgExtreme<false>, detail::IndexLoops> argmin{
    detail::Name("argmin"), {}};
KUFUNC_CONSTANT Reducer<detail::ArgExtreme<true>, detail::IndexLoops> argmax{detail::Name("argmax"),
                                                                             {}};

}  // namespace kufunc
