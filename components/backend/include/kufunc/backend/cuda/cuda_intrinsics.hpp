#pragma once

#include <kufunc/backend/portable/portable_intrinsics.hpp>

#ifdef __CUDA_ARCH__

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cuda_fp16.h>
#include <type_traits>

#if __CUDA_ARCH__ >= 800
#include <cuda_pipeline_primitives.h>
#endif

// NVIDIA's forms of what portable_intrinsics.hpp describes. Those that host code may also name are
// declared for both sides, since this pass of the compiler reads host code too.
namespace kufunc::detail::intrinsics {

// Lanes.

inline constexpr int lane_count = 32;
inline constexpr LaneMask all_lanes = 0xFFFF'FFFF;

__device__ inline int lane_id() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  __builtin_assume(lane < 32);
  return static_cast<int>(lane);
}
__device__ inline LaneMask active_lanes() { return __activemask(); }
__device__ inline void sync_lanes(LaneMask mask) { __syncwarp(unsigned(mask)); }
__device__ inline LaneMask ballot(LaneMask mask, bool vote) {
  return __ballot_sync(unsigned(mask), vote);
}

__device__ inline unsigned shuffle(LaneMask mask, unsigned x, int lane) {
  return __shfl_sync(unsigned(mask), x, lane);
}
__device__ inline unsigned shuffle_up(LaneMask mask, unsigned x, int by) {
  return __shfl_up_sync(unsigned(mask), x, by);
}
__device__ inline unsigned shuffle_down(LaneMask mask, unsigned x, int by) {
  return __shfl_down_sync(unsigned(mask), x, by);
}
__device__ inline unsigned shuffle_xor(LaneMask mask, unsigned x, int by) {
  return __shfl_xor_sync(unsigned(mask), x, by);
}

template <class Bits>
__device__ LaneMask match_any(LaneMask mask, Bits bits) {
  return __match_any_sync(unsigned(mask), bits);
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

/// Kokkos calls a team's functor in a loop, although each block has one turn. Leaving here tells
/// nvcc so, which then unrolls the kernel's own loops and spends fewer registers.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void exit_block(const Team& team) {
  if (team.league_size() != static_cast<int>(gridDim.x))
    Kokkos::abort("kufunc: Kokkos gave a launch fewer blocks than it asked for.");
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
}

KOKKOS_FORCEINLINE_FUNCTION void pause(std::uint32_t nanoseconds) { __nanosleep(nanoseconds); }

// Memory.

#if __CUDA_ARCH__ >= 800
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void async_copy(const T& from, T& to) {
  if constexpr (sizeof(T) == alignof(T) && sizeof(T) >= 4 && sizeof(T) <= 16) {
    // CUDA's own function takes 16 bytes past the first-level cache, and so makes all threads queue
    // for the few cache lines of a broadcast operand.
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                     static_cast<unsigned>(__cvta_generic_to_shared(&to))),
                 "l"(&from), "n"(sizeof(T))
                 : "memory");
  } else {
    to = from;
  }
}

KOKKOS_FORCEINLINE_FUNCTION void wait_for_async_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}
#endif

// Clang's headers lack this load.
#ifdef __NVCC__
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(const T& from) {
  if constexpr (std::is_arithmetic_v<T> && sizeof(T) >= 4) {
    return __ldcs(&from);
  } else {
    return from;
  }
}
#endif

KOKKOS_FORCEINLINE_FUNCTION void prefetch_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

