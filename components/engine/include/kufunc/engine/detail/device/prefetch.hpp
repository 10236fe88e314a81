#pragma once

#include <Kokkos_Macros.hpp>

#ifdef __CUDA_ARCH__
#include <cuda_pipeline_primitives.h>
#endif

// Copies from an array to team scratch. Where the hardware can do that without a register, a
// thread has all its loads in flight at once; Kokkos has no facility for it.
namespace kufunc::detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void start_prefetch(const T& from, T& to) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == alignof(T) && sizeof(T) >= 4 && sizeof(T) <= 16) {
    __pipeline_memcpy_async(&to, &from, sizeof(T));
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

/// The same pointer, which is into team scratch at level 0, in a form that tells the compiler so.
/// Kokkos hands out a generic pointer, and shared-memory instructions are cheaper.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* in_level_0(T* pointer) {
#ifdef __CUDA_ARCH__
  // An assumption about the pointer would also hold for the code in other branches.
  extern __shared__ unsigned char kufunc_level_0[];
  const auto offset = __cvta_generic_to_shared(pointer) - __cvta_generic_to_shared(kufunc_level_0);
  return reinterpret_cast<T*>(kufunc_level_0 + static_cast<int>(offset));
#else
  return pointer;
#endif
}

/// Waits for the calling thread's own prefetches.
KOKKOS_FORCEINLINE_FUNCTION void finish_prefetches() {
#ifdef __CUDA_ARCH__
  __pipeline_commit();
  __pipeline_wait_prior(0);
#endif
}

}  // namespace kufunc::detail
