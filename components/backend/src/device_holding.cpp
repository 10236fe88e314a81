#include <kufunc/backend/memory.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

#include <Kokkos_Core.hpp>

#include <map>
#include <mutex>

#if defined(KOKKOS_ENABLE_CUDA)
#define KUFUNC_DETAIL_VENDOR(name) cuda##name
#elif defined(KOKKOS_ENABLE_HIP)
#define KUFUNC_DETAIL_VENDOR(name) hip##name
#endif

// A View does not say which GPU its memory is on, so this asks the vendor.
namespace kufunc::detail {

#ifdef KUFUNC_DETAIL_VENDOR

namespace {

using Gpu = Kokkos::DefaultExecutionSpace;

/// A stream and an instance on each of the other GPUs, kept until Kokkos is finalized.
class OtherGpus {
 public:
  OtherGpus() {
    Kokkos::push_finalize_hook([this] {
      instances_.clear();
      for (const auto& [number, stream] : streams_)
        static_cast<void>(KUFUNC_DETAIL_VENDOR(StreamDestroy)(stream));
    });
  }

  Gpu instance_on(int number) {
    const std::scoped_lock lock(mutex_);
    if (!streams_.contains(number)) streams_.emplace(number, new_stream(number));
    return instances_.try_emplace(number, streams_.at(number)).first->second;
  }

 private:
  using PlanOperand = KUFUNC_DETAIL_VENDOR(Stream_t);

  static PlanOperand new_stream(int number) {
    PlanOperand stream{};
    auto status = KUFUNC_DETAIL_VENDOR(SetDevice)(number);
    if (status == KUFUNC_DETAIL_VENDOR(Success))
      status = KUFUNC_DETAIL_VENDOR(StreamCreate)(&stream);
    if (status == KUFUNC_DETAIL_VENDOR(Success)) return stream;
    static_cast<void>(KUFUNC_DETAIL_VENDOR(GetLastError)());
    throw ValueError(concat("an operand is on GPU ", number, ", which refused a stream: ",
                            KUFUNC_DETAIL_VENDOR(GetErrorString)(status)));
  }

  std::mutex mutex_;
  std::map<int, PlanOperand> streams_;
  std::map<int, Gpu> instances_;
};

}  // namespace

Gpu device_holding(const void* address) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaPointerAttributes attributes{};
#else
  hipPointerAttribute_t attributes{};
#endif
  if (KUFUNC_DETAIL_VENDOR(PointerGetAttributes)(&attributes, address) !=
      KUFUNC_DETAIL_VENDOR(Success)) {
    // The address of an empty array may be anything. Reading the error clears it.
    static_cast<void>(KUFUNC_DETAIL_VENDOR(GetLastError)());
    return {};
  }
  if (attributes.type != KUFUNC_DETAIL_VENDOR(MemoryTypeDevice) ||
      attributes.device == Kokkos::device_id())
    return {};
  // Never destroyed, since Kokkos may be finalized by a static object's destructor.
  static auto* const others = new OtherGpus;
  return others->instance_on(attributes.device);
}

#undef KUFUNC_DETAIL_VENDOR
#else

Kokkos::DefaultExecutionSpace device_holding(const void* /*address*/) { return {}; }

#endif

}  // namespace kufunc::detail
