#pragma once

#include <kufunc/math/detail/complex/complex_arithmetic.hpp>
#include <kufunc/math/op/power.hpp>

// Integers wrap, as in NumPy.
KUFUNC_BEGIN_PRECISE
namespace kufunc::op {

struct add : detail::ScalarFunction<add> {
  template <std::same_as<bool> T>
  KOKKOS_FORCEINLINE_FUNCTION static bool of(T a, T b) {
    return a || b;
  }
  template <detail::Integer T>
  KOKKOS_FORCEINLINE_FUNCTION static T of(T a, T b) {
    return static_cast<T>(detail::wrapping(a) + detail::wrapping(b));
  }
  template <detail::Real T>
  KOKKOS_FORCEINLINE_FUNCTION static T of(T a, T b) {
    return a + b;
  }
  template <detail::Complex C>
  KOKKOS_FORCEINLINE_FUNCTION static C of(C a, C b) {
    return a + b;
  }
};

struct subtract : detail::ScalarFunction<subtract> {
  template <detail::Integer T>
  KOKKOS_FORCEINLINE_FUNCTION static T of(T a, T b) {
    return static_cast<T>(detail::wrapping(a) - detail::wrapping(b));
  }
  template <detail::Real T>
  KOKKOS_FORCEINLINE_FUNCTION static T of(T a, T b) {
    return a - b;
  }
  template <detail::Complex C>
  KOKKOS_FORCEINLINE_FUNCTION static C of(C a, C b) {
    return a - b;
  }
};

struct multiply : detail::ScalarFunction<multiply> {
  template <std::same_as<bool> T>
  KOKKOS_FORCEINLINE_FUNCTION static bool of(T a, T b) {
    return a && b;
  }
  template <detail::Integer T>
  KOKKOS_FORCEINLINE_FUNCTION static T of(T a, T b) {
    return static_cast<T>(detail::wrapping(a) * detail::wrapping(b));
  }
  template <detail::Real T>
  KOKKOS_FORCEINLINE_FUNCTION static T of(T a, T b) {
    // With fast math, a lazy expression rounds every step itself.
    return detail::has_fast_math ? a * b : detail::unfused_product(a, b);
  }
  template <detail::Complex C>
  KOKKOS_FORCEINLINE_FUNCTION static C of(C a, C b) {
    return detail::complex_product(a, b);
  }
};

struct divide : detail::ScalarFunction<divide> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    return detail::ieee::divide(a, b);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static C of(C a, C b) {
    return detail::complex_quotient(a, b);
  }
};

struct square : detail::ScalarFunction<square> {
  template <detail::Number T>
  KOKKOS_FORCEINLINE_FUNCTION static T of(T x) {
    return multiply::of(x, x);
  }
};

/// For integers it truncates, and gives 0 for 0.
struct reciprocal : detail::ScalarFunction<reciprocal> {
  template <detail::Integer T>
  KOKKOS_FUNCTION static T of(T x) {
    return x == 1 || (detail::is_negative(x) && x == static_cast<T>(-1)) ? x : T{0};
  }
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return 1 / x;
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static C of(C z) {
    return detail::complex_reciprocal(z);
  }
};

struct negative : detail::ScalarFunction<negative> {
  template <detail::Integer T>
  KOKKOS_FORCEINLINE_FUNCTION static T of(T x) {
    return static_cast<T>(0U - detail::wrapping(x));
  }
  template <detail::Real T>
  KOKKOS_FORCEINLINE_FUNCTION static T of(T x) {
    return -x;
  }
  template <detail::Complex C>
  KOKKOS_FORCEINLINE_FUNCTION static C of(C z) {
    return {-z.real(), -z.imag()};
  }
};

struct positive : detail::ScalarFunction<positive> {
  template <detail::Number T>
  KOKKOS_FORCEINLINE_FUNCTION static T of(T x) {
    return x;
  }
};

struct conjugate : detail::ScalarFunction<conjugate> {
  template <detail::Number T>
  KOKKOS_FORCEINLINE_FUNCTION static T of(T x) {
    if constexpr (detail::Complex<T>) {
      return {x.real(), -x.imag()};
    } else {
      return x;
    }
  }
};

struct absolute : detail::ScalarFunction<absolute> {
  template <std::same_as<bool> T>
  KOKKOS_FUNCTION static bool of(T x) {
    return x;
  }
  template <detail::Integer T>
  KOKKOS_FUNCTION static T of(T x) {
    return static_cast<T>(detail::magnitude(x));
  }
  template <detail::Real T>
  KOKKOS_FORCEINLINE_FUNCTION static T of(T x) {
    return Kokkos::abs(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static auto of(C z) {
    return hypot::of(z.real(), z.imag());
  }
};

struct fabs : detail::ScalarFunction<fabs> {
  template <detail::Real T>
  KOKKOS_FORCEINLINE_FUNCTION static T of(T x) {
    return Kokkos::abs(x);
  }
};

struct sign : detail::ScalarFunction<sign> {
  template <detail::Integer T>
  KOKKOS_FUNCTION static T of(T x) {
    return static_cast<T>(detail::is_negative(x) ? -1 : int{x != 0});
  }
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x) {
    return detail::ieee::isnan(x) ? x : static_cast<T>(int{x > 0} - int{x < 0});
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static C of(C z) {
    return detail::complex_sign(z);
  }
};

struct heaviside : detail::ScalarFunction<heaviside> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x, T at_zero) {
    if (detail::ieee::equal(x, 0)) return at_zero;
    return detail::ieee::isnan(x) ? x : static_cast<T>(x > 0);
  }
};

}  // namespace kufunc::op
KUFUNC_END_PRECISE
