#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/scalars/binary16.hpp>

// Arithmetic on binary16 bit patterns, rounded once. Without the instruction, a wider type gives
// the same bits: it has more than twice the digits, so rounding twice does no harm.
namespace kufunc::detail {

/// Processors differ in which NaN they produce. This is NVIDIA's, which then needs no correction.
KOKKOS_FORCEINLINE_FUNCTION std::uint16_t with_one_nan(std::uint16_t bits) {
  return static_cast<std::uint16_t>(blend((bits & 0x7FFFU) > 0x7C00U, 0x7FFFU, bits));
}

#ifdef KUFUNC_DETAIL_NATIVE_HALF

/// Converts to a type that has the comparison operators.
KOKKOS_FORCEINLINE_FUNCTION intrinsics::Half comparable(std::uint16_t half) {
  return intrinsics::half_from_bits(half);
}

KOKKOS_FORCEINLINE_FUNCTION std::uint16_t result_bits(intrinsics::Half result) {
  const std::uint16_t bits = intrinsics::half_bits(result);
  return intrinsics::has_canonical_half_nan ? bits : with_one_nan(bits);
}

KOKKOS_FORCEINLINE_FUNCTION std::uint16_t half_add(std::uint16_t a, std::uint16_t b) {
  return result_bits(intrinsics::half_add(comparable(a), comparable(b)));
}
KOKKOS_FORCEINLINE_FUNCTION std::uint16_t half_multiply(std::uint16_t a, std::uint16_t b) {
  return result_bits(intrinsics::half_multiply(comparable(a), comparable(b)));
}
KOKKOS_FORCEINLINE_FUNCTION std::uint16_t half_fma(std::uint16_t a, std::uint16_t b,
                                                   std::uint16_t c) {
  return result_bits(intrinsics::half_fma(comparable(a), comparable(b), comparable(c)));
}

#else

KOKKOS_FORCEINLINE_FUNCTION float comparable(std::uint16_t half) { return widen_binary16(half); }

KOKKOS_FORCEINLINE_FUNCTION std::uint16_t half_add(std::uint16_t a, std::uint16_t b) {
  return with_one_nan(round_to_binary16(widen_binary16(a) + widen_binary16(b)));
}
KOKKOS_FORCEINLINE_FUNCTION std::uint16_t half_multiply(std::uint16_t a, std::uint16_t b) {
  return with_one_nan(round_to_binary16(widen_binary16(a) * widen_binary16(b)));
}
KOKKOS_FORCEINLINE_FUNCTION std::uint16_t half_fma(std::uint16_t a, std::uint16_t b,
                                                   std::uint16_t c) {
  // The product is exact. So is the sum, unless it overflows or the product is too small to count.
  const double product = widen_binary16(a) * widen_binary16(b);
  return with_one_nan(round_to_binary16(product + widen_binary16(c)));
}

#endif

/// No GPU has an instruction for this.
KOKKOS_FORCEINLINE_FUNCTION std::uint16_t half_divide(std::uint16_t a, std::uint16_t b) {
  return with_one_nan(round_to_binary16(ieee::divide(widen_binary16(a), widen_binary16(b))));
}

}  // namespace kufunc::detail
