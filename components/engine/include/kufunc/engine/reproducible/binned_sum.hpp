#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/scalars/libm.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// A sum of doubles that does not depend on their order, after Demmel and Nguyen's binned sums.
//
// The bits of the number line are divided, once and for all, into bins. A summand is cut into one
// whole number for each bin, and a sum adds those exactly, in the bin of its largest summand and
// the two below. Nothing is ever carried from one bin to the next, so when a larger summand
// arrives, dropping the lowest bins leaves just what the sum would hold had that summand come
// first.
KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

/// All-zero bytes are the sum of no summands.
struct BinnedSum {
  static constexpr int bins = 3;
  static constexpr int bin_bits = 50;  ///< the most that one addition of doubles cuts off, less one
  static constexpr std::int64_t max_summands = std::int64_t{1}
                                               << 43;  ///< so that `carries` suffice

  /// `units` have room for this many summands between carries. `add` carries after half as many.
  static constexpr std::int64_t max_cuts = 1 << 12;

  using Cuts = Kokkos::Array<std::uint64_t, bins>;

  // The fields of `state`.
  static constexpr std::uint32_t top_field = 0x3f;  ///< the number of the highest bin
  static constexpr std::uint32_t has_positive = 1U << 6;
  static constexpr std::uint32_t has_negative = 1U << 7;
  static constexpr std::uint32_t has_plus_infinity = 1U << 8;  ///< a NaN counts as both infinities
  static constexpr std::uint32_t has_minus_infinity = 1U << 9;
  static constexpr std::uint32_t flags =
      has_positive | has_negative | has_plus_infinity | has_minus_infinity;
  /// A host thread swaps this for the whole state while it updates the sum.
  static constexpr std::uint32_t is_locked = 1U << 10;
  static constexpr std::uint32_t one_add = 1U << 20;  ///< counts the summands since the last carry
  static constexpr std::uint32_t needs_carry = 1U << 31;

  // A bin holds `units + carries * 2^carry_bits`. The highest comes first.
  static constexpr int carry_bits = 62;
  Kokkos::Array<std::int64_t, bins> units{};
  Kokkos::Array<std::int32_t, bins> carries{};
  std::uint32_t state = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(double summand) {
    double scaled = summand * scale();
    if (!has_room_for(summand)) {
      *this = with_room_for(*this, summand);
      scaled = ieee::isfinite(summand) ? summand * scale() : 0;
    }
    state = (state | sign_flag(summand)) + one_add;
    add_cuts(cut(scaled), 1);
  }

  /// Whether a summand can be added with no change of bins, and no carry.
  KOKKOS_FORCEINLINE_FUNCTION bool has_room_for(double summand) const {
    return ieee::less(Kokkos::abs(summand * scale()), power_of_two(bin_bits - 1)) &&
           (state & needs_carry) == 0;
  }

  /// Adds a few summands without a branch. There is room for `bound`, their MagnitudeBound.
  template <std::size_t Count>
  KOKKOS_FORCEINLINE_FUNCTION void add_all(const Kokkos::Array<double, Count>& summands,
                                           double bound) {
    Cuts totals{};
    KUFUNC_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      const Cuts cuts = cut(summands[i] * scale());
      for (int k = 0; k < bins; ++k) totals[k] += cuts[k];
    }
    add_cuts(totals, Count);
    state = (state | sign_flag(bound)) + std::uint32_t{Count} * one_add;
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge(BinnedSum other) {
    const std::uint32_t both = merged_state(state, other.state);
    raise_to(both);
    other.raise_to(both);
    KUFUNC_UNROLL
    for (int k = 0; k < bins; ++k) {
      constexpr std::int64_t kept = (std::int64_t{1} << carry_bits) - 1;
      const std::int64_t sum = (units[k] & kept) + (other.units[k] & kept);
      const std::int64_t carried =
          (units[k] >> carry_bits) + (other.units[k] >> carry_bits) + (sum >> carry_bits);
      carries[k] = static_cast<std::int32_t>(carried + carries[k] + other.carries[k]);
      units[k] = sum & kept;
    }
  }

