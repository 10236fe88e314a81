#pragma once

#include <kufunc/engine/reproducible/binned_sum.hpp>

#include <concepts>

KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

/// The bins as one whole number, in digits of a bin's width. The highest comes first, and has the
/// sign.
struct BinDigits {
  static constexpr int bits = BinnedSum::bin_bits;
  Kokkos::Array<std::int64_t, BinnedSum::bins + 1> digits{};

  /// `sign` is 1, or -1 for the negated sum.
  KOKKOS_FORCEINLINE_FUNCTION BinDigits(const BinnedSum& sum, int sign) {
    constexpr std::int64_t kept = (std::int64_t{1} << bits) - 1;
    for (int k = BinnedSum::bins - 1; k >= 0; --k) {
      const std::int64_t own = digits[k + 1] + sign * (sum.units[k] & kept);
      const std::int64_t above =
          (sum.units[k] >> bits) +
          sum.carries[k] * (std::int64_t{1} << (BinnedSum::carry_bits - bits));
      digits[k + 1] = own & kept;
      digits[k] = sign * above + (own >> bits);
    }
  }
};

/// The number `bits * 2^exponent`. Bits that did not fit are ORed into the lowest, which is too low
/// to decide anything but a tie.
struct Magnitude {
  std::uint64_t bits = 0;
  int exponent = 0;

  KOKKOS_FORCEINLINE_FUNCTION explicit Magnitude(const BinDigits& number) {
    for (int k = 0; k <= BinnedSum::bins; ++k) {
      const auto digit = static_cast<std::uint64_t>(number.digits[k]);
      const int room = Kokkos::Experimental::countl_zero_builtin(bits) - 1;
      const int dropped = Kokkos::max(BinDigits::bits - room, 0);
      bits = bits << (BinDigits::bits - dropped) | digit >> dropped |
             std::uint64_t{digit >> dropped << dropped != digit};
      exponent += dropped;
    }
  }
};

/// Rounds what the bins hold once, to nearest. If the summands were of type `T`, a subnormal result
/// is exact, so scaling it does not round again.
template <std::floating_point T>
[[gnu::noinline]] KOKKOS_FUNCTION T rounded(BinnedSum sum) {
  constexpr int bits = BinnedSum::bin_bits;
  const T infinity = ieee::infinity<T>();
  const bool has_plus = (sum.state & BinnedSum::has_plus_infinity) != 0;
  const bool has_minus = (sum.state & BinnedSum::has_minus_infinity) != 0;
  if (has_plus && has_minus) return ieee::not_a_number<T>();
  if (has_plus || has_minus) return has_plus ? infinity : -infinity;

  // As in IEEE addition, a zero is negative only if all summands are.
  const bool is_negative =
      BinDigits(sum, 1).digits[0] < 0 || (sum.state & BinnedSum::has_positive) == 0;
  const Magnitude magnitude(BinDigits(sum, is_negative ? -1 : 1));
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
