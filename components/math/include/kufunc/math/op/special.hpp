#pragma once

#include <kufunc/math/detail/scalar_function.hpp>

#include <cmath>

// The functions of scipy.special that the C library has.
KUFUNC_BEGIN_PRECISE
namespace kufunc::op {

struct erf : detail::ScalarFunction<erf> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::lanes::erf(x);
  }
};

struct erfc : detail::ScalarFunction<erfc> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::lanes::erfc(x);
  }
};

/// It is infinite at zero, with the sign of that zero, and NaN at the other poles.
struct gamma : detail::ScalarFunction<gamma> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::tgamma(x);
  }
};

/// The logarithm of gamma's magnitude. As in SciPy, and unlike C, it is -inf at -inf.
struct lgamma : detail::ScalarFunction<lgamma> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    if (!detail::ieee::isfinite(x)) return x;
    KOKKOS_IF_ON_DEVICE((return Kokkos::lgamma(x);))
    // A host's plain lgamma writes to the global variable `signgam`, on which threads would race.
    KOKKOS_IF_ON_HOST(
        (int sign = 0; return static_cast<T>(::lgamma_r(static_cast<double>(x), &sign));))
  }
};

}  // namespace kufunc::op
KUFUNC_END_PRECISE
