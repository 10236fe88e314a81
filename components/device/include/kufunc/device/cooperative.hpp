#pragma once

#include <kufunc/device/detail/resident_grid.hpp>
#include <kufunc/device/launch.hpp>

#include <string_view>

// A launch whose blocks can all meet at a barrier. They have to run at once, so there is a limit to
// their number, and on a host it is 1: write the kernel as a loop with the stride of the grid.
namespace kufunc {
namespace detail {

template <class Space>
using CooperativeTeam =
    std::conditional_t<RunsOnHost<Space>, typename Kokkos::TeamPolicy<Space>::member_type,
                       ResidentTeam>;

}  // namespace detail

namespace device {

template <class Space = Kokkos::DefaultExecutionSpace>
class CooperativeBlock : public detail::BlockOf<detail::CooperativeTeam<Space>> {
  using Base = detail::BlockOf<detail::CooperativeTeam<Space>>;

 public:
  using Base::Base;

  /// All threads of the grid meet, and then see each other's writes.
  KOKKOS_FORCEINLINE_FUNCTION void grid_sync() const {
    if constexpr (detail::RunsOnHost<Space>) {
      this->sync();
    } else {
      detail::ResidentTeam::grid_barrier();
    }
  }
};

/// The most blocks that a cooperative launch of this kernel can have.
template <class Space, class Kernel>
  requires Kokkos::is_execution_space_v<Space>
int max_cooperative_blocks(const Space& exec, const Kernel& /*kernel*/, Size3 block,
                           std::int64_t shared_bytes = 0) {
  using Parameters = detail::ParametersOf<Kernel, CooperativeBlock<Space>>;
  if constexpr (!std::is_void_v<Parameters>) {
    constexpr std::string_view name = "max_cooperative_blocks";
    const LaunchShape shape{1, block, shared_bytes};
    detail::check_launch(name, shape, Parameters::needs, max_shared_bytes(exec));
    if constexpr (!detail::RunsOnHost<Space>) {
      return detail::ResidentGrid<Space, CooperativeBlock<Space>, Kernel>(
                 exec, name, detail::geometry_of(shape, Parameters::needs))
          .max_blocks();
    }
  }
  return 1;
}

/// As `launch`, for a kernel that takes a CooperativeBlock. Throws ValueError for too many blocks.
template <class Space, class Kernel>
  requires Kokkos::is_execution_space_v<Space>
void launch_cooperative(const Space& exec, std::string_view name, const LaunchShape& shape,
                        const Kernel& kernel) {
  using Own = CooperativeBlock<Space>;
  using Parameters = detail::ParametersOf<Kernel, Own>;
  if constexpr (!std::is_void_v<Parameters>) {
    detail::check_launch(name, shape, Parameters::needs, max_shared_bytes(exec));
    if (detail::is_empty(shape.grid)) return;
    const detail::LaunchGeometry geometry = detail::geometry_of(shape, Parameters::needs);
    if constexpr (detail::RunsOnHost<Space>) {
      detail::check_resident(name, geometry.grid.count(), 1);
      detail::launch_blocks<Own>(exec, name, geometry, kernel);
    } else {
      detail::ResidentGrid<Space, Own, Kernel> grid(exec, name, geometry);
      detail::check_resident(name, geometry.grid.count(), grid.max_blocks());
      detail::run_as_kernel(exec, detail::kernel_label(name, "blocks"),
                            [&] { grid.launch(kernel); });
    }
  }
}

template <class Kernel>
void launch_cooperative(std::string_view name, const LaunchShape& shape, const Kernel& kernel) {
  device::launch_cooperative(Kokkos::DefaultExecutionSpace{}, name, shape, kernel);
}

}  // namespace device
}  // namespace kufunc
