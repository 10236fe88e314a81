#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>

#include "gpu_pool_stream.hpp"

#ifdef KOKKOS_ENABLE_CUDA

#include <atomic>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <map>
#include <memory>
#include <mutex>

namespace kufunc::detail {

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
      if (!succeeded(cudaSetDevice(device))) return Outcome::failed;
      // Recording would invalidate a capture. This finds one on any blocking stream.
      cudaStreamCaptureStatus capture{};
      if (!succeeded(cudaStreamIsCapturing(cudaStreamLegacy, &capture))) return Outcome::capturing;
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
    if (!succeeded(
            cudaGetDriverEntryPointByVersion(name, &address, 12050, cudaEnableDefault, &found)) ||
        found != cudaDriverEntryPointSuccess)
      return nullptr;
#endif
    return reinterpret_cast<Function*>(address);
  }

  /// `device` must be the current one.
  cudaEvent_t event_of(int device) {
    cudaEvent_t& event = events_[device];
    if (event == nullptr && !succeeded(cudaEventCreateWithFlags(&event, cudaEventDisableTiming)))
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
class DevicePoolStream<Kokkos::Cuda> final : public GpuPoolStream {
  using Portable = PortablePoolStream<Kokkos::Cuda>;
  using Outcome = ContextEvents::Outcome;

 public:
  explicit DevicePoolStream(const Kokkos::Cuda& instance) : GpuPoolStream(instance) {}

  static std::int64_t default_budget() {
    return static_cast<std::int64_t>(Kokkos::Cuda().cuda_device_prop().totalGlobalMem) /
           DeviceTuning::Memory::pool_budget_divisor;
  }

  /// Fences only if some GPU is busy.
  static void fence_devices() {
    const auto is_done = [](cudaEvent_t event) { return succeeded(cudaEventQuery(event)); };
    if (ContextEvents::instance().record_each(is_done) != Outcome::done) Portable::fence_devices();
  }

  /// The id is CUDA's, because a destroyed stream's handle is reused, and `cudaStreamPerThread` is
  /// one handle for many streams.
  State state() const override {
    if (Backend<Kokkos::Cuda>::capture_state(exec()) != CaptureState::none) return {0, true};
    unsigned long long id = 0;
    return succeeded(cudaStreamGetId(exec().cuda_stream(), &id)) ? State{id} : Portable::state();
  }

  /// CUDA destroys a user object after the graph, its copies and its executables are gone, and
  /// their launches have ended. It does so on a thread that may not call CUDA, and so cannot free.
  GraphEnd watch_graph() const override {
    cudaStreamCaptureStatus status{};
    cudaGraph_t graph = nullptr;
    if (!succeeded(cudaStreamGetCaptureInfo(exec().cuda_stream(), &status, nullptr, &graph)) ||
        status != cudaStreamCaptureStatusActive)
      return nullptr;

    using Flag = std::shared_ptr<std::atomic<bool>>;
    const Flag has_ended = std::make_shared<std::atomic<bool>>(false);
    const cudaHostFn_t end = [](void* held) {
      const std::unique_ptr<Flag> flag(static_cast<Flag*>(held));
      **flag = true;
    };
    auto held = std::make_unique<Flag>(has_ended);
    const RelaxedCapture while_attaching;
    cudaUserObject_t object = nullptr;
    if (!succeeded(
            cudaUserObjectCreate(&object, held.get(), end, 1, cudaUserObjectNoDestructorSync)))
      return nullptr;
    static_cast<void>(held.release());
    if (succeeded(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove)))
      return has_ended;
    succeeded(cudaUserObjectRelease(object));
    return nullptr;
  }

  bool wait_for_all_streams() const override {
    const cudaStream_t stream = exec().cuda_stream();
    const int device = exec().cuda_device();
    const bool has_peers = Kokkos::Impl::CudaInternal::cuda_devices.size() > 1;
    const Outcome outcome = ContextEvents::instance().record_each([&](cudaEvent_t event) {
      // The null stream is the current device's.
      return (!has_peers || succeeded(cudaSetDevice(device))) &&
             succeeded(cudaStreamWaitEvent(stream, event, 0));
    });
    if (outcome == Outcome::failed) Portable::fence_devices();
    return outcome != Outcome::capturing;
  }
};

}  // namespace kufunc::detail

#endif
