#pragma once

#include <immintrin.h>

// The instructions for which the compilers' vector types have no operator. Only a plain source that
// is compiled for AVX2 and FMA includes this. The functions are static, since the linker could
// otherwise keep the copy that needs the newest processor.
namespace kufunc::detail {

static inline __m128 multiply_add(__m128 a, __m128 b, __m128 c) { return _mm_fmadd_ps(a, b, c); }
static inline __m128d multiply_add(__m128d a, __m128d b, __m128d c) {
  return _mm_fmadd_pd(a, b, c);
}
static inline __m256 multiply_add(__m256 a, __m256 b, __m256 c) { return _mm256_fmadd_ps(a, b, c); }
static inline __m256d multiply_add(__m256d a, __m256d b, __m256d c) {
  return _mm256_fmadd_pd(a, b, c);
}

static inline __m128 square_roots(__m128 x) { return _mm_sqrt_ps(x); }
static inline __m128d square_roots(__m128d x) { return _mm_sqrt_pd(x); }
static inline __m256 square_roots(__m256 x) { return _mm256_sqrt_ps(x); }
static inline __m256d square_roots(__m256d x) { return _mm256_sqrt_pd(x); }

// A vector of floats is two vectors of doubles.

static inline __m128d widen_lower_half(__m128 x) { return _mm_cvtps_pd(x); }
static inline __m128d widen_upper_half(__m128 x) { return _mm_cvtps_pd(_mm_movehl_ps(x, x)); }
static inline __m128 narrow_halves(__m128d lower, __m128d upper) {
  return _mm_movelh_ps(_mm_cvtpd_ps(lower), _mm_cvtpd_ps(upper));
}

static inline __m256d widen_lower_half(__m256 x) {
  return _mm256_cvtps_pd(_mm256_castps256_ps128(x));
}
static inline __m256d widen_upper_half(__m256 x) {
  return _mm256_cvtps_pd(_mm256_extractf128_ps(x, 1));
}
static inline __m256 narrow_halves(__m256d lower, __m256d upper) {
  return _mm256_set_m128(_mm256_cvtpd_ps(upper), _mm256_cvtpd_ps(lower));
}

#ifdef __AVX512F__
static inline __m512 multiply_add(__m512 a, __m512 b, __m512 c) { return _mm512_fmadd_ps(a, b, c); }
static inline __m512d multiply_add(__m512d a, __m512d b, __m512d c) {
  return _mm512_fmadd_pd(a, b, c);
}

// Without their masks, g++ 12 warns that these read an uninitialised vector.
static inline __m512 square_roots(__m512 x) { return _mm512_maskz_sqrt_ps(0xFFFF, x); }
static inline __m512d square_roots(__m512d x) { return _mm512_maskz_sqrt_pd(0xFF, x); }
static inline __m512d widen_lower_half(__m512 x) {
  return _mm512_maskz_cvtps_pd(0xFF, __builtin_shufflevector(x, x, 0, 1, 2, 3, 4, 5, 6, 7));
}
static inline __m512d widen_upper_half(__m512 x) {
  return _mm512_maskz_cvtps_pd(0xFF, __builtin_shufflevector(x, x, 8, 9, 10, 11, 12, 13, 14, 15));
}
static inline __m512 narrow_halves(__m512d lower, __m512d upper) {
  return __builtin_shufflevector(__builtin_convertvector(lower, __m256),
                                 __builtin_convertvector(upper, __m256), 0, 1, 2, 3, 4, 5, 6, 7, 8,
                                 9, 10, 11, 12, 13, 14, 15);
}
#endif

/// Whether a comparison of vectors holds in any lane.
template <class Mask>
static bool any_lane(Mask mask) {
  if constexpr (sizeof(Mask) == 16) {
    return _mm_movemask_epi8(reinterpret_cast<__m128i>(mask)) != 0;
  } else if constexpr (sizeof(Mask) == 32) {
    return _mm256_movemask_epi8(reinterpret_cast<__m256i>(mask)) != 0;
  } else {
    const auto words = reinterpret_cast<__m512i>(mask);
    return _mm512_test_epi64_mask(words, words) != 0;
  }
}

}  // namespace kufunc::detail
