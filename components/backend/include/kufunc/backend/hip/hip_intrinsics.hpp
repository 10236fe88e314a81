#pragma once

#include <kufunc/backend/portable/portable_intrinsics.hpp>

#ifdef __HIP_DEVICE_COMPILE__

#include <cstddef>
#include <cstdint>

// AMD's forms of what portable_intrinsics.hpp describes.
namespace kufunc::detail::intrinsics {

// Lanes. A wavefront's lanes move in step, so a mask only selects among the answers.

#ifdef __GFX9__
inline constexpr int lane_count = 64;
#else
inline constexpr int lane_count = 32;
#endif
inline constexpr LaneMask all_lanes = ~LaneMask{0} >> (64 - lane_count);

__device__ inline int lane_id() { return static_cast<int>(__lane_id()); }
__device__ inline LaneMask active_lanes() { return __ballot(1); }
__device__ inline void sync_lanes(LaneMask /*mask*/) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
__device__ inline LaneMask ballot(LaneMask mask, bool vote) { return __ballot(vote) & mask; }

__device__ inline unsigned shuffle(LaneMask /*mask*/, unsigned x, int lane) {
  return __shfl(x, lane, lane_count);
}
__device__ inline unsigned shuffle_up(LaneMask /*mask*/, unsigned x, int by) {
  return __shfl_up(x, unsigned(by), lane_count);
}
__device__ inline unsigned shuffle_down(LaneMask /*mask*/, unsigned x, int by) {
  return __shfl_down(x, unsigned(by), lane_count);
}
__device__ inline unsigned shuffle_xor(LaneMask /*mask*/, unsigned x, int by) {
  return __shfl_xor(x, by, lane_count);
}

template <class Bits>
__device__ LaneMask match_any(LaneMask mask, Bits bits) {
  return match_by_rounds(ballot(mask, true), [&](int lane) {
    const bool agrees = bits == __shfl(bits, lane, lane_count);
    return Agreement{agrees, ballot(mask, agrees)};
  });
}

/// A team is a block, with its vector lanes along x.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int threads_in_team(const Team& /*team*/) {
  return static_cast<int>(blockDim.x * blockDim.y);
}
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int thread_in_team(const Team& /*team*/) {
  return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
}

// Barriers and fences.

/// Kokkos's barrier would first ask whether the team is a whole block.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void block_barrier(const Team& /*team*/) {
  __syncthreads();
}

template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int counting_barrier(const Team& /*team*/, int votes) {
  return __syncthreads_count(votes);
}

/// Each `s_sleep` takes about 64 cycles.
KOKKOS_FORCEINLINE_FUNCTION void pause(std::uint32_t nanoseconds) {
  for (std::uint32_t naps = Kokkos::min(nanoseconds, 1'000'000U) / 64; naps > 0; --naps)
    __builtin_amdgcn_s_sleep(1);
}

// Atomics.

inline constexpr std::size_t min_swap_bytes = 4;

// Arithmetic.

__device__ inline unsigned reverse_bits(unsigned bits) { return __brev(bits); }
__device__ inline unsigned long long reverse_bits(unsigned long long bits) {
  return __brevll(bits);
}

#define KUFUNC_DETAIL_NATIVE_HALF

using Half = _Float16;

inline constexpr bool has_canonical_half_nan = false;

__device__ inline Half half_from_bits(std::uint16_t bits) { return __builtin_bit_cast(Half, bits); }
__device__ inline std::uint16_t half_bits(Half x) { return __builtin_bit_cast(std::uint16_t, x); }
__device__ inline Half half_add(Half a, Half b) {
#pragma clang fp contract(off)
  return a + b;
}
__device__ inline Half half_multiply(Half a, Half b) {
#pragma clang fp contract(off)
  return a * b;
}
__device__ inline Half half_fma(Half a, Half b, Half c) { return __builtin_fmaf16(a, b, c); }

}  // namespace kufunc::detail::intrinsics

#endif
