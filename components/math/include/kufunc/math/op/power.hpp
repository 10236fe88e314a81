#pragma once

#include <kufunc/math/detail/complex/complex_power.hpp>
#include <kufunc/math/detail/refined.hpp>

KUFUNC_BEGIN_PRECISE
namespace kufunc::op {

/// Integers wrap, and a negative power of one truncates.
struct power : detail::ScalarFunction<power> {
  static constexpr bool is_costly = true;

  template <detail::Integer T>
  KOKKOS_FUNCTION static T of(T base, T exponent) {
    if (detail::is_negative(exponent) && detail::magnitude(base) != 1) return 0;
    auto square = detail::wrapping(base);
    decltype(square) result = 1;
    for (auto bits = detail::magnitude(exponent); bits != 0; bits >>= 1U) {
      if ((bits & 1U) != 0) result *= square;
      square *= square;
    }
    return static_cast<T>(result);
  }
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T base, T exponent) {
    return detail::refined::serves<T>() ? T(detail::refined::pow(base, exponent))
                                        : detail::lanes::power(base, exponent);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static C of(C base, C exponent) {
    return detail::complex_power(base, exponent);
  }
};

using float_power = power;

struct sqrt : detail::ScalarFunction<sqrt> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::lanes::sqrt(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return detail::complex_sqrt(z);
  }
};

struct cbrt : detail::ScalarFunction<cbrt> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    if constexpr (std::same_as<T, double>) {
      KOKKOS_IF_ON_HOST((return detail::refined::cbrt(x);))
    }
    return detail::ieee::cbrt(x);
  }
};

struct hypot : detail::ScalarFunction<hypot> {
  static constexpr bool is_costly = true;

  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x, T y) {
    return detail::refined::serves<T>() ? T(detail::refined::hypot(x, y))
                                        : detail::ieee::hypot(x, y);
  }
};

}  // namespace kufunc::op
KUFUNC_END_PRECISE
