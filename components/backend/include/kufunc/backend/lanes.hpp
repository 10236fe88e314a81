#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

// The few operations on a warp that each backend has to supply. Kokkos has none that is portable.
namespace kufunc::detail::lanes {

using Mask = std::uint64_t;
using Word = std::uint32_t;

#if defined(__CUDA_ARCH__)

inline constexpr int count = 32;

__device__ inline int own() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  __builtin_assume(lane < 32);
  return static_cast<int>(lane);
}
__device__ inline Mask active() { return __activemask(); }
__device__ inline void meet(Mask mask) { __syncwarp(Word(mask)); }
__device__ inline Mask ballot(Mask mask, bool vote) { return __ballot_sync(Word(mask), vote); }

__device__ inline Word read(Mask mask, Word x, int lane) {
  return __shfl_sync(Word(mask), x, lane);
}
__device__ inline Word read_below(Mask mask, Word x, int by) {
  return __shfl_up_sync(Word(mask), x, by);
}
__device__ inline Word read_above(Mask mask, Word x, int by) {
  return __shfl_down_sync(Word(mask), x, by);
}
__device__ inline Word read_across(Mask mask, Word x, int by) {
  return __shfl_xor_sync(Word(mask), x, by);
}

template <class Bits>
__device__ Mask match(Mask mask, Bits bits) {
  return __match_any_sync(Word(mask), bits);
}

#elif defined(__HIP_DEVICE_COMPILE__)

#ifdef __GFX9__
inline constexpr int count = 64;
#else
inline constexpr int count = 32;
#endif

// A wavefront's lanes move in step, so a mask only selects among the answers.
__device__ inline int own() { return static_cast<int>(__lane_id()); }
__device__ inline Mask active() { return __ballot(1); }
__device__ inline void meet(Mask /*mask*/) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
__device__ inline Mask ballot(Mask mask, bool vote) { return __ballot(vote) & mask; }

__device__ inline Word read(Mask /*mask*/, Word x, int lane) { return __shfl(x, lane, count); }
__device__ inline Word read_below(Mask /*mask*/, Word x, int by) {
  return __shfl_up(x, Word(by), count);
}
__device__ inline Word read_above(Mask /*mask*/, Word x, int by) {
  return __shfl_down(x, Word(by), count);
}
__device__ inline Word read_across(Mask /*mask*/, Word x, int by) {
  return __shfl_xor(x, by, count);
}

/// Each round settles the lanes that agree with the lowest one left.
template <class Bits>
__device__ Mask match(Mask mask, Bits bits) {
  Mask peers = 0;
  for (Mask left = ballot(mask, true); left != 0;) {
    const bool agrees = bits == __shfl(bits, Kokkos::countr_zero(left), count);
    const Mask group = ballot(mask, agrees);
    if (agrees) peers = group;
    left &= ~group;
  }
  return peers;
}

#else

inline constexpr int count = 1;

KOKKOS_INLINE_FUNCTION int own() { return 0; }
KOKKOS_INLINE_FUNCTION Mask active() { return 1; }
KOKKOS_INLINE_FUNCTION void meet(Mask /*mask*/) {}
KOKKOS_INLINE_FUNCTION Mask ballot(Mask /*mask*/, bool vote) { return vote ? 1 : 0; }

KOKKOS_INLINE_FUNCTION Word read(Mask /*mask*/, Word x, int /*lane*/) { return x; }
KOKKOS_INLINE_FUNCTION Word read_below(Mask /*mask*/, Word x, int /*by*/) { return x; }
KOKKOS_INLINE_FUNCTION Word read_above(Mask /*mask*/, Word x, int /*by*/) { return x; }
KOKKOS_INLINE_FUNCTION Word read_across(Mask /*mask*/, Word x, int /*by*/) { return x; }

template <class Bits>
KOKKOS_FUNCTION Mask match(Mask /*mask*/, Bits /*bits*/) {
  return 1;
}

#endif

/// Passes a value through `move`, a word at a time.
template <class T, class Move>
KOKKOS_FORCEINLINE_FUNCTION T by_words(T value, const Move& move) {
  static_assert(std::is_trivially_copyable_v<T>,
                "kufunc: a shuffle moves trivially copyable values.");
  Word words[(sizeof(T) + 3) / 4]{};
  memcpy(words, &value, sizeof(T));
  for (Word& word : words) word = move(word);
  memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

}  // namespace kufunc::detail::lanes
