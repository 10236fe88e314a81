#pragma once

#include <kufunc/scalars/half_arithmetic.hpp>
#include <kufunc/scalars/saturate.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace kufunc {

/// IEEE binary16, 16 bits wide on every backend. It widens to float implicitly, which is exact.
/// Arithmetic rounds once, and gives the same bits everywhere.
class float16 {
 public:
  float16() = default;

  KOKKOS_FUNCTION explicit float16(float x) : bits_(detail::round_to_binary16(x)) {}
  KOKKOS_FUNCTION explicit float16(double x) : bits_(detail::round_to_binary16(x)) {}
  // Every integer that float rounds is infinite as a float16, so this rounds only once.
  template <std::integral Integer>
  KOKKOS_FUNCTION explicit float16(Integer x) : float16(static_cast<float>(x)) {}

  KOKKOS_FUNCTION static constexpr float16 from_bits(std::uint16_t bits) {
    float16 x{};
    x.bits_ = bits;
    return x;
  }
  KOKKOS_FUNCTION constexpr std::uint16_t bits() const { return bits_; }

  KOKKOS_FUNCTION operator float() const { return detail::widen_binary16(bits_); }

  /// Truncates and saturates, with 0 for NaN.
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  KOKKOS_FUNCTION explicit operator Integer() const {
    return detail::saturate<Integer>(detail::widen_binary16(bits_));
  }

  KOKKOS_FUNCTION constexpr float16 operator+() const { return *this; }
  KOKKOS_FUNCTION constexpr float16 operator-() const {
    return from_bits(static_cast<std::uint16_t>(bits_ ^ 0x8000U));
  }

  KOKKOS_FUNCTION friend float16 operator+(float16 a, float16 b) {
    return from_bits(detail::half_add(a.bits_, b.bits_));
  }
  KOKKOS_FUNCTION friend float16 operator-(float16 a, float16 b) { return a + -b; }
  KOKKOS_FUNCTION friend float16 operator*(float16 a, float16 b) {
    return from_bits(detail::half_multiply(a.bits_, b.bits_));
  }
  KOKKOS_FUNCTION friend float16 operator/(float16 a, float16 b) {
    return from_bits(detail::half_divide(a.bits_, b.bits_));
  }

  KOKKOS_FUNCTION friend bool operator==(float16 a, float16 b) {
    return detail::ieee::equal(detail::comparable(a.bits_), detail::comparable(b.bits_));
  }
  KOKKOS_FUNCTION friend bool operator<(float16 a, float16 b) {
    return detail::ieee::less(detail::comparable(a.bits_), detail::comparable(b.bits_));
  }
  KOKKOS_FUNCTION friend bool operator<=(float16 a, float16 b) {
    return detail::ieee::less_equal(detail::comparable(a.bits_), detail::comparable(b.bits_));
  }
  KOKKOS_FUNCTION friend bool operator>(float16 a, float16 b) { return b < a; }
  KOKKOS_FUNCTION friend bool operator>=(float16 a, float16 b) { return b <= a; }

  KOKKOS_FUNCTION float16& operator+=(float16 other) { return *this = *this + other; }
  KOKKOS_FUNCTION float16& operator-=(float16 other) { return *this = *this - other; }
  KOKKOS_FUNCTION float16& operator*=(float16 other) { return *this = *this * other; }
  KOKKOS_FUNCTION float16& operator/=(float16 other) { return *this = *this / other; }

 private:
  std::uint16_t bits_;
};

static_assert(sizeof(float16) == 2 && std::is_trivial_v<float16>);

}  // namespace kufunc

template <>
class std::numeric_limits<kufunc::float16> : public std::numeric_limits<float> {
  using Half = kufunc::float16;

 public:
  static constexpr int digits = 11;
  static constexpr int digits10 = 3;
  static constexpr int max_digits10 = 5;
  static constexpr int min_exponent = -13;
  static constexpr int min_exponent10 = -4;
  static constexpr int max_exponent = 16;
  static constexpr int max_exponent10 = 4;

  static constexpr Half min() noexcept { return Half::from_bits(0x0400); }
  static constexpr Half max() noexcept { return Half::from_bits(0x7BFF); }
  static constexpr Half lowest() noexcept { return -max(); }
  static constexpr Half epsilon() noexcept { return Half::from_bits(0x1400); }
  static constexpr Half round_error() noexcept { return Half::from_bits(0x3800); }
  static constexpr Half denorm_min() noexcept { return Half::from_bits(0x0001); }
  static constexpr Half infinity() noexcept { return Half::from_bits(0x7C00); }
  static constexpr Half quiet_NaN() noexcept { return Half::from_bits(0x7E00); }
  static constexpr Half signaling_NaN() noexcept { return Half::from_bits(0x7D00); }
};
