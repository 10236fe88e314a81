#pragma once

#include <kufunc/backend/fast_math.hpp>
#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/opaque.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

// What a kernel may call, in the forms that are right on any host or device. In the compiler's pass
// for its own device, a backend declares better ones in `intrinsics`. Lookup of `intrinsics::name`
// finds those first, and comes here for any name that the backend left out.
namespace kufunc::detail::portable {

// Lanes. Kokkos has no portable operations on a warp, so here each thread is a warp of its own.

/// Bit k stands for lane k.
using LaneMask = std::uint64_t;

inline constexpr int lane_count = 1;
inline constexpr LaneMask all_lanes = 1;

KOKKOS_INLINE_FUNCTION int lane_id() { return 0; }
KOKKOS_INLINE_FUNCTION LaneMask active_lanes() { return 1; }
KOKKOS_INLINE_FUNCTION void sync_lanes(LaneMask /*mask*/) {}
KOKKOS_INLINE_FUNCTION LaneMask ballot(LaneMask /*mask*/, bool vote) { return vote ? 1 : 0; }

KOKKOS_INLINE_FUNCTION unsigned shuffle(LaneMask /*mask*/, unsigned x, int /*lane*/) { return x; }
KOKKOS_INLINE_FUNCTION unsigned shuffle_up(LaneMask /*mask*/, unsigned x, int /*by*/) { return x; }
KOKKOS_INLINE_FUNCTION unsigned shuffle_down(LaneMask /*mask*/, unsigned x, int /*by*/) {
  return x;
}
KOKKOS_INLINE_FUNCTION unsigned shuffle_xor(LaneMask /*mask*/, unsigned x, int /*by*/) { return x; }

/// The lanes that hold the same bits as the caller.
template <class Bits>
KOKKOS_FUNCTION LaneMask match_any(LaneMask /*mask*/, Bits /*bits*/) {
  return 1;
}

struct Agreement {
  bool is_own;
  LaneMask lanes;
};

/// `match_any` for hardware without it. Each round settles the lanes that `agree_with` the lowest
/// one left.
template <class AgreeWith>
KOKKOS_FUNCTION LaneMask match_by_rounds(LaneMask left, const AgreeWith& agree_with) {
  LaneMask peers = 0;
  while (left != 0) {
    const Agreement found = agree_with(Kokkos::countr_zero(left));
    if (found.is_own) peers = found.lanes;
    left &= ~found.lanes;
  }
  return peers;
}

/// A team has this many threads of the hardware. Each `lane_count` of them, in the order of
/// `thread_in_team`, are a warp; the last warp may have fewer.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int threads_in_team(const Team& team) {
  return team.team_size();
}
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int thread_in_team(const Team& team) {
  return team.team_rank();
}

// Barriers and fences.

/// The barrier of a team that is a whole block of the device.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void block_barrier(const Team& team) {
  team.team_barrier();
}

/// The same barrier, which also gives every thread the sum of all their votes. A device's thread
/// has one vote at most.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int counting_barrier(const Team& team, int votes) {
  team.team_barrier();
  team.team_reduce(Kokkos::Sum<int>(votes));
  return votes;
}

/// Ends the functor of a team that is a whole block of the device. It need not return.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void exit_block(const Team& /*team*/) {}

KOKKOS_FORCEINLINE_FUNCTION void block_fence() {
  desul::atomic_thread_fence(desul::MemoryOrderSeqCst{}, desul::MemoryScopeCore{});
}
KOKKOS_FORCEINLINE_FUNCTION void system_fence() {
  // desul has a different name for the widest scope with SYCL.
#ifdef KOKKOS_ENABLE_SYCL
  desul::atomic_thread_fence(desul::MemoryOrderSeqCst{}, desul::MemoryScopeSystem{});
#else
  desul::atomic_thread_fence(desul::MemoryOrderSeqCst{}, desul::MemoryScopeNode{});
#endif
}

/// This is compiled apart, since <thread> is slow to include.
void yield_thread();

KOKKOS_FORCEINLINE_FUNCTION void pause(std::uint32_t /*nanoseconds*/) {
  KOKKOS_IF_ON_HOST((yield_thread();))
}

template <class... Values>
KOKKOS_FUNCTION void print(const char* format, Values... values) {
  Kokkos::printf(format, values...);
}

// Memory.

/// Copies from an array to team scratch. Where the hardware can do that without a register, a
/// thread has all its loads in flight at once.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void async_copy(const T& from, T& to) {
  to = from;
}

/// Waits for the calling thread's own calls of `async_copy`.
KOKKOS_FORCEINLINE_FUNCTION void wait_for_async_copies() {}

