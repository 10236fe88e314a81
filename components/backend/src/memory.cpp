#include <kufunc/backend/memory.hpp>
#include <kufunc/backend/nesting.hpp>

#include <Kokkos_Core.hpp>

#include <new>

namespace kufunc::detail {
namespace {

template <class Space>
using Bytes = Kokkos::View<unsigned char*, Kokkos::LayoutRight, typename Space::memory_space>;

template <class Space>
Bytes<Space> bytes_at(std::byte* data, std::int64_t count) {
  return Bytes<Space>(reinterpret_cast<unsigned char*>(data), static_cast<std::size_t>(count));
}

/// Kokkos fences every instance when it frees a host View, which would hang a nested call. Tools
/// still see the allocation.
Buffer allocate_on_host(const std::string& label, std::uint64_t bytes) {
  static constexpr std::align_val_t alignment{64};
  const auto space = Kokkos::Tools::make_space_handle(Kokkos::HostSpace::name());
  auto release = [space, label, bytes](std::byte* data) {
    Kokkos::Tools::deallocateData(space, label, data, bytes);
    ::operator delete(data, alignment);
  };
  auto* const data = static_cast<std::byte*>(::operator new(bytes, alignment));
  Kokkos::Tools::allocateData(space, label, data, bytes);
  return {data, std::move(release)};
}

}  // namespace

Buffer allocate_buffer(Executor exec, const std::string& label, std::int64_t bytes) {
  if (runs_on_host(exec)) return allocate_on_host(label, static_cast<std::uint64_t>(bytes));
  Buffer buffer;
  with_instance(exec, [&]<class Space>(const Space& instance) {
    const auto view = std::make_shared<Bytes<Space>>(
        Kokkos::view_alloc(instance, Kokkos::WithoutInitializing, label),
        static_cast<std::size_t>(bytes));
    buffer = Buffer(view, reinterpret_cast<std::byte*>(view->data()));
  });
  return buffer;
}

void start_transfer(Endpoint from, Endpoint to, std::int64_t bytes) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const bool uploads = runs_on_host(from.side);
  with_instance(uploads ? to.side : from.side, [&]<class Device>(const Device& device) {
    if (uploads) {
      Kokkos::deep_copy(device, bytes_at<Device>(to.data, bytes), bytes_at<Host>(from.data, bytes));
    } else {
      Kokkos::deep_copy(device, bytes_at<Host>(to.data, bytes), bytes_at<Device>(from.data, bytes));
    }
  });
}

void transfer_bytes(const std::string& label, Endpoint from, Endpoint to, std::int64_t bytes) {
  start_transfer(from, to, bytes);
  fence(runs_on_host(from.side) ? to.side : from.side, label);
}

void fence(Executor exec, const std::string& label) {
  with_instance(exec, [&](const auto& instance) {
    if (!is_nested(instance)) instance.fence(label);
  });
}

}  // namespace kufunc::detail
