#pragma once

#include <kufunc/math/detail/scalar_function.hpp>

KUFUNC_BEGIN_PRECISE
namespace kufunc::op {

struct floor : detail::ScalarFunction<floor> {
  template <std::integral T>
  KOKKOS_FUNCTION static T of(T x) {
    return x;
  }
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::floor(x);
  }
};

struct ceil : detail::ScalarFunction<ceil> {
  template <std::integral T>
  KOKKOS_FUNCTION static T of(T x) {
    return x;
  }
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::ceil(x);
  }
};

struct trunc : detail::ScalarFunction<trunc> {
  template <std::integral T>
  KOKKOS_FUNCTION static T of(T x) {
    return x;
  }
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::trunc(x);
  }
};

/// Ties go to even.
struct rint : detail::ScalarFunction<rint> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::nearbyint(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static C of(C z) {
    return {of(z.real()), of(z.imag())};
  }
};

/// The fractional part and then the whole part, both with the sign of x.
struct modf {
  template <class T>
    requires detail::Real<detail::Widened<T>>
  KOKKOS_FUNCTION void operator()(T x, T& fraction, T& whole) const {
    const detail::Widened<T> wide = x;
    const auto truncated = detail::ieee::trunc(wide);
    fraction = T(detail::ieee::copysign(detail::ieee::isinf(wide) ? 0 : wide - truncated, wide));
    whole = T(truncated);
  }
};

}  // namespace kufunc::op
KUFUNC_END_PRECISE
