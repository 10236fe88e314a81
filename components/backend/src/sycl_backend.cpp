#include <kufunc/backend/backend.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#include <algorithm>
#include <mutex>
#include <vector>

namespace kufunc::detail {
namespace {

struct AskWarpSize {
  Kokkos::View<int, Kokkos::SharedHostPinnedSpace> size{"kufunc::warp_size"};

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Kokkos::SYCL>::member_type& team) const {
    const int lanes = intrinsics::lane_count;
    if (team.team_rank() == 0) size() = lanes;
  }
};

}  // namespace

int Backend<Kokkos::SYCL>::device(const Kokkos::SYCL& exec) {
  static std::mutex mutex;
  // This is never destroyed, since SYCL's run-time may end before it.
  static auto& seen = *new std::vector(sycl::device::get_devices());
  const sycl::device own = exec.sycl_queue().get_device();
  const std::scoped_lock lock(mutex);
  const auto number = std::ranges::find(seen, own) - seen.begin();
  if (number == std::ssize(seen)) seen.push_back(own);
  return static_cast<int>(number);
}

int Backend<Kokkos::SYCL>::warp_size(const Kokkos::SYCL& exec) {
  static const int size = [&] {
    const AskWarpSize kernel;
    Kokkos::parallel_for("kufunc::warp_size",
                         Kokkos::TeamPolicy<Kokkos::SYCL>(exec, 1, max_warp_size), kernel);
    exec.fence("kufunc::warp_size");
    return kernel.size();
  }();
  return size;
}

}  // namespace kufunc::detail

#endif
