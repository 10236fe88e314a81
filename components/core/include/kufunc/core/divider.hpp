#pragma once

#include <kufunc/core/annotations.hpp>

#include <bit>
#include <cstdint>

namespace kufunc::detail {

/// Divides numbers below 2^31 by a fixed divisor with a multiplication, an addition and a shift
/// (Granlund and Montgomery, 1994). A GPU has no instruction for integer division.
class Divider {
 public:
  Divider() = default;
  explicit Divider(std::int64_t divisor)
      : divisor_(static_cast<std::uint32_t>(divisor)),
        shift_(static_cast<std::uint32_t>(std::bit_width(divisor_ - 1))),
        multiplier_(static_cast<std::uint32_t>(
            (((std::uint64_t{1} << shift_) - divisor_) << 32U) / divisor_ + 1)) {}

  KOKKOS_FUNCTION std::uint32_t divisor() const { return divisor_; }

  /// Leaves the quotient in `n`, and returns the remainder.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t split(std::uint32_t& n) const {
    const auto high = static_cast<std::uint32_t>((std::uint64_t{n} * multiplier_) >> 32U);
    const std::uint32_t quotient = (high + n) >> shift_;
    const std::uint32_t remainder = n - quotient * divisor_;
    n = quotient;
    return remainder;
  }

 private:
  std::uint32_t divisor_ = 1;
  std::uint32_t shift_ = 0;
  std::uint32_t multiplier_ = 1;
};

}  // namespace kufunc::detail
