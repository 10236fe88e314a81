#pragma once

#include <kufunc/math/detail/scalar_function.hpp>

// Division with a remainder. An integer divided by 0 gives 0, and leaves 0.
KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

template <class T>
concept Divisible = Integer<T> || Real<T>;

/// Dividing by 0 is undefined, and so is dividing the most negative integer by -1.
template <Integer T>
KOKKOS_FUNCTION bool would_trap(T divisor) {
  return divisor == 0 || (is_negative(divisor) && divisor == static_cast<T>(-1));
}

template <std::unsigned_integral T>
KOKKOS_FUNCTION T common_divisor(T a, T b) {
  while (b != 0) {
    const T rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

}  // namespace kufunc::detail

namespace kufunc::op {

/// The remainder with the sign of the dividend.
struct fmod : detail::ScalarFunction<fmod> {
  template <detail::Integer T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    return detail::would_trap(b) ? T{0} : static_cast<T>(a % b);
  }
  template <detail::Real T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    return detail::ieee::fmod(a, b);
  }
};

/// The quotient rounded down, and the remainder with the sign of the divisor.
struct divmod {
  template <detail::Integer T>
  KOKKOS_FUNCTION void operator()(T a, T b, T& quotient, T& rest) const {
    if (detail::would_trap(b)) {
      quotient = static_cast<T>(detail::wrapping(a) * detail::wrapping(b));
      rest = 0;
      return;
    }
    const auto left = static_cast<T>(a % b);
    const bool overshot = left != 0 && detail::is_negative(left) != detail::is_negative(b);
    quotient = static_cast<T>(a / b - T{overshot});
    rest = overshot ? static_cast<T>(left + b) : left;
  }

  /// The quotient is derived from the exact remainder, so that 1 // 0.1 is 9.
  template <detail::Real T>
  KOKKOS_FUNCTION void operator()(T a, T b, T& quotient, T& rest) const {
    const T left = detail::ieee::fmod(a, b);
    const bool overshot = left != 0 && (left < 0) != (b < 0) && !detail::ieee::isnan(left);
    const T nearly_whole = (a - left) / b - static_cast<T>(overshot);
    const T below = detail::ieee::floor(nearly_whole);
    quotient = detail::ieee::less(T{0.5}, nearly_whole - below) ? below + 1 : below;
    if (detail::ieee::equal(nearly_whole, 0)) quotient = detail::ieee::copysign(T{0}, a / b);
    if (detail::ieee::equal(b, 0)) quotient = a / b;
    rest = overshot ? left + b : left;
    if (detail::ieee::equal(left, 0)) rest = detail::ieee::copysign(T{0}, b);
  }

  KOKKOS_FUNCTION void operator()(float16 a, float16 b, float16& quotient, float16& rest) const {
    float wide_quotient = 0;
    float wide_rest = 0;
    (*this)(float{a}, float{b}, wide_quotient, wide_rest);
    quotient = float16(wide_quotient);
    rest = float16(wide_rest);
  }
};

struct floor_divide : detail::ScalarFunction<floor_divide> {
  template <detail::Divisible T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    T quotient{};
    T rest{};
    divmod{}(a, b, quotient, rest);
    return quotient;
  }
};

struct remainder : detail::ScalarFunction<remainder> {
  template <detail::Divisible T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    T quotient{};
    T rest{};
    divmod{}(a, b, quotient, rest);
    return rest;
  }
};

struct gcd : detail::ScalarFunction<gcd> {
  static constexpr bool is_costly = true;

  template <detail::Integer T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    return static_cast<T>(detail::common_divisor(detail::magnitude(a), detail::magnitude(b)));
  }
};

struct lcm : detail::ScalarFunction<lcm> {
  template <detail::Integer T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    const auto divisor = detail::common_divisor(detail::magnitude(a), detail::magnitude(b));
    return static_cast<T>(divisor == 0 ? 0 : detail::magnitude(a) / divisor * detail::magnitude(b));
  }
};

}  // namespace kufunc::op
KUFUNC_END_PRECISE
