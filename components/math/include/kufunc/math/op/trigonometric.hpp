#pragma once

#include <kufunc/math/detail/complex/complex_hyperbolic.hpp>
#include <kufunc/math/detail/complex/complex_inverse.hpp>
#include <kufunc/math/detail/refined.hpp>

KUFUNC_BEGIN_PRECISE
namespace kufunc::op {

struct sin : detail::ScalarFunction<sin> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::lanes::sin(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::reflected(detail::complex_sinh(detail::reflected(z)));
  }
};

struct cos : detail::ScalarFunction<cos> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::lanes::cos(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_cosh({-z.imag(), z.real()});
  }
};

struct tan : detail::ScalarFunction<tan> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::tan(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::reflected(detail::complex_tanh(detail::reflected(z)));
  }
};

struct arcsin : detail::ScalarFunction<arcsin> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::refined::serves<T>() ? T(detail::refined::asin(x)) : detail::ieee::asin(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_arcsin(z);
  }
};

struct arccos : detail::ScalarFunction<arccos> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::acos(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_arccos(z);
  }
};

struct arctan : detail::ScalarFunction<arctan> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::atan(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::reflected(detail::complex_arctanh(detail::reflected(z)));
  }
};

struct arctan2 : detail::ScalarFunction<arctan2> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T y, T x) {
    return detail::ieee::atan2(y, x);
  }
};

struct deg2rad : detail::ScalarFunction<deg2rad> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::unfused_product(x, Kokkos::numbers::pi_v<T> / 180);
  }
};

struct rad2deg : detail::ScalarFunction<rad2deg> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::unfused_product(x, 180 / Kokkos::numbers::pi_v<T>);
  }
};

using radians = deg2rad;
using degrees = rad2deg;

}  // namespace kufunc::op
KUFUNC_END_PRECISE
