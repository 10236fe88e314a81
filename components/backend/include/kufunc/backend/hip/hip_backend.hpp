#pragma once

#include <kufunc/backend/portable/portable_backend.hpp>

#include <cstddef>
#include <cstdint>

#ifdef KOKKOS_ENABLE_HIP

/// Names a function, type or constant of the vendor's runtime, for code that CUDA and HIP share.
#define KUFUNC_DETAIL_RUNTIME(name) hip##name

namespace kufunc::detail {

template <>
struct Backend<Kokkos::HIP> : PortableBackend<Kokkos::HIP> {
  static constexpr std::size_t max_argument_bytes = Kokkos::Impl::HIPTraits::KernelArgumentLimit;
  static constexpr bool has_resident_grid = true;
  static constexpr int max_warp_size = 64;

  static int device(const Kokkos::HIP& exec) { return exec.hip_device(); }
  static int warp_size(const Kokkos::HIP& exec) { return properties(exec).warpSize; }
  static std::int64_t cache_bytes(const Kokkos::HIP& exec) { return properties(exec).l2CacheSize; }
  static CaptureState capture_state(const Kokkos::HIP& exec);
  static bool is_any_capturing();

  // The rest is for code that uses KUFUNC_DETAIL_RUNTIME.

  using PointerAttributes = hipPointerAttribute_t;

  static hipStream_t stream(const Kokkos::HIP& exec) { return exec.hip_stream(); }
  static hipStream_t legacy_stream() { return nullptr; }
  static const hipDeviceProp_t& properties(const Kokkos::HIP& exec) {
    return exec.hip_device_prop();
  }

  /// Readies the locks behind atomics on large types, as Kokkos does at each of its own launches.
  /// Each source has its own copy of them, so this is a template on a kernel of that source.
  template <class Kernel>
  static void prepare_locks() {
    desul::ensure_hip_lock_arrays_on_device();
  }
};

}  // namespace kufunc::detail

#endif
