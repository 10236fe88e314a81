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
    // A host's C library may be an ulp off these factorials, which are below 2^53.
    KOKKOS_IF_ON_HOST(
        (if (is_small_whole(x)) return static_cast<T>(factorial(static_cast<int>(x) - 1));))
    return detail::ieee::tgamma(x);
  }

 private:
  template <class T>
  static bool is_small_whole(T x) {
    return detail::ieee::less_equal(T{1}, x) && detail::ieee::less_equal(x, T{19}) &&
           x == detail::ieee::trunc(x);
  }

  static double factorial(int n) {
    double product = 1;
    for (int k = 2; k <= n; ++k) product *= k;
    return product;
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
