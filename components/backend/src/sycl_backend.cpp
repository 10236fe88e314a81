#include <kufunc/backend/backend.hpp>

#ifdef KOKKOS_ENABLE_SYCL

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
