#pragma once

#include "portable_pool_stream.hpp"

#ifdef KOKKOS_ENABLE_SYCL

#include <mutex>
#include <optional>
#include <vector>

namespace kufunc::detail {

/// SYCL can order one queue after others on the device. Those are the queues that a fence of all
/// instances would wait for.
template <>
class DevicePoolStream<Kokkos::SYCL> final : public PortablePoolStream<Kokkos::SYCL> {
 public:
  using PortablePoolStream::PortablePoolStream;

  bool wait_for_all_streams() const override {
    if (Backend<Kokkos::SYCL>::is_any_capturing()) return false;
    sycl::queue& own = exec().sycl_queue();
    std::vector<sycl::event> ends;
    const std::scoped_lock lock(Kokkos::Impl::SYCLInternal::mutex);
    for (auto* listed : Kokkos::Impl::SYCLInternal::all_queues) {
      sycl::queue& other = queue_in(*listed);
      if (Backend<Kokkos::SYCL>::is_recording(other)) return false;
      if (other == own) continue;
      if (other.get_context() == own.get_context()) {
        ends.push_back(other.ext_oneapi_submit_barrier());
      } else {
        other.wait_and_throw();  // a barrier takes only the events of its own context
      }
    }
    if (!ends.empty()) own.ext_oneapi_submit_barrier(ends);
    return true;
  }

 private:
  // Kokkos lists either, depending on its version.
  static sycl::queue& queue_in(sycl::queue& listed) { return listed; }
  static sycl::queue& queue_in(std::optional<sycl::queue>& listed) { return *listed; }
};

}  // namespace kufunc::detail

#endif
