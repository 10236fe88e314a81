#pragma once

#include <kufunc/math/detail/scalar_function.hpp>

#include <cstdint>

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
    return detail::ieee::rint(x);
  }
  template <detail::Complex C>
  KOKKOS_FUNCTION static C of(C z) {
    return {of(z.real()), of(z.imag())};
  }
};

/// As `rint`, but an integer keeps its type.
struct round : detail::ScalarFunction<round> {
  template <detail::Number T>
  KOKKOS_FUNCTION static T of(T x) {
    if constexpr (std::integral<T>) {
      return x;
    } else {
      return rint::of(x);
    }
  }
};

/// Rounds to a number of decimal places, which may be negative. Ties go to even.
class round_to {
 public:
  round_to() = default;

  KOKKOS_FUNCTION explicit round_to(std::int64_t decimals) : is_coarse_(decimals < 0) {
    // These are NumPy's roundings. Beyond this many steps the scale is infinite anyway.
    constexpr std::uint64_t most_steps = 309;
    const std::uint64_t places = detail::magnitude(decimals);
    for (std::uint64_t step = 0; step < places && step < most_steps; ++step) scale_ *= 10;
  }

  template <class T>
    requires detail::Number<detail::Widened<T>>
  KOKKOS_FUNCTION T operator()(T x) const {
    if constexpr (std::same_as<T, bool>) {
      return x && !is_coarse_;
    } else if constexpr (std::integral<T>) {
      return is_coarse_ ? of_integer(x) : x;
    } else if constexpr (detail::Complex<T>) {
      return {of_real(x.real()), of_real(x.imag())};
    } else {
      return static_cast<T>(of_real(static_cast<detail::Widened<T>>(x)));
    }
  }

 private:
  /// It is exact, and wraps if the result does not fit.
  template <class T>
  KOKKOS_FUNCTION T of_integer(T x) const {
    if (scale_ > 1e19) return 0;
    const auto unit = static_cast<std::uint64_t>(scale_);
    const std::uint64_t size = detail::magnitude(x);
    const std::uint64_t units = size / unit;
    const bool goes_up = size % unit + units % 2 > unit / 2;
    const std::uint64_t rounded = (units + (goes_up ? 1 : 0)) * unit;
    return static_cast<T>(detail::is_negative(x) ? 0 - rounded : rounded);
  }

  /// NumPy's formula, in `T` unless that cannot hold the scale.
  template <class T>
  KOKKOS_FUNCTION T of_real(T x) const {
    namespace ieee = detail::ieee;
    if constexpr (std::same_as<T, float>) {
      if (scale_ > 1e38) return static_cast<float>(of_real(double{x}));
    }
    const auto scale = static_cast<T>(scale_);
    if (!ieee::isfinite(x)) return x;
    if (is_coarse_) {
      const T units = ieee::rint(ieee::divide(x, scale));
      return ieee::equal(units, 0) ? units : units * scale;
    }
    // A number that overflows when it is scaled has no digits so far to the right.
    const T scaled = x * scale;
    return ieee::isfinite(scaled) ? ieee::divide(ieee::rint(scaled), scale) : x;
  }

  bool is_coarse_ = false;
  double scale_ = 1;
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
