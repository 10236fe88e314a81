#include <kufunc/backend/cpu_features.hpp>
#include <kufunc/backend/half_conversion.hpp>

#ifdef KUFUNC_DETAIL_X86
#include <immintrin.h>
#endif

namespace kufunc::detail {

#ifdef KUFUNC_DETAIL_X86
namespace {

constexpr std::int64_t half_lanes = 8;

/// Every processor with AVX2 also has F16C.
bool has_f16c() { return best_instruction_set() != InstructionSet::baseline; }

[[gnu::target("f16c")]] void widen_halves(const std::uint16_t* halves, float* floats,
                                          std::int64_t count) {
  std::int64_t i = 0;
  for (; i + half_lanes <= count; i += half_lanes) {
    const __m128i given = _mm_loadu_si128(reinterpret_cast<const __m128i*>(halves + i));
    _mm256_storeu_ps(floats + i, _mm256_cvtph_ps(given));
  }
  for (; i < count; ++i) floats[i] = _cvtsh_ss(halves[i]);
}

[[gnu::target("f16c")]] void round_to_halves(const float* floats, std::uint16_t* halves,
                                             std::int64_t count) {
  std::int64_t i = 0;
  for (; i + half_lanes <= count; i += half_lanes) {
    const __m128i rounded = _mm256_cvtps_ph(_mm256_loadu_ps(floats + i), _MM_FROUND_TO_NEAREST_INT);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(halves + i), rounded);
  }
  for (; i < count; ++i) halves[i] = _cvtss_sh(floats[i], _MM_FROUND_TO_NEAREST_INT);
}

}  // namespace

bool try_widen_halves(const std::uint16_t* halves, float* floats, std::int64_t count) {
  if (has_f16c()) widen_halves(halves, floats, count);
  return has_f16c();
}

bool try_round_to_halves(const float* floats, std::uint16_t* halves, std::int64_t count) {
  if (has_f16c()) round_to_halves(floats, halves, count);
  return has_f16c();
}
#else
bool try_widen_halves(const std::uint16_t* /*halves*/, float* /*floats*/, std::int64_t /*count*/) {
  return false;
}

bool try_round_to_halves(const float* /*floats*/, std::uint16_t* /*halves*/,
                         std::int64_t /*count*/) {
  return false;
}
#endif

}  // namespace kufunc::detail
