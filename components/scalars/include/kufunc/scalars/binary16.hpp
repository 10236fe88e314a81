#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/scalars/ieee.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// Conversions between IEEE binary16 bit patterns and wider floats. The host forms select rather
// than branch, so that loops over them vectorise. A GPU's own conversions drop a NaN's sign, so
// they are given only numbers.
KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t bits_of(float x) {
  return Kokkos::bit_cast<std::uint32_t>(x);
}

KOKKOS_FORCEINLINE_FUNCTION float float_from_bits(std::uint32_t bits) {
  return Kokkos::bit_cast<float>(bits);
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t blend(bool first, std::uint32_t a, std::uint32_t b) {
  const std::uint32_t mask = 0U - static_cast<std::uint32_t>(first);
  return (a & mask) | (b & ~mask);
}

inline constexpr std::uint32_t exponent_rebias = (127U - 15U) << 23U;
inline constexpr int dropped_mantissa_bits = 13;

KOKKOS_FORCEINLINE_FUNCTION float widen_binary16(std::uint16_t half) {
  const std::uint32_t sign = (half & 0x8000U) << 16U;
  const std::uint32_t magnitude = half & 0x7FFFU;
  const std::uint32_t normal = (magnitude << dropped_mantissa_bits) + exponent_rebias;
#ifdef KUFUNC_DETAIL_NATIVE_HALF
  return magnitude > 0x7C00U ? float_from_bits(sign | (normal + exponent_rebias))
                             : static_cast<float>(intrinsics::half_from_bits(half));
#else
  const std::uint32_t subnormal = bits_of(static_cast<float>(half & 0x3FF) * 0x1p-24F);
  const std::uint32_t finite = blend(magnitude < 0x0400U, subnormal, normal);
  return float_from_bits(sign | blend(magnitude < 0x7C00U, finite, normal + exponent_rebias));
#endif
}

/// Rounds to nearest, ties to even.
KOKKOS_FORCEINLINE_FUNCTION std::uint16_t round_to_binary16(float x) {
  const std::uint32_t sign = (bits_of(x) >> 16U) & 0x8000U;
#ifdef KUFUNC_DETAIL_NATIVE_HALF
  return ieee::isnan(x) ? static_cast<std::uint16_t>(sign | 0x7E00U)
                        : intrinsics::half_bits(intrinsics::Half(x));
#else
  const std::uint32_t magnitude = bits_of(x) & 0x7FFFFFFFU;
  const std::uint32_t odd = (magnitude >> dropped_mantissa_bits) & 1U;
  const std::uint32_t normal =
      (magnitude - exponent_rebias + 0xFFFU + odd) >> dropped_mantissa_bits;
  // The ULP of 0.5 is 2^-24, so the addition does the rounding.
  const std::uint32_t subnormal = bits_of(float_from_bits(magnitude) + 0.5F) - bits_of(0.5F);
  const std::uint32_t finite = blend(magnitude < bits_of(0x1p-14F), subnormal, normal);
  const std::uint32_t beyond = blend(magnitude > 0x7F800000U, 0x7E00U, 0x7C00U);
  return static_cast<std::uint16_t>(sign | blend(magnitude < bits_of(0x1p16F), finite, beyond));
#endif
}

/// Rounds once. Going through the nearest float would round twice; going through the
/// neighbouring float with an odd last bit keeps the evidence that the value was inexact.
KUFUNC_PRECISE_FUNCTION std::uint16_t round_to_binary16(double x) {
  const auto nearest = static_cast<float>(x);
  const double excess = Kokkos::fabs(static_cast<double>(nearest)) - Kokkos::fabs(x);
  const std::uint32_t truncated = bits_of(nearest) - (excess > 0 ? 1U : 0U);
  return round_to_binary16(float_from_bits(truncated | (excess > 0 || excess < 0 ? 1U : 0U)));
}

}  // namespace kufunc::detail
KUFUNC_END_PRECISE