template <int Alignment = 1, class T>
KOKKOS_FORCEINLINE_FUNCTION T* as_shared(T* pointer) {
  // `__builtin_assume` would not do: it would also hold for the code in other branches.
  extern __shared__ __align__(16) unsigned char kufunc_level_0[];
  const auto offset = __cvta_generic_to_shared(pointer) - __cvta_generic_to_shared(kufunc_level_0);
  return reinterpret_cast<T*>(kufunc_level_0 + (static_cast<int>(offset) & -Alignment));
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* pin_in_register(T* pointer) {
  auto address = __cvta_generic_to_global(pointer);
  asm volatile("" : "+l"(address));
  return static_cast<T*>(__cvta_global_to_generic(address));
}

// Atomics. Kokkos writes them in assembly, which hides from the compiler that a cell is in shared
// memory or that a result is not used, and so forgoes the cheaper instructions.

inline constexpr std::size_t min_swap_bytes = 4;

/// The types for which CUDA overloads its atomics. Only `max` and `min` take all signed integers.
template <class T>
using UnsignedCell =
    std::conditional_t<std::floating_point<T>, T,
                       std::conditional_t<sizeof(T) == 8, unsigned long long,
                                          std::conditional_t<sizeof(T) == 4, unsigned, T>>>;
template <class T>
using OrderedCell =
    std::conditional_t<std::is_unsigned_v<T>, UnsignedCell<T>, std::make_signed_t<UnsignedCell<T>>>;

#define KUFUNC_DETAIL_ATOMIC(name, instruction, Cell)                                      \
  template <class T, class... Operands>                                                    \
  KOKKOS_FORCEINLINE_FUNCTION T name(T* cell, Operands... operands) {                      \
    return static_cast<T>(                                                                 \
        instruction(reinterpret_cast<Cell<T>*>(cell), static_cast<Cell<T>>(operands)...)); \
  }
KUFUNC_DETAIL_ATOMIC(fetch_add, atomicAdd, UnsignedCell)
KUFUNC_DETAIL_ATOMIC(fetch_and, atomicAnd, UnsignedCell)
KUFUNC_DETAIL_ATOMIC(fetch_or, atomicOr, UnsignedCell)
KUFUNC_DETAIL_ATOMIC(fetch_xor, atomicXor, UnsignedCell)
KUFUNC_DETAIL_ATOMIC(fetch_max, atomicMax, OrderedCell)
KUFUNC_DETAIL_ATOMIC(fetch_min, atomicMin, OrderedCell)
KUFUNC_DETAIL_ATOMIC(exchange, atomicExch, UnsignedCell)
KUFUNC_DETAIL_ATOMIC(compare_exchange, atomicCAS, UnsignedCell)
#undef KUFUNC_DETAIL_ATOMIC

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T fetch_sub(T* cell, T value) {
  return intrinsics::fetch_add(cell, -static_cast<UnsignedCell<T>>(value));
}

template <bool Up, class T>
KOKKOS_FORCEINLINE_FUNCTION T fetch_count(T* cell, T limit) {
  if constexpr (sizeof(T) == 4) {
    return Up ? atomicInc(cell, limit) : atomicDec(cell, limit);
  } else {
    return portable::fetch_count<Up>(cell, limit);
  }
}

// Arithmetic.

__device__ inline unsigned reverse_bits(unsigned bits) { return __brev(bits); }
__device__ inline unsigned long long reverse_bits(unsigned long long bits) {
  return __brevll(bits);
}

template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T unfused_product(T a, T b) {
  if constexpr (std::same_as<T, float>) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
}

/// Under nvcc's --use_fast_math, a plain cast flushes subnormals.
template <std::floating_point To, std::floating_point From>
KOKKOS_FORCEINLINE_FUNCTION To cast(From x) {
  auto result = static_cast<To>(x);
  if constexpr (sizeof(To) > sizeof(From)) asm("cvt.f64.f32 %0, %1;" : "=d"(result) : "f"(x));
  if constexpr (sizeof(To) < sizeof(From)) asm("cvt.rn.f32.f64 %0, %1;" : "=f"(result) : "d"(x));
  return result;
}

/// `b` is finite and not zero, and `a` is finite. Each correction gains 20 bits or more. So the
/// double is exact wherever that decides a tie, and otherwise far from any tie.
__device__ __forceinline__ float divide_in_double(float a, float b) {
  const auto x = cast<double>(a);
  const auto y = cast<double>(b);
  double reciprocal = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(reciprocal) : "d"(y));
  const double rough = x * reciprocal;
  const double closer = fma(fma(-rough, y, x), reciprocal, rough);
  const auto quotient = cast<float>(fma(fma(-closer, y, x), reciprocal, closer));
  // The corrections lose the sign of a zero.
  return __uint_as_float((__float_as_uint(quotient) & 0x7fff'ffffU) |
                         ((__float_as_uint(a) ^ __float_as_uint(b)) & 0x8000'0000U));
}

template <class T>
KUFUNC_PRECISE_FUNCTION T divide(T a, T b) {
  if constexpr (std::same_as<T, float>) {
    // The hardware's sequence calls a long subroutine for a zero or a subnormal quotient.
    if (fabsf(a) < 0x1p-100F * fabsf(b) && fabsf(b) < 0x1p127F) return divide_in_double(a, b);
    return __fdiv_rn(a, b);
  } else {
    return portable::divide(a, b);
  }
}

#define KUFUNC_DETAIL_NATIVE_HALF

/// The device's float16, which converts to and from float, and compares.
using Half = __half;

/// Whether every NaN that the arithmetic below produces has the bits 0x7FFF.
inline constexpr bool has_canonical_half_nan = true;

__device__ inline Half half_from_bits(std::uint16_t bits) { return __ushort_as_half(bits); }
__device__ inline std::uint16_t half_bits(Half x) { return __half_as_ushort(x); }
__device__ __forceinline__ Half half_add(Half a, Half b) { return __hadd_rn(a, b); }
__device__ __forceinline__ Half half_multiply(Half a, Half b) { return __hmul_rn(a, b); }
__device__ __forceinline__ Half half_fma(Half a, Half b, Half c) { return __hfma(a, b, c); }

}  // namespace kufunc::detail::intrinsics

#endif
