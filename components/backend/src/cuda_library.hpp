#pragma once

#include <kufunc/backend/capture.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

#include <cstdint>
#include <cublas_v2.h>
#include <map>
#include <mutex>
#include <string_view>

// What the calls of cuBLAS and of cuSOLVER share.
namespace kufunc::detail {

/// A workspace with the alignment that these libraries want.
class LibraryWorkspace {
 public:
  LibraryWorkspace(Executor exec, std::size_t bytes)
      : memory_(exec, static_cast<std::int64_t>(bytes + alignment)) {}

  template <class T = void>
  T* data() const {
    return reinterpret_cast<T*>(memory_.data() +
                                -reinterpret_cast<std::uintptr_t>(memory_.data()) % alignment);
  }

 private:
  static constexpr std::size_t alignment = 256;

  Workspace memory_;
};

/// Holds a library's handle for the instance's GPU, set to its stream. There is one handle for each
/// GPU, which is kept until Kokkos is finalized, so threads take turns.
template <class Library>
class LockedHandle {
 public:
  LockedHandle(Executor exec, std::string_view name) : name_(name), lock_(handles().mutex) {
    const Kokkos::Cuda& instance = *std::get<const Kokkos::Cuda*>(exec);
    const int device = instance.cuda_device();
    if (cudaSetDevice(device) != cudaSuccess)
      throw Error(concat(name, ": the instance's GPU is gone"));
    auto& by_device = handles().by_device;
    if (!by_device.contains(device)) {
      const RelaxedCapture while_allocating;
      check(Library::create(&handle_));
      by_device.emplace(device, handle_);
    }
    handle_ = by_device.at(device);
    check(Library::set_stream(handle_, instance.cuda_stream()));
  }

  Library::Handle get() const { return handle_; }

  void check(Library::Status status) const {
    if (status != 0)
      throw Error(concat(name_, ": ", Library::name, " failed with status ", int{status}));
  }

 private:
  struct Handles {
    std::mutex mutex;
    std::map<int, typename Library::Handle> by_device;

    Handles() {
      Kokkos::push_finalize_hook([this] {
        for (const auto& [device, handle] : by_device) Library::destroy(handle);
      });
    }
  };

  static Handles& handles() {
    // This is never destroyed, since Kokkos may be finalized by a static object's destructor.
    static auto* const all = new Handles;
    return *all;
  }

  std::string_view name_;
  std::scoped_lock<std::mutex> lock_;
  Library::Handle handle_{};
};

struct Cublas {
  using Handle = cublasHandle_t;
  using Status = cublasStatus_t;
  static constexpr std::string_view name = "cuBLAS";
  static constexpr auto create = cublasCreate;
  static constexpr auto destroy = cublasDestroy;
  static constexpr auto set_stream = cublasSetStream;
};

/// With a workspace that streams share, cuBLAS's results may differ from run to run.
class CublasHandle : LibraryWorkspace, public LockedHandle<Cublas> {
  static constexpr std::size_t bytes = DeviceTuning::Products::vendor_workspace_bytes;

 public:
  CublasHandle(Executor exec, std::string_view name)
      : LibraryWorkspace(exec, bytes), LockedHandle(exec, name) {
    check(cublasSetWorkspace(get(), data(), bytes));
  }
};

}  // namespace kufunc::detail
