#pragma once

#include <kufunc/math/detail/complex/complex_exponential.hpp>
#include <kufunc/math/detail/refined.hpp>

KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

/// -|a - b| with its rounding error, which an exponential would magnify.
template <Real T>
KOKKOS_FUNCTION TwoFloats<T> negative_gap(T a, T b) {
  const TwoFloats<T> gap = ieee::less(b, a) ? exact_sum(b, -a) : exact_sum(a, -b);
  return {gap.high, ieee::isfinite(gap.low) ? gap.low : 0};
}

}  // namespace kufunc::detail

namespace kufunc::op {

struct exp : detail::ScalarFunction<exp> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::lanes::exp(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_exp(z);
  }
};

struct exp2 : detail::ScalarFunction<exp2> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::exp2(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_exp2(z);
  }
};

struct expm1 : detail::ScalarFunction<expm1> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::expm1(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_expm1(z);
  }
};

struct log : detail::ScalarFunction<log> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::lanes::log(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_log(z);
  }
};

struct log2 : detail::ScalarFunction<log2> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::refined::serves<T>() ? T(detail::refined::log2(x)) : detail::ieee::log2(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_log_times(z, Kokkos::numbers::log2e);
  }
};

struct log10 : detail::ScalarFunction<log10> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::log10(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_log_times(z, Kokkos::numbers::log10e);
  }
};

struct log1p : detail::ScalarFunction<log1p> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::log1p(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_log1p(z);
  }
};

struct logaddexp : detail::ScalarFunction<logaddexp> {
  static constexpr bool is_costly = true;

  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    // Equal infinities have no difference.
    if (detail::ieee::equal(a, b)) return a + Kokkos::numbers::ln2_v<T>;
    const auto gap = detail::negative_gap(a, b);
    const T ratio = detail::ieee::exp(gap.high);
    return detail::ieee::fmax(a, b) + detail::ieee::log1p(ratio + ratio * gap.low);
  }
};

struct logaddexp2 : detail::ScalarFunction<logaddexp2> {
  static constexpr bool is_costly = true;

  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    if (detail::ieee::equal(a, b)) return a + 1;
    const auto gap = detail::negative_gap(a, b);
    const T ratio = detail::ieee::exp2(gap.high);
    const T natural = detail::ieee::log1p(ratio + ratio * gap.low * Kokkos::numbers::ln2_v<T>);
    return detail::ieee::fmax(a, b) + natural * Kokkos::numbers::log2e_v<T>;
  }
};

}  // namespace kufunc::op
KUFUNC_END_PRECISE
