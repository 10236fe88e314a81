#include <kufunc/backend/capture.hpp>
#include <kufunc/backend/memory.hpp>
#include <kufunc/backend/nesting.hpp>

#include <Kokkos_Core.hpp>

namespace kufunc::detail {
namespace {

template <class Space>
using Bytes = Kokkos::View<unsigned char*, Kokkos::LayoutRight, typename Space::memory_space>;

template <class Space>
Bytes<Space> bytes_at(std::byte* data, std::int64_t count) {
  return Bytes<Space>(reinterpret_cast<unsigned char*>(data), static_cast<std::size_t>(count));
}

}  // namespace

void start_transfer(Endpoint from, Endpoint to, std::int64_t bytes) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const bool uploads = runs_on_host(from.side);
  refuse_capture(uploads ? to.side : from.side, "kufunc", "it copies between host and device");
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
  refuse_capture(exec, label, "it waits for its work");
  with_instance(exec, [&](const auto& instance) {
    if (!is_nested(instance)) instance.fence(label);
  });
}

}  // namespace kufunc::detail
