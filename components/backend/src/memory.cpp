#include <kufunc/backend/capture.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/backend/memory.hpp>
#include <kufunc/backend/nesting.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/core/integers.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstring>

namespace kufunc::detail {
namespace {

template <class Space>
using Bytes = Kokkos::View<unsigned char*, Kokkos::LayoutRight, typename Space::memory_space>;

template <class Space>
Bytes<Space> bytes_at(std::byte* data, std::int64_t count) {
  return Bytes<Space>(reinterpret_cast<unsigned char*>(data), static_cast<std::size_t>(count));
}

struct CopyPages {
  static constexpr std::int64_t page = 16 << 10;

  const std::byte* from;
  std::byte* to;
  std::int64_t bytes;

  void operator()(std::int64_t i) const {
    std::memcpy(to + i * page, from + i * page,
                static_cast<std::size_t>(std::min(page, bytes - i * page)));
  }
};

/// The driver moves pageable memory with one thread. Here all the host's threads copy one chunk to
/// or from a pinned buffer, while the device moves its neighbour from or to the other.
class PinnedTransfer {
 public:
  PinnedTransfer(const std::string& label, Endpoint from, Endpoint to, std::int64_t bytes,
                 std::byte* buffers)
      : label_(label), from_(from), to_(to), bytes_(bytes), buffers_(buffers) {}

  void upload() const {
    fence(to_.side, label_);
    for (std::int64_t done = 0; done < bytes_; done += chunk) {
      copy_on_host(from_.data + done, buffer(done), length(done));
      fence(to_.side, label_);
      start_transfer({from_.side, buffer(done)}, {to_.side, to_.data + done}, length(done));
    }
    fence(to_.side, label_);
  }

  void download() const {
    const auto start = [&](std::int64_t done) {
      start_transfer({from_.side, from_.data + done}, {to_.side, buffer(done)}, length(done));
    };
    start(0);
    for (std::int64_t done = 0; done < bytes_; done += chunk) {
      fence(from_.side, label_);
      if (done + chunk < bytes_) start(done + chunk);
      copy_on_host(buffer(done), to_.data + done, length(done));
    }
  }

 private:
  static constexpr std::int64_t chunk = DeviceTuning::Memory::pinned_buffer_bytes;

  std::byte* buffer(std::int64_t done) const { return buffers_ + done % (2 * chunk); }
  std::int64_t length(std::int64_t done) const { return std::min(chunk, bytes_ - done); }

  void copy_on_host(const std::byte* from, std::byte* to, std::int64_t bytes) const {
    using Policy =
        Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<std::int64_t>>;
    launch_kernel(label_, Policy(0, ceil_div(bytes, CopyPages::page)), CopyPages{from, to, bytes});
  }

  const std::string& label_;
  Endpoint from_;
  Endpoint to_;
  std::int64_t bytes_;
  std::byte* buffers_;
};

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

void Transfers::reserve(std::int64_t bytes) {
  using Tuning = DeviceTuning::Memory;
  if (!pinned_ && bytes >= Tuning::min_pinned_transfer)
    pinned_.emplace(take_pinned_memory(2 * Tuning::pinned_buffer_bytes));
}

void Transfers::run(const std::string& label, Endpoint from, Endpoint to, std::int64_t bytes) {
  const bool uploads = runs_on_host(from.side);
  reserve(bytes);
  if (!pinned_ || bytes < DeviceTuning::Memory::min_pinned_transfer) {
    start_transfer(from, to, bytes);
    fence(uploads ? to.side : from.side, label);
  } else if (uploads) {
    PinnedTransfer(label, from, to, bytes, pinned_->data()).upload();
  } else {
    PinnedTransfer(label, from, to, bytes, pinned_->data()).download();
  }
}

void fence(Executor exec, const std::string& label) {
  refuse_capture(exec, label, "it waits for its work");
  with_instance(exec, [&](const auto& instance) {
    if (!is_nested(instance)) instance.fence(label);
  });
}

}  // namespace kufunc::detail
