#pragma once

#include <kufunc/backend/cpu_features.hpp>

#include <cstdint>

#ifdef KUFUNC_DETAIL_X86

#include <immintrin.h>

/// Compiles a function that uses `Avx2Words`. Call it only if the processor has AVX2.
#define KUFUNC_USES_AVX2_WORDS [[gnu::target("avx2")]]

namespace kufunc::detail {

/// Four words, with the operators of one.
using Avx2Words [[gnu::vector_size(32)]] = std::uint64_t;

/// The whole products of the words' low halves. g++ 12 does not find this instruction by itself.
KUFUNC_USES_AVX2_WORDS inline Avx2Words multiply_low_halves(Avx2Words words, std::uint32_t factor) {
  return reinterpret_cast<Avx2Words>(
      _mm256_mul_epu32(reinterpret_cast<__m256i>(words), _mm256_set1_epi64x(factor)));
}

}  // namespace kufunc::detail

#endif
