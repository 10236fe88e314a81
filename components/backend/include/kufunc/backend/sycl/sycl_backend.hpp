#pragma once

#include <kufunc/backend/portable/portable_backend.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#include <cstdint>

namespace kufunc::detail {

template <>
struct Backend<Kokkos::SYCL> : PortableBackend<Kokkos::SYCL> {
  static constexpr bool may_share_constant_buffer = false;
  static constexpr int max_warp_size = 64;
  /// Kokkos has its locks only for some of SYCL's devices. On the others such an atomic does
  /// nothing.
  static constexpr bool has_locked_atomics = false;

  /// The position in SYCL's list of devices, as in DLPack; sub-devices follow that list. Kokkos has
  /// one number for all instances, and forgets it when any of them ends.
  static int device(const Kokkos::SYCL& exec);

  /// The compiler chooses a size for each kernel, so this asks one that does nothing else.
  static int warp_size(const Kokkos::SYCL& exec);

  static std::int64_t cache_bytes(const Kokkos::SYCL& exec) {
    return static_cast<std::int64_t>(
        exec.sycl_queue().get_device().get_info<sycl::info::device::global_mem_cache_size>());
  }

  static bool is_recording([[maybe_unused]] const sycl::queue& queue) {
#ifdef SYCL_EXT_ONEAPI_GRAPH
    return queue.ext_oneapi_get_state() == sycl::ext::oneapi::experimental::queue_state::recording;
#else
    return false;
#endif
  }

  static CaptureState capture_state(const Kokkos::SYCL& exec) {
    return is_recording(exec.sycl_queue()) ? CaptureState::active
                                           : PortableBackend::capture_state(exec);
  }
};

}  // namespace kufunc::detail

#endif
