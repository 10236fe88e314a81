#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/interchange.hpp>
#include <kufunc/backend/memory.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

#include <Kokkos_Core.hpp>

#include <map>
#include <mutex>
#include <optional>

#include "gpu_runtime.hpp"

// A View does not say which GPU its memory is on, so this asks the vendor.
namespace kufunc::detail {

#ifdef KUFUNC_DETAIL_RUNTIME

namespace {

/// A stream and an instance on each of the other GPUs, kept until Kokkos is finalized.
class OtherGpus {
 public:
  OtherGpus() {
    Kokkos::push_finalize_hook([this] {
      instances_.clear();
      for (const auto& [number, stream] : streams_)
        static_cast<void>(KUFUNC_DETAIL_RUNTIME(StreamDestroy)(stream));
    });
  }

  Gpu instance_on(int number) {
    const std::scoped_lock lock(mutex_);
    if (!streams_.contains(number)) streams_.emplace(number, new_stream(number));
    return instances_.try_emplace(number, streams_.at(number)).first->second;
  }

 private:
  using Stream = KUFUNC_DETAIL_RUNTIME(Stream_t);

  static Stream new_stream(int number) {
    Stream stream{};
    auto status = KUFUNC_DETAIL_RUNTIME(SetDevice)(number);
    if (status == KUFUNC_DETAIL_RUNTIME(Success))
      status = KUFUNC_DETAIL_RUNTIME(StreamCreate)(&stream);
    if (status == KUFUNC_DETAIL_RUNTIME(Success)) return stream;
    static_cast<void>(KUFUNC_DETAIL_RUNTIME(GetLastError)());
    throw ValueError(concat("an operand is on GPU ", number, ", which refused a stream: ",
                            KUFUNC_DETAIL_RUNTIME(GetErrorString)(status)));
  }

  std::mutex mutex_;
  std::map<int, Stream> streams_;
  std::map<int, Gpu> instances_;
};

/// The number of the GPU whose own memory holds `address`.
std::optional<int> gpu_holding(const void* address) {
  Backend<Gpu>::PointerAttributes attributes{};
  if (KUFUNC_DETAIL_RUNTIME(PointerGetAttributes)(&attributes, address) !=
      KUFUNC_DETAIL_RUNTIME(Success)) {
    // The address of an empty array may be anything. Reading the error clears it.
    static_cast<void>(KUFUNC_DETAIL_RUNTIME(GetLastError)());
    return std::nullopt;
  }
  if (attributes.type != KUFUNC_DETAIL_RUNTIME(MemoryTypeDevice)) return std::nullopt;
  return attributes.device;
}

}  // namespace

bool is_device_address(const void* address) { return gpu_holding(address).has_value(); }

int device_number_of(const void* address) {
  return gpu_holding(address).value_or(default_device_number());
}

Gpu device_holding(const void* address) {
  const std::optional<int> number = gpu_holding(address);
  if (!number || *number == default_device_number()) return {};
  // This is never destroyed, since Kokkos may be finalized by a static object's destructor.
  static auto* const others = new OtherGpus;
  return others->instance_on(*number);
}

#else

bool is_device_address([[maybe_unused]] const void* address) {
#ifdef KOKKOS_ENABLE_SYCL
  return sycl::get_pointer_type(address, Kokkos::SYCL().sycl_queue().get_context()) ==
         sycl::usm::alloc::device;
#else
  return false;
#endif
}

int device_number_of(const void* /*address*/) { return default_device_number(); }

Kokkos::DefaultExecutionSpace device_holding(const void* /*address*/) { return {}; }

#endif

int default_device_number() { return Backend<Kokkos::DefaultExecutionSpace>::device({}); }

}  // namespace kufunc::detail
