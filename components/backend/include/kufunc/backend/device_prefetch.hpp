#pragma once

#include <kufunc/backend/shared_memory.hpp>

#include <Kokkos_Macros.hpp>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define KUFUNC_DETAIL_HAS_ASYNC_COPY
#include <cuda_pipeline_primitives.h>
#endif

// Copies from an array to team scratch. Where the hardware can do that without a register, a
// thread has all its loads in flight at once; Kokkos has no facility for it.
namespace kufunc::detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void async_copy(const T& from, T& to) {
#ifdef KUFUNC_DETAIL_HAS_ASYNC_COPY
  if constexpr (sizeof(T) == alignof(T) && sizeof(T) >= 4 && sizeof(T) <= 16) {
    // CUDA's own function takes 16 bytes past the first-level cache, and so makes all threads queue
    // for the few lines of a broadcast operand.
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                     static_cast<unsigned>(__cvta_generic_to_shared(&to))),
                 "l"(&from), "n"(sizeof(T))
                 : "memory");
  } else
#endif
  {
    to = from;
  }
}

/// Loads something that is needed only once, so that the cache keeps other data in preference.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(const T& from) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_arithmetic_v<T> && sizeof(T) >= 4) {
    return __ldcs(&from);
  } else
#endif
  {
    return from;
  }
}

/// Starts to bring an address into the last level of cache.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_l2([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// Waits for the calling thread's own prefetches.
KOKKOS_FORCEINLINE_FUNCTION void finish_prefetches() {
#ifdef KUFUNC_DETAIL_HAS_ASYNC_COPY
  __pipeline_commit();
  __pipeline_wait_prior(0);
#endif
}

}  // namespace kufunc::detail
