#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>

#include "portable_pool_stream.hpp"

#ifdef KOKKOS_ENABLE_CUDA

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <map>
#include <mutex>

namespace kufunc::detail {

/// Reading an error clears it, so that Kokkos does not later report it as its own.
inline bool cuda_succeeded(cudaError_t status) {
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return status == cudaSuccess;
}

/// While it lives, this thread may allocate and free without invalidating a graph capture.
class RelaxedCapture {
 public:
  RelaxedCapture() { cuda_succeeded(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  ~RelaxedCapture() { cuda_succeeded(cudaThreadExchangeStreamCaptureMode(&mode_)); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// An event for each GPU, which stands for the work of all its streams. An event on the legacy
/// default stream would miss the non-blocking ones, so this needs `cuCtxRecordEvent` of CUDA 12.5.
class ContextEvents {
 public:
  enum class Outcome : std::uint8_t { done, capturing, failed };

  /// It is never destroyed, since any finalize hook may need it. The events end with their
  /// contexts.
  static ContextEvents& instance() {
    static auto* const events = new ContextEvents;
    return *events;
  }

  /// Records the event of each GPU that Kokkos uses, since one may read another's memory, and gives
  /// it to `use`, which returns whether it succeeded.
  template <class Use>
  Outcome record_each(const Use& use) {
    if (record_ == nullptr || current_context_ == nullptr) return Outcome::failed;
    const std::scoped_lock lock(mutex_);
    for (const int device : Kokkos::Impl::CudaInternal::cuda_devices) {
      if (!cuda_succeeded(cudaSetDevice(device))) return Outcome::failed;
      // Recording would invalidate a capture. This finds one on any blocking stream.
      cudaStreamCaptureStatus capture{};
      if (!cuda_succeeded(cudaStreamIsCapturing(cudaStreamLegacy, &capture)))
        return Outcome::capturing;
      const cudaEvent_t event = event_of(device);
      CUcontext context = nullptr;
      if (event == nullptr || current_context_(&context) != CUDA_SUCCESS ||
          record_(context, event) != CUDA_SUCCESS || !use(event))
        return Outcome::failed;
    }
    return Outcome::done;
  }

 private:
  /// Null if the driver lacks it. Asking the runtime spares users from linking the driver.
  template <class Function>
  static Function* driver_function([[maybe_unused]] const char* name) {
    void* address = nullptr;
#if CUDART_VERSION >= 12050
    cudaDriverEntryPointQueryResult found{};
    if (!cuda_succeeded(
            cudaGetDriverEntryPointByVersion(name, &address, 12050, cudaEnableDefault, &found)) ||
        found != cudaDriverEntryPointSuccess)
      return nullptr;
#endif
    return reinterpret_cast<Function*>(address);
  }

  /// `device` must be the current one.
  cudaEvent_t event_of(int device) {
    cudaEvent_t& event = events_[device];
    if (event == nullptr &&
        !cuda_succeeded(cudaEventCreateWithFlags(&event, cudaEventDisableTiming)))
      event = nullptr;
    return event;
  }

  using Record = CUresult(CUcontext, CUevent);
  using GetContext = CUresult(CUcontext*);

  Record* record_ = driver_function<Record>("cuCtxRecordEvent");
  GetContext* current_context_ = driver_function<GetContext>("cuCtxGetCurrent");
  std::mutex mutex_;
  std::map<int, cudaEvent_t> events_;
};

/// On CUDA a stream waits for the others on the device, so the host goes on.
template <>
class DevicePoolStream<Kokkos::Cuda> final : public PortablePoolStream<Kokkos::Cuda> {
  using Portable = PortablePoolStream<Kokkos::Cuda>;
  using Outcome = ContextEvents::Outcome;

 public:
  explicit DevicePoolStream(const Kokkos::Cuda& instance) : Portable(instance) {}

  static std::int64_t default_budget() {
    return static_cast<std::int64_t>(Kokkos::Cuda().cuda_device_prop().totalGlobalMem) /
           DeviceTuning::Memory::pool_budget_divisor;
  }

  /// Fences only if some GPU is busy.
  static void fence_devices() {
    const auto is_done = [](cudaEvent_t event) { return cuda_succeeded(cudaEventQuery(event)); };
    if (ContextEvents::instance().record_each(is_done) != Outcome::done) Portable::fence_devices();
  }

  /// The id is CUDA's, because a destroyed stream's handle is reused, and `cudaStreamPerThread` is
  /// one handle for many streams.
  State state() const override {
    // A thread's first call of the runtime would otherwise create a context on GPU 0.
    static thread_local bool has_device = false;
    if (!has_device) has_device = cuda_succeeded(cudaSetDevice(exec().cuda_device()));

    const cudaStream_t stream = exec().cuda_stream();
    cudaStreamCaptureStatus capture{};
    // The question fails for the null stream while a blocking stream is capturing.
    if (!cuda_succeeded(cudaStreamIsCapturing(stream, &capture)) ||
        capture != cudaStreamCaptureStatusNone)
      return {0, true};
    unsigned long long id = 0;
    return cuda_succeeded(cudaStreamGetId(stream, &id)) ? State{id, false} : Portable::state();
  }

  /// CUDA itself lets pending work finish before it frees. A fence would invalidate a capture.
  std::shared_ptr<std::byte> allocate(BlockUse /*use*/, const std::string& label,
                                      std::int64_t bytes) const override {
    const auto release = [label, bytes](std::byte* data) {
      const RelaxedCapture while_freeing;
      deallocate_block(label, data, bytes);
    };
    const RelaxedCapture while_allocating;
    return {allocate_block(label, bytes), release};
  }

  bool wait_for_all_streams() const override {
    const cudaStream_t stream = exec().cuda_stream();
    const int device = exec().cuda_device();
    const bool has_peers = Kokkos::Impl::CudaInternal::cuda_devices.size() > 1;
    const Outcome outcome = ContextEvents::instance().record_each([&](cudaEvent_t event) {
      // The null stream is the current device's.
      return (!has_peers || cuda_succeeded(cudaSetDevice(device))) &&
             cuda_succeeded(cudaStreamWaitEvent(stream, event, 0));
    });
    if (outcome == Outcome::failed) Portable::fence_devices();
    return outcome != Outcome::capturing;
  }
};

}  // namespace kufunc::detail

#endif
