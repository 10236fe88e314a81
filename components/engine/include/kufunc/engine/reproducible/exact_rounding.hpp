#pragma once

#include <kufunc/engine/reproducible/binned_sum.hpp>

#include <concepts>

KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

/// The number `bits * 2^exponent`. Bits that did not fit are ORed into the lowest, which is too low
/// to decide anything but a tie.
struct Magnitude {
  std::uint64_t bits = 0;
  int exponent = 0;

  /// Takes `high * 2^100 + low`, where `low` is below 2^100.
  KOKKOS_FORCEINLINE_FUNCTION Magnitude(__uint128_t high, __uint128_t low) {
    constexpr int low_bits = 2 * BinnedSum::bin_bits;
    if (high != 0) {
      exponent = Kokkos::max(width_of(high) + low_bits - 127, 0);
      low = high << (low_bits - exponent) | shortened(low, exponent);
    }
    const int excess = Kokkos::max(width_of(low) - 63, 0);
    bits = static_cast<std::uint64_t>(shortened(low, excess));
    exponent += excess;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int width_of(__uint128_t value) {
    const auto upper = static_cast<std::uint64_t>(value >> 64);
    const std::uint64_t word = upper != 0 ? upper : static_cast<std::uint64_t>(value);
    return (upper != 0 ? 128 : 64) - Kokkos::Experimental::countl_zero_builtin(word);
  }

  KOKKOS_FORCEINLINE_FUNCTION static __uint128_t shortened(__uint128_t value, int by) {
    return value >> by | static_cast<__uint128_t>(value >> by << by != value);
  }
};

/// Rounds what the bins hold once, to nearest. If the summands were of type `T`, a subnormal result
/// is exact, so scaling it does not round again.
template <std::floating_point T>
[[gnu::noinline]] KOKKOS_FUNCTION T rounded(BinnedSum sum) {
  using Wide = BinnedSum::Wide;
  constexpr int bits = BinnedSum::bin_bits;
  const T infinity = ieee::infinity<T>();
  const bool has_plus = (sum.state & BinnedSum::has_plus_infinity) != 0;
  const bool has_minus = (sum.state & BinnedSum::has_minus_infinity) != 0;
  if (has_plus && has_minus) return ieee::not_a_number<T>();
  if (has_plus || has_minus) return has_plus ? infinity : -infinity;

  constexpr Wide digit = (Wide{1} << bits) - 1;
  const Wide middle = sum.bin(1) + (sum.bin(2) >> bits);
  Wide high = sum.bin(0) + (middle >> bits);
  Wide low = (middle & digit) << bits | (sum.bin(2) & digit);
  // As in IEEE addition, a zero is negative only if all summands are.
  const bool is_negative = high < 0 || (sum.state & BinnedSum::has_positive) == 0;
  if (is_negative) {
    high = low == 0 ? -high : -high - 1;
    low = low == 0 ? 0 : (Wide{1} << 2 * bits) - low;
  }

  const Magnitude magnitude(static_cast<__uint128_t>(high), static_cast<__uint128_t>(low));
  const int exponent = magnitude.exponent + sum.top_unit() - 2 * bits;
  const auto leading = static_cast<T>(static_cast<std::int64_t>(magnitude.bits));
  // In two steps, since the power of two itself may be out of range.
  const double value = leading * BinnedSum::power_of_two(exponent / 2) *
                       BinnedSum::power_of_two(exponent - exponent / 2);
  if (value > Kokkos::Experimental::finite_max_v<T>) return is_negative ? -infinity : infinity;
  return ieee::cast<T>(is_negative ? -value : value);
}

}  // namespace kufunc::detail
KUFUNC_END_PRECISE
