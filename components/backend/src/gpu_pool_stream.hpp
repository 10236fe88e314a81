#pragma once

#include <kufunc/backend/capture.hpp>

#include "gpu_runtime.hpp"
#include "portable_pool_stream.hpp"

#ifdef KUFUNC_DETAIL_RUNTIME

#include <new>

namespace kufunc::detail {

/// What CUDA and HIP share: blocks that can be allocated and freed during a graph capture. The
/// vendor's own free lets pending work finish first, and a fence would invalidate the capture.
class GpuPoolStream : public PortablePoolStream<Gpu> {
 public:
  explicit GpuPoolStream(const Gpu& instance) : PortablePoolStream<Gpu>(instance) {}

  std::shared_ptr<std::byte> allocate(BlockUse /*use*/, const std::string& label,
                                      std::int64_t bytes) const override {
    const RelaxedCapture while_allocating;
    if (bypasses_kokkos) return allocate_from_vendor(label, static_cast<std::size_t>(bytes));
    const auto release = [label, bytes](std::byte* data) {
      const RelaxedCapture while_freeing;
      deallocate_block(label, data, bytes);
    };
    return {allocate_block(label, bytes), release};
  }

 private:
  /// A Kokkos that allocates in stream order fences as it does so. With bounds checks, which need
  /// its header, it fences after every launch anyway.
#if (defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC) || \
     defined(KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC)) && \
    !defined(KOKKOS_ENABLE_IMPL_CUDA_UNIFIED_MEMORY) && !defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
  static constexpr bool bypasses_kokkos = true;
#else
  static constexpr bool bypasses_kokkos = false;
#endif

  std::shared_ptr<std::byte> allocate_from_vendor(const std::string& label,
                                                  std::size_t bytes) const {
    const auto space = Kokkos::Tools::make_space_handle(Gpu::memory_space::name());
    const int device = Backend<Gpu>::device(exec());
    const auto release = [space, device, label, bytes](std::byte* data) {
      Kokkos::Tools::deallocateData(space, label, data, bytes);
      const RelaxedCapture while_freeing;
      succeeded(KUFUNC_DETAIL_RUNTIME(SetDevice)(device));
      succeeded(KUFUNC_DETAIL_RUNTIME(Free)(data));
    };
    void* data = nullptr;
    if (!succeeded(KUFUNC_DETAIL_RUNTIME(SetDevice)(device)) ||
        !succeeded(KUFUNC_DETAIL_RUNTIME(Malloc)(&data, bytes)))
      throw std::bad_alloc();
    Kokkos::Tools::allocateData(space, label, data, bytes);
    return {static_cast<std::byte*>(data), release};
  }
};

#ifdef KOKKOS_ENABLE_HIP
template <>
class DevicePoolStream<Kokkos::HIP> final : public GpuPoolStream {
 public:
  using GpuPoolStream::GpuPoolStream;
};
#endif

}  // namespace kufunc::detail

#endif
