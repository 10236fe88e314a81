#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/capture.hpp>
#include <kufunc/backend/release_workspace.hpp>
#include <kufunc/backend/spaces.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <limits>
#include <new>
#include <optional>
#include <utility>

#include "cuda_pool_stream.hpp"
#include "portable_pool_stream.hpp"
#include "sycl_pool_stream.hpp"

namespace kufunc::detail {
namespace {

/// When the user drops a host result, a device may still be copying to or from it, and an
/// asynchronous host backend may still be reading it.
template <class Device = Kokkos::DefaultExecutionSpace>
void wait_for_host_result_users() {
  if constexpr (!Backend<Kokkos::DefaultHostExecutionSpace>::is_synchronous) {
    Kokkos::fence("kufunc::workspace");
  } else if constexpr (!RunsOnHost<Device>) {
    DevicePoolStream<Device>::fence_devices();
  }
}

/// On a host, `launch_kernel` returns when the kernel has ended, so all host instances count as one
/// stream.
class HostPoolStream final : public PoolStream {
 public:
  State state() const override { return {0, simulated_capture != CaptureState::none}; }

  std::shared_ptr<std::byte> allocate(BlockUse use, const std::string& label,
                                      std::int64_t bytes) const override {
    const auto size = static_cast<std::size_t>(bytes);
    const auto release = [use, label, size](std::byte* data) {
      if (use == BlockUse::result) wait_for_host_result_users();
      // The public `deallocate` fences host instances too, which would hang a nested call.
      Kokkos::HostSpace().impl_deallocate(label.c_str(), data, size);
    };
    return {static_cast<std::byte*>(Kokkos::HostSpace().allocate(label.c_str(), size)), release};
  }

  bool wait_for_all_streams() const override {
    if (Backend<Kokkos::DefaultExecutionSpace>::is_any_capturing()) return false;
    wait_for_host_result_users();
    return true;
  }
};

/// No work is pending on a pinned block that is idle, so any stream may take it.
class PinnedPoolStream final : public PoolStream {
 public:
  State state() const override { return {}; }

  std::shared_ptr<std::byte> allocate(BlockUse /*use*/, const std::string& label,
                                      std::int64_t bytes) const override {
    const auto size = static_cast<std::size_t>(bytes);
    const auto release = [label, size](std::byte* data) {
      const RelaxedCapture relaxed;
      Kokkos::SharedHostPinnedSpace().deallocate(label.c_str(), data, size);
    };
    const RelaxedCapture relaxed;
    return {static_cast<std::byte*>(Kokkos::SharedHostPinnedSpace().allocate(label.c_str(), size)),
            release};
  }

  bool wait_for_all_streams() const override { return true; }
};

template <class Device>
class Pools {
 public:
  /// They are never destroyed, since Kokkos may be finalized by a static object's destructor.
  static Pools& instance() {
    static auto* const pools = new Pools;
    return *pools;
  }

  Pool& host() { return pools_[max_devices]; }
  Pool& pinned() { return pools_[max_devices + 1]; }

  template <class Space>
  Pool& of([[maybe_unused]] const Space& exec) {
    if constexpr (RunsOnHost<Space>) {
      return host();
    } else {
      return pools_[static_cast<std::size_t>(Backend<Space>::device(exec))];
    }
  }

 private:
  /// Kokkos Tools have 7 bits for a device's number.
  static constexpr std::size_t max_devices = RunsOnHost<Device> ? 0 : 128;

  Pools() {
    if constexpr (!RunsOnHost<Device>) {
      for (Pool& pool : pools_) pool.set_budget(DevicePoolStream<Device>::default_budget());
    }
    host().set_budget(HostTuning::Memory::pool_budget);
    pinned().set_budget(DeviceTuning::Memory::pinned_pool_budget);
    // With no budget, a result that a later hook drops is freed too.
    Kokkos::push_finalize_hook([this] {
      for (Pool& pool : pools_) {
        pool.set_budget(0);
        pool.release_graphs();
      }
    });
  }

  std::array<Pool, max_devices + 2> pools_;
};

auto& pools() { return Pools<Kokkos::DefaultExecutionSpace>::instance(); }

Pool& pool_of(Executor exec) {
  Pool* pool = &pools().host();
  with_instance(exec, [&](const auto& instance) { pool = &pools().of(instance); });
  return *pool;
}

Pool::Lease take_block(Executor exec, BlockUse use, std::string_view label, std::int64_t bytes) {
  if (runs_on_host(exec)) return pools().host().take(HostPoolStream(), use, label, bytes);
  std::optional<Pool::Lease> lease;
  with_instance(exec, [&]<class Space>(const Space& instance) {
    if constexpr (!RunsOnHost<Space>)
      lease.emplace(
          pools().of(instance).take(DevicePoolStream<Space>(instance), use, label, bytes));
  });
  return std::move(lease).value_or(Pool::Lease());
}

}  // namespace

Pool::Lease Workspace::take(Executor exec, std::int64_t bytes, std::string_view label) {
  return take_block(exec, BlockUse::temporary, label, bytes);
}

Pool::Lease take_pinned_memory(std::int64_t bytes) {
  return pools().pinned().take(PinnedPoolStream(), BlockUse::temporary, "kufunc::workspace", bytes);
}

std::shared_ptr<void> take_result_memory(Executor exec, std::string_view label, std::int64_t count,
                                         std::int64_t element_size) {
  // The half leaves room for the pool to round up.
  if (count > std::numeric_limits<std::int64_t>::max() / 2 / element_size) throw std::bad_alloc();
  const auto lease = std::make_shared<Pool::Lease>(
      take_block(exec, BlockUse::result, label, count * element_size));
  return {lease, lease->data()};
}

void release_pools(Executor exec) {
  pool_of(exec).release();
  pools().host().release();
  pools().pinned().release();
}

void release_graphs_of(Executor exec) { pool_of(exec).release_graphs(); }

void set_budget_of(Executor exec, std::int64_t bytes) {
  if (bytes < 0) throw ValueError(concat("set_pool_budget: ", bytes, " bytes is negative"));
  pool_of(exec).set_budget(bytes);
}

std::int64_t budget_of(Executor exec) { return pool_of(exec).budget(); }

std::int64_t idle_bytes_of(Executor exec) { return pool_of(exec).idle_bytes(); }

}  // namespace kufunc::detail