/// Loads something that is needed only once, so that the cache keeps other data in preference.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(const T& from) {
  return from;
}

/// Starts to bring an address into a device's last level of cache.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_l2(const void* /*address*/) {}

/// Returns a pointer into team scratch at level 0, in a form that tells the compiler so. Kokkos
/// hands out a generic pointer, and shared-memory instructions are cheaper. So are wide ones, which
/// need the pointer to have an `Alignment` of up to 16.
template <int Alignment = 1, class T>
KOKKOS_FORCEINLINE_FUNCTION T* as_shared(T* pointer) {
  return pointer;
}

/// Returns a pointer into global memory, in a form that the compiler keeps in a register and does
/// not compute anew at each use.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* pin_in_register(T* pointer) {
  return pointer;
}

// Relaxed atomics, among all threads of a device. Each returns what the cell held.

/// A compare-and-swap of fewer bytes than this would take a lock.
inline constexpr std::size_t min_swap_bytes = 1;

/// A cell in the form that a device reads and writes while other teams do.
template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION volatile T& coherent(T* cell) {
  return *cell;
}

#define KUFUNC_DETAIL_ATOMIC(name)                                    \
  template <class T, class... Operands>                               \
  KOKKOS_FORCEINLINE_FUNCTION T name(T* cell, Operands... operands) { \
    return Kokkos::atomic_##name(cell, operands...);                  \
  }
KUFUNC_DETAIL_ATOMIC(fetch_add)
KUFUNC_DETAIL_ATOMIC(fetch_sub)
KUFUNC_DETAIL_ATOMIC(fetch_and)
KUFUNC_DETAIL_ATOMIC(fetch_or)
KUFUNC_DETAIL_ATOMIC(fetch_xor)
KUFUNC_DETAIL_ATOMIC(fetch_max)
KUFUNC_DETAIL_ATOMIC(fetch_min)
KUFUNC_DETAIL_ATOMIC(exchange)
KUFUNC_DETAIL_ATOMIC(compare_exchange)
#undef KUFUNC_DETAIL_ATOMIC

/// Counts up or down by one, and wraps around between 0 and `limit`.
template <bool Up, class T>
KOKKOS_FORCEINLINE_FUNCTION T fetch_count(T* cell, T limit) {
  const desul::MemoryOrderRelaxed order;
  const desul::MemoryScopeDevice scope;
  return Up ? desul::atomic_fetch_inc_mod(cell, limit, order, scope)
            : desul::atomic_fetch_dec_mod(cell, limit, order, scope);
}

// Arithmetic. A backend with float16 instructions also defines KUFUNC_DETAIL_NATIVE_HALF, and the
// functions that follow that macro in cuda_intrinsics.hpp.

/// Swaps the halves, then the halves of those, and so on.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word reverse_bits(Word bits) {
  Word lower = ~Word{0};
  for (unsigned half = 4 * sizeof(Word); half > 0; half /= 2) {
    lower ^= lower << half;
    bits = (bits >> half & lower) | (bits & lower) << half;
  }
  return bits;
}

/// Whether the compiler may fuse a product with the addition that follows it.
#if defined(KUFUNC_DETAIL_DEVICE_PASS) || defined(__FP_FAST_FMA) || defined(__FMA__)
inline constexpr bool may_contract = true;
#else
inline constexpr bool may_contract = false;
#endif

/// A product that is rounded, even if an addition follows. Compilers would otherwise fuse the
/// two, and hosts and devices would give different bits.
template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T unfused_product(T a, T b) {
#if defined(KUFUNC_DETAIL_FAST_MATH)
  return ieee::opaque(a * b);
#elif defined(KUFUNC_DETAIL_CLANG) && defined(__FMA__) && !defined(KUFUNC_DETAIL_DEVICE_PASS)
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

}  // namespace kufunc::detail::portable

KUFUNC_BEGIN_PRECISE
namespace kufunc::detail::portable {

/// The correctly rounded quotient, where fast math would multiply by an approximate reciprocal.
template <class T>
KUFUNC_PRECISE_FUNCTION T divide(T a, T b) {
  return a / b;
}

/// Converts between float and double, and keeps subnormals.
template <std::floating_point To, std::floating_point From>
KOKKOS_FORCEINLINE_FUNCTION To cast(From x) {
  return static_cast<To>(x);
}

}  // namespace kufunc::detail::portable
KUFUNC_END_PRECISE

namespace kufunc::detail::intrinsics {
using namespace portable;
}  // namespace kufunc::detail::intrinsics
