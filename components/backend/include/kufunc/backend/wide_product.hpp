#pragma once

#include <kufunc/core/annotations.hpp>

#include <cstdint>

namespace kufunc::detail {

/// For a constant factor of 2^31 or more, nvcc would otherwise multiply in 64 bits.
KOKKOS_FORCEINLINE_FUNCTION constexpr std::uint64_t wide_product(std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) {
    std::uint64_t product = 0;
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
  }
#endif
  return std::uint64_t{a} * b;
}

}  // namespace kufunc::detail
