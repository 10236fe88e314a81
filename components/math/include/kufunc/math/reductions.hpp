#pragma once

#include <kufunc/math/detail/statistics.hpp>
#include <kufunc/math/ufuncs.hpp>

#include <string_view>

// Each reads `f([exec,] x, options...)`, takes the options of `reduce`, and without an axis reduces
// them all.
namespace kufunc {
namespace detail {

template <class Functor, class Listed, class Algebra, class... Args>
auto reduce_all(std::string_view name, const Ufunc<Functor, Listed, Algebra>& ufunc,
                const Args&... args) {
  return run_method<Method::reduce, Listed, true>(
      {ufunc.name(), name, ""}, UfuncAccess::functor(ufunc), UfuncAccess::algebra(ufunc), args...);
}

}  // namespace detail

template <class... Args>
auto sum(const Args&... args) {
  return detail::reduce_all("sum", add, args...);
}
template <class... Args>
auto prod(const Args&... args) {
  return detail::reduce_all("prod", multiply, args...);
}
template <class... Args>
auto min(const Args&... args) {
  return detail::reduce_all("min", minimum, args...);
}
template <class... Args>
auto max(const Args&... args) {
  return detail::reduce_all("max", maximum, args...);
}
template <class... Args>
auto any(const Args&... args) {
  return detail::reduce_all("any", logical_or, args...);
}
template <class... Args>
auto all(const Args&... args) {
  return detail::reduce_all("all", logical_and, args...);
}

/// In float64 for bools and integers. The mean of no elements is NaN.
template <class... Args>
auto mean(const Args&... args) {
  return detail::run_statistic<detail::Mean<detail::has_option<detail::Option::where, Args...>>>(
      "mean", args...);
}

// These give an int64 that counts through the reduced axes in row-major order: of the first NaN if
// there is one, and else of the first extreme. It is -1 where a mask selects nothing.
template <class... Args>
auto argmin(const Args&... args) {
  return detail::run_statistic<
      detail::Extreme<false, detail::has_option<detail::Option::where, Args...>>>("argmin",
                                                                                  args...);
}
template <class... Args>
auto argmax(const Args&... args) {
  return detail::run_statistic<
      detail::Extreme<true, detail::has_option<detail::Option::where, Args...>>>("argmax", args...);
}

}  // namespace kufunc
