#pragma once

#include <kufunc/math/detail/complex/exponential.hpp>

namespace kufunc::detail {

/// The smaller of two numbers less the larger, with its rounding error, which an exponential of the
/// difference would magnify.
template <Real T>
struct Gap {
  KOKKOS_FUNCTION Gap(T a, T b) : larger(a > b ? a : b), rounded(-Kokkos::abs(a - b)) {
    const T smaller = a > b ? b : a;
    const T taken = smaller - rounded;
    if (rounded > -2000) error = (smaller - (rounded + taken)) + (taken - larger);
  }

  T larger;
  T rounded;
  T error = 0;
};

}  // namespace kufunc::detail

namespace kufunc::op {

struct exp : detail::ScalarFunction<exp> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return Kokkos::exp(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_exp(z);
  }
};

struct exp2 : detail::ScalarFunction<exp2> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return Kokkos::exp2(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_exp2(z);
  }
};

struct expm1 : detail::ScalarFunction<expm1> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return Kokkos::expm1(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_expm1(z);
  }
};

struct log : detail::ScalarFunction<log> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return Kokkos::log(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_log(z);
  }
};

struct log2 : detail::ScalarFunction<log2> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return Kokkos::log2(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_log_times(z, Kokkos::numbers::log2e);
  }
};

struct log10 : detail::ScalarFunction<log10> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return Kokkos::log10(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_log_times(z, Kokkos::numbers::log10e);
  }
};

struct log1p : detail::ScalarFunction<log1p> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return Kokkos::log1p(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_log1p(z);
  }
};

struct logaddexp : detail::ScalarFunction<logaddexp> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    // Equal infinities have no difference.
    if (a == b) return a + Kokkos::numbers::ln2_v<T>;
    const detail::Gap<T> gap(a, b);
    const T ratio = Kokkos::exp(gap.rounded);
    return gap.larger + Kokkos::log1p(ratio + ratio * gap.error);
  }
};

struct logaddexp2 : detail::ScalarFunction<logaddexp2> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    if (a == b) return a + 1;
    const detail::Gap<T> gap(a, b);
    const T ratio = Kokkos::exp2(gap.rounded);
    const T natural = Kokkos::log1p(ratio + ratio * gap.error * Kokkos::numbers::ln2_v<T>);
    return gap.larger + natural * Kokkos::numbers::log2e_v<T>;
  }
};

}  // namespace kufunc::op
