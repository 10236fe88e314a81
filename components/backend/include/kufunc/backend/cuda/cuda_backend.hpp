#pragma once

#include <kufunc/backend/portable/portable_backend.hpp>

#include <cstddef>
#include <cstdint>

#ifdef KOKKOS_ENABLE_CUDA

/// Names a function, type or constant of the vendor's runtime, for code that CUDA and HIP share.
#define KUFUNC_DETAIL_RUNTIME(name) cuda##name

namespace kufunc::detail {

template <>
struct Backend<Kokkos::Cuda> : PortableBackend<Kokkos::Cuda> {
#ifdef KOKKOS_IMPL_CUDA_USE_GRID_CONSTANT
  static constexpr bool may_share_constant_buffer = false;
#endif
  static constexpr std::size_t max_argument_bytes = Kokkos::Impl::CudaTraits::KernelArgumentLimit;
  static constexpr bool has_resident_grid = true;
  static constexpr bool has_radix_sort = true;
  static constexpr int max_warp_size = 32;

  static int device(const Kokkos::Cuda& exec) { return exec.cuda_device(); }
  static int warp_size(const Kokkos::Cuda& exec) { return properties(exec).warpSize; }
  static std::int64_t cache_bytes(const Kokkos::Cuda& exec) { return properties(exec).l2CacheSize; }
  static CaptureState capture_state(const Kokkos::Cuda& exec);
  static bool is_any_capturing();

  // The rest is for code that uses KUFUNC_DETAIL_RUNTIME.

  using PointerAttributes = cudaPointerAttributes;

  static cudaStream_t stream(const Kokkos::Cuda& exec) { return exec.cuda_stream(); }
  static cudaStream_t legacy_stream() { return cudaStreamLegacy; }
  static const cudaDeviceProp& properties(const Kokkos::Cuda& exec) {
    return exec.cuda_device_prop();
  }

  /// Readies the locks behind atomics on large types, as Kokkos does at each of its own launches.
  /// Each source has its own copy of them, so this is a template on a kernel of that source.
  template <class Kernel>
  static void prepare_locks() {
    desul::ensure_cuda_lock_arrays_on_device();
  }
};

}  // namespace kufunc::detail

#endif