  /// Returns the `state` of a sum of this one summand.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t state_for(double summand) {
    if (ieee::isnan(summand)) return has_positive | has_plus_infinity | has_minus_infinity;
    if (ieee::isinf(summand))
      return sign_flag(summand) |
             (ieee::less(0., summand) ? has_plus_infinity : has_minus_infinity);
    // The summand is below 2^bound, and must be below half a unit of the bin above the top.
    const int bound =
        static_cast<int>(Kokkos::bit_cast<std::uint64_t>(summand) >> 52 & 0x7ff) - 1022;
    return sign_flag(summand) |
           static_cast<std::uint32_t>(Kokkos::max(bound - first_unit, 0) / bin_bits);
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t merged_state(std::uint32_t a, std::uint32_t b) {
    return Kokkos::max(a & top_field, b & top_field) | ((a | b) & flags);
  }

  /// The top bin counts in units of 2 to this power.
  KOKKOS_FORCEINLINE_FUNCTION int top_unit() const {
    return first_unit + bin_bits * static_cast<int>(state & top_field);
  }

  /// This factor brings a summand to the top bin's units.
  KOKKOS_FORCEINLINE_FUNCTION double scale() const { return power_of_two(-top_unit()); }

  /// Cuts a scaled summand. Adding a pivot rounds it to a bin's units, and leaves their number in
  /// the low bits, so each cut is that number plus the bits of the pivot.
  KUFUNC_PRECISE_FUNCTION static Cuts cut(double scaled) {
    Cuts cuts;
    KUFUNC_UNROLL
    for (int k = 0; k < bins; ++k) {
      const double rounded = scaled + pivot(k);
      cuts[k] = Kokkos::bit_cast<std::uint64_t>(rounded);
      scaled -= rounded - pivot(k);
    }
    return cuts;
  }

  /// Adds the totals of `count` summands' cuts.
  KOKKOS_FORCEINLINE_FUNCTION void add_cuts(const Cuts& totals, std::int64_t count) {
    KUFUNC_UNROLL
    for (int k = 0; k < bins; ++k) {
      const auto pivots =
          static_cast<std::uint64_t>(count) * Kokkos::bit_cast<std::uint64_t>(pivot(k));
      units[k] += static_cast<std::int64_t>(totals[k] - pivots);
    }
  }

  /// The exponent must be that of a normal double.
  KOKKOS_FORCEINLINE_FUNCTION static double power_of_two(int exponent) {
    return Kokkos::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
  }

 private:
  /// With top bin 0, the lowest bin counts the smallest subnormal.
  static constexpr int first_unit = -1074 + (bins - 1) * bin_bits;

  KOKKOS_FORCEINLINE_FUNCTION static double pivot(int k) {
    return 1.5 * power_of_two(52 - k * bin_bits);
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t sign_flag(double summand) {
    return has_positive << (Kokkos::bit_cast<std::uint64_t>(summand) >> 63);
  }

  /// Takes on a state whose top is no lower.
  KOKKOS_FORCEINLINE_FUNCTION void raise_to(std::uint32_t higher) {
    const std::uint32_t steps = (higher & top_field) - (state & top_field);
    KUFUNC_DO_NOT_UNROLL
    for (std::uint32_t step = 0; step < steps && step < bins; ++step) {
      units = {0, units[0], units[1]};
      carries = {0, carries[0], carries[1]};
    }
    state = higher;
  }

  /// It is rarely needed, and takes the sum by value so that the caller's sum can stay in
  /// registers.
  [[gnu::noinline]] KOKKOS_FUNCTION static BinnedSum with_room_for(BinnedSum sum, double summand) {
    if ((sum.state & needs_carry) != 0) sum.merge({});
    const std::uint32_t adds = sum.state / one_add * one_add;
    sum.raise_to(merged_state(sum.state, state_for(summand)) | adds);
    return sum;
  }
};

}  // namespace kufunc::detail
KUFUNC_END_PRECISE
