#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace kufunc::detail {

/// Compiled apart, since <thread> is slow to include.
void yield_thread();

}  // namespace kufunc::detail

// A fence orders the caller's memory accesses as other threads see them. It waits for no one.
namespace kufunc::device {

/// For the threads of the block.
KOKKOS_FORCEINLINE_FUNCTION void threadfence_block() {
  desul::atomic_thread_fence(desul::MemoryOrderSeqCst{}, desul::MemoryScopeCore{});
}

/// For all threads of the device.
KOKKOS_FORCEINLINE_FUNCTION void threadfence() { Kokkos::memory_fence(); }

/// For the host and other devices too.
KOKKOS_FORCEINLINE_FUNCTION void threadfence_system() {
  desul::atomic_thread_fence(desul::MemoryOrderSeqCst{}, desul::MemoryScopeNode{});
}

/// Pauses for anything from no time to about twice that asked, and at most about a millisecond. A
/// host thread yields.
KOKKOS_FORCEINLINE_FUNCTION void nanosleep([[maybe_unused]] std::uint32_t nanoseconds) {
#if defined(__CUDA_ARCH__)
  __nanosleep(nanoseconds);
#elif defined(__HIP_DEVICE_COMPILE__)
  // Each nap is about 64 cycles.
  for (std::uint32_t naps = Kokkos::min(nanoseconds, 1'000'000U) / 64; naps > 0; --naps)
    __builtin_amdgcn_s_sleep(1);
#else
  detail::yield_thread();
#endif
}

}  // namespace kufunc::device
