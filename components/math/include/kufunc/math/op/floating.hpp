#pragma once

#include <kufunc/math/detail/order.hpp>

#include <cmath>

// Functions of how a floating-point number is represented.
namespace kufunc::op {

struct isnan : detail::ScalarFunction<isnan> {
  template <detail::Number T>
  KOKKOS_FUNCTION static bool of(T x) {
    return detail::is_nan(x);
  }
};

struct isinf : detail::ScalarFunction<isinf> {
  template <std::integral T>
  KOKKOS_FUNCTION static bool of(T /*x*/) {
    return false;
  }
  template <detail::Real T>
  KOKKOS_FUNCTION static bool of(T x) {
    return detail::ieee::isinf(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static bool of(C z) {
    return detail::has_infinity(z);
  }
};

struct isfinite : detail::ScalarFunction<isfinite> {
  template <detail::Number T>
  KOKKOS_FUNCTION static bool of(T x) {
    return !isnan::of(x) && !isinf::of(x);
  }
};

struct signbit : detail::ScalarFunction<signbit> {
  template <detail::Real T>
  KOKKOS_FUNCTION static bool of(T x) {
    if constexpr (detail::has_fast_math) {
      return detail::ieee::signbit(x);
    } else {
      // g++ 12 crashes when it vectorises std::signbit of a widened float16.
      return Kokkos::copysign(T{1}, x) < 0;
    }
  }
};

struct copysign : detail::ScalarFunction<copysign> {
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T x, T sign) {
    return detail::ieee::copysign(x, sign);
  }
};

KUFUNC_BEGIN_PRECISE

struct nextafter {
  template <detail::Real T>
  KOKKOS_FUNCTION T operator()(T x, T toward) const {
    return detail::ieee::nextafter(x, toward);
  }

  KOKKOS_FUNCTION float16 operator()(float16 x, float16 toward) const {
    if (isnan{}(x) || isnan{}(toward)) return x + toward;
    if (x == toward) return toward;
    if (x == 0) return copysign{}(float16::from_bits(1), toward);
    const int step = (x < toward) == (x > 0) ? 1 : -1;
    return float16::from_bits(static_cast<std::uint16_t>(x.bits() + step));
  }
};

/// The step to the next number away from zero.
struct spacing {
  template <detail::Real T>
  KOKKOS_FUNCTION T operator()(T x) const {
    return nextafter{}(x, x < 0 ? -detail::infinity<T>() : detail::infinity<T>()) - x;
  }

  /// NumPy's float16 steps upward instead.
  KOKKOS_FUNCTION float16 operator()(float16 x) const {
    if (isinf{}(x)) return float16(detail::not_a_number<float>());
    return nextafter{}(x, float16(detail::infinity<float>())) - x;
  }
};

/// Splits x into `mantissa * 2^exponent`, with the mantissa from 0.5 up to 1 in size.
struct frexp {
  template <class T>
    requires detail::Real<detail::Widened<T>>
  KOKKOS_FUNCTION void operator()(T x, T& mantissa, std::int32_t& exponent) const {
    mantissa = T(std::frexp(static_cast<detail::Widened<T>>(x), &exponent));
    if (!isfinite{}(x)) exponent = 0;
  }
};

struct ldexp {
  template <class T, std::signed_integral Exponent>
    requires detail::Real<detail::Widened<T>>
  KOKKOS_FUNCTION T operator()(T x, Exponent exponent) const {
    // Any larger exponent overflows or underflows just the same.
    const std::int64_t limit = 1 << 12;
    const auto clamped = static_cast<int>(Kokkos::clamp(std::int64_t{exponent}, -limit, limit));
    return T(std::ldexp(static_cast<detail::Widened<T>>(x), clamped));
  }
};

KUFUNC_END_PRECISE

}  // namespace kufunc::op
