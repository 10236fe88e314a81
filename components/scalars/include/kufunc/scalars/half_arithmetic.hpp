#pragma once

#include <kufunc/scalars/binary16.hpp>

// Arithmetic on binary16 bit patterns, rounded once. Without the instruction, a wider type gives
// the same bits: it has more than twice the digits, so rounding twice does no harm.
namespace kufunc::detail {

/// Processors differ in which NaN they produce. This is NVIDIA's, which then needs no correction.
KOKKOS_FORCEINLINE_FUNCTION std::uint16_t with_one_nan(std::uint16_t bits) {
  return static_cast<std::uint16_t>(blend((bits & 0x7FFFU) > 0x7C00U, 0x7FFFU, bits));
}

/// What comparisons work on.
KOKKOS_FORCEINLINE_FUNCTION auto comparable(std::uint16_t half) {
#ifdef KUFUNC_DETAIL_NATIVE_HALF
  return native(half);
#else
  return widen_binary16(half);
#endif
}

KOKKOS_FORCEINLINE_FUNCTION std::uint16_t half_add(std::uint16_t a, std::uint16_t b) {
#if defined(__CUDA_ARCH__)
  return bits_of(__hadd_rn(native(a), native(b)));
#elif defined(__HIP_DEVICE_COMPILE__)
#pragma clang fp contract(off)
  return with_one_nan(bits_of(native(a) + native(b)));
#else
  return with_one_nan(round_to_binary16(widen_binary16(a) + widen_binary16(b)));
#endif
}

KOKKOS_FORCEINLINE_FUNCTION std::uint16_t half_multiply(std::uint16_t a, std::uint16_t b) {
#if defined(__CUDA_ARCH__)
  return bits_of(__hmul_rn(native(a), native(b)));
#elif defined(__HIP_DEVICE_COMPILE__)
#pragma clang fp contract(off)
  return with_one_nan(bits_of(native(a) * native(b)));
#else
  return with_one_nan(round_to_binary16(widen_binary16(a) * widen_binary16(b)));
#endif
}

/// No GPU has an instruction for this.
KOKKOS_FORCEINLINE_FUNCTION std::uint16_t half_divide(std::uint16_t a, std::uint16_t b) {
  return with_one_nan(round_to_binary16(ieee::divide(widen_binary16(a), widen_binary16(b))));
}

KOKKOS_FORCEINLINE_FUNCTION std::uint16_t half_fma(std::uint16_t a, std::uint16_t b,
                                                   std::uint16_t c) {
#if defined(__CUDA_ARCH__)
  return bits_of(__hfma(native(a), native(b), native(c)));
#elif defined(__HIP_DEVICE_COMPILE__)
  return with_one_nan(bits_of(__builtin_fmaf16(native(a), native(b), native(c))));
#else
  // The product is exact. So is the sum, unless it overflows or the product is too small to count.
  const double product = widen_binary16(a) * widen_binary16(b);
  return with_one_nan(round_to_binary16(product + widen_binary16(c)));
#endif
}

}  // namespace kufunc::detail
