#pragma once

#include <kufunc/backend/backend.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// A fence orders the caller's memory accesses as other threads see them. It waits for no one.
namespace kufunc::device {

/// Orders them for the threads of the block.
KOKKOS_FORCEINLINE_FUNCTION void threadfence_block() { detail::intrinsics::block_fence(); }

/// Orders them for all threads of the device.
KOKKOS_FORCEINLINE_FUNCTION void threadfence() { Kokkos::memory_fence(); }

/// Orders them for the host and other devices too.
KOKKOS_FORCEINLINE_FUNCTION void threadfence_system() { detail::intrinsics::system_fence(); }

/// Pauses for anything from no time to about twice that asked, and at most about a millisecond. A
/// host thread yields.
KOKKOS_FORCEINLINE_FUNCTION void nanosleep(std::uint32_t nanoseconds) {
  detail::intrinsics::pause(nanoseconds);
}

}  // namespace kufunc::device
