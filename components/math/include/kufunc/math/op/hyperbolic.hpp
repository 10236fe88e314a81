#pragma once

#include <kufunc/math/detail/complex/complex_hyperbolic.hpp>
#include <kufunc/math/detail/complex/complex_inverse.hpp>
#include <kufunc/math/detail/refined.hpp>

KUFUNC_BEGIN_PRECISE
namespace kufunc::op {

struct sinh : detail::ScalarFunction<sinh> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::sinh(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_sinh(z);
  }
};

struct cosh : detail::ScalarFunction<cosh> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::cosh(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_cosh(z);
  }
};

struct tanh : detail::ScalarFunction<tanh> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::lanes::tanh(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_tanh(z);
  }
};

struct arcsinh : detail::ScalarFunction<arcsinh> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::refined::serves<T>() ? T(detail::refined::asinh(x)) : detail::ieee::asinh(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::reflected(detail::complex_arcsin(detail::reflected(z)));
  }
};

struct arccosh : detail::ScalarFunction<arccosh> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::refined::serves<T>() ? T(detail::refined::acosh(x)) : detail::ieee::acosh(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_arccosh(z);
  }
};

struct arctanh : detail::ScalarFunction<arctanh> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::refined::serves<T>() ? T(detail::refined::atanh(x)) : detail::ieee::atanh(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_arctanh(z);
  }
};

}  // namespace kufunc::op
KUFUNC_END_PRECISE
