#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/pool.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace kufunc::detail {

/// The pool's view of any device's instance, through Kokkos alone. Kokkos can order one instance
/// after the others only by a fence, so reusing a result costs the fence that freeing it would
/// have.
template <class Space>
class PortablePoolStream : public PoolStream {
 public:
  explicit PortablePoolStream(const Space& exec) : exec_(exec) {}

  static std::int64_t default_budget() { return DeviceTuning::Memory::pool_budget; }

  static void fence_devices() { Space::impl_static_fence("kufunc::workspace"); }

  /// Kokkos gives an id to another instance only after it has fenced and destroyed the first.
  State state() const override {
    return {exec_.impl_instance_id(), Backend<Space>::capture_state(exec_) != CaptureState::none};
  }

  std::shared_ptr<std::byte> allocate(BlockUse /*use*/, const std::string& label,
                                      std::int64_t bytes) const override {
    const auto release = [label, bytes](std::byte* data) {
      fence_devices();
      deallocate_block(label, data, bytes);
    };
    return {allocate_block(label, bytes), release};
  }

  bool wait_for_all_streams() const override {
    if (Backend<Space>::is_any_capturing()) return false;
    fence_devices();
    return true;
  }

 protected:
  const Space& exec() const { return exec_; }

  /// As in a View's allocation, a header precedes the elements. A failed bounds check on the device
  /// reads the label from it.
  std::byte* allocate_block(const std::string& label, std::int64_t bytes) const {
    const auto size = static_cast<std::size_t>(bytes);
    void* const start = Memory().allocate(exec_, label.c_str(), sizeof(Header) + size, size);
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    Header header{};
    fill_host_accessible_header_info(nullptr, header, label);
    Kokkos::Impl::DeepCopy<Memory, Kokkos::HostSpace>(exec_, start, &header, sizeof(Header));
#endif
    return static_cast<std::byte*>(start) + sizeof(Header);
  }

  static void deallocate_block(const std::string& label, std::byte* data, std::int64_t bytes) {
    const auto size = static_cast<std::size_t>(bytes);
    Memory().deallocate(label.c_str(), data - sizeof(Header), sizeof(Header) + size, size);
  }

 private:
  using Memory = Space::memory_space;
  using Header = Kokkos::Impl::SharedAllocationHeader;

  const Space& exec_;
};

/// A backend that can do better specialises this.
template <class Space>
class DevicePoolStream final : public PortablePoolStream<Space> {
 public:
  using PortablePoolStream<Space>::PortablePoolStream;
};

}  // namespace kufunc::detail
