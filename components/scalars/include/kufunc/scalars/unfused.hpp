#pragma once

#include <kufunc/scalars/ieee.hpp>

#include <concepts>

namespace kufunc::detail {

/// A product that is rounded, even if an addition follows. Compilers would otherwise fuse the
/// two, and hosts and devices would give different bits.
template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T unfused_product(T a, T b) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::same_as<T, float>) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#elif defined(KUFUNC_DETAIL_FAST_MATH)
  return ieee::opaque(a * b);
#elif defined(__clang__) && defined(__FMA__) && !defined(__HIP_DEVICE_COMPILE__) && \
    !defined(__NVCC__)
  // The fence is there only under -ffast-math -fno-finite-math-only, which ignores the pragma.
#pragma clang fp contract(off)
  return __arithmetic_fence(a * b);
#elif defined(__clang__)
  // For a GPU, Clang fuses across statements unless told this.
#pragma clang fp contract(off)
  return a * b;
#elif defined(__FP_FAST_FMA)
  // Adding -0 changes no product, and leaves nothing to fuse.
  return static_cast<T>(std::same_as<T, float> ? __builtin_fmaf(a, b, -0.F)
                                               : __builtin_fma(a, b, -0.));
#else
  return a * b;
#endif
}

}  // namespace kufunc::detail
