#pragma once

#include <kufunc/kufunc.hpp>

#include <tuple>

// Statistics that a running model takes of a field with gaps, which summary.py has in NumPy. Each
// is one call, and none waits.
namespace summary {

namespace ku = kufunc;

/// `f` is NaN where it has no value, and each of its rows has one `area`.
auto summarise(auto&& exec, auto&& f, auto&& area, int rings) {
  const auto offset = [&](int axis) { return ku::arange(f.extent(axis)) - f.extent(axis) / 2; };
  const auto radius = ku::hypot.lazy(ku::expand_dims(offset(0), 1), offset(1));
  const auto known = ku::where(ku::isnan.lazy(f), 0, f);
  return std::tuple{
      ku::histogram(exec, radius, rings, 0, f.extent(0) / 2, ku::weights(known)),
      ku::mean(exec, f, ku::skip_nan),
      ku::stddev(exec, f, ku::skip_nan),
      ku::quantile(exec, f, ku::linspace(0.25, 0.75, 3), ku::skip_nan),
      ku::mean(exec, ku::reshape(exec, f, f.extent(0) / 4, 4, -1, 4), ku::axis(1, 3), ku::skip_nan),
      ku::mean(exec, f, ku::weights(ku::expand_dims(area, 1)), ku::skip_nan),
      ku::eval(exec, ku::unravel_index(ku::argmax(exec, f, ku::skip_nan), f.extent(0), f.extent(1)),
               ku::unchecked)};
}

}  // namespace summary
