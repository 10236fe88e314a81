#pragma once

#include <kufunc/backend/resident_grid.hpp>
#include <kufunc/device/launch.hpp>

#include <string_view>

// A launch whose blocks can all wait at one barrier. They have to run at once, so there is a limit
// to their number. It is 1 on a host: write the kernel as a loop with the stride of the grid.
namespace kufunc {
namespace device {

/// Whether the space has cooperative launches. SYCL has none.
template <class Space = Kokkos::DefaultExecutionSpace>
inline constexpr bool has_grid_sync =
    detail::RunsOnHost<Space> || detail::Backend<Space>::has_resident_grid;

}  // namespace device

namespace detail {

template <class Space>
using CooperativeTeam = std::conditional_t<Backend<Space>::has_resident_grid, ResidentTeam,
                                           typename Kokkos::TeamPolicy<Space>::member_type>;

/// The kernel's ParameterList, or void after a compile-time error.
template <class Space, class Kernel, class Block>
consteval auto find_cooperative_parameters() {
  constexpr bool has_barrier = device::has_grid_sync<Space>;
  static_assert(has_barrier,
                "kufunc: this backend has no barrier across a grid; use one launch for each step.");
  return std::type_identity<std::conditional_t<has_barrier, ParametersOf<Kernel, Block>, void>>{};
}

/// The functor that a ResidentGrid runs for a kernel.
template <class Block, class Kernel>
struct ResidentKernel {
  Kernel kernel;
  LaunchGeometry geometry;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const ResidentTeam& team, std::byte* shared) const {
    ParametersOf<Kernel, Block>::call(kernel, Block(team, geometry), geometry, shared);
  }
};

/// Throws ValueError if the kernel cannot have so many threads in a block.
template <class Block, class Kernel, class Space>
auto resident_grid(const Space& exec, std::string_view name, const LaunchGeometry& geometry) {
  const auto bytes = static_cast<std::size_t>(ParametersOf<Kernel, Block>::bytes(geometry, false));
  const int threads = geometry.block.count();
  ResidentGrid<Space, ResidentKernel<Block, Kernel>> grid(exec, name, threads, bytes);
  check_threads(name, threads, grid.max_threads());
  return grid;
}

}  // namespace detail

namespace device {

template <class Space = Kokkos::DefaultExecutionSpace>
class CooperativeBlock : public detail::BlockOf<detail::CooperativeTeam<Space>> {
  using Base = detail::BlockOf<detail::CooperativeTeam<Space>>;

 public:
  using Base::Base;

  /// Waits for all threads of the grid, which then see each other's writes.
  KOKKOS_FORCEINLINE_FUNCTION void grid_sync() const {
    if constexpr (detail::Backend<Space>::has_resident_grid) {
      this->team_.grid_barrier();
    } else {
      this->sync();
    }
  }
};

/// The most blocks that a cooperative launch of this kernel can have.
template <class Space, class Kernel>
  requires Kokkos::is_execution_space_v<Space>
int max_cooperative_blocks(const Space& exec, const Kernel& /*kernel*/, Size3 block,
                           std::int64_t shared_bytes = 0) {
  using Parameters =
      decltype(detail::find_cooperative_parameters<Space, Kernel, CooperativeBlock<Space>>())::type;
  if constexpr (!std::is_void_v<Parameters>) {
    constexpr std::string_view name = "max_cooperative_blocks";
    const LaunchShape shape{1, block, shared_bytes};
    detail::check_launch(name, shape, Parameters::needs, max_shared_bytes(exec));
    if constexpr (detail::Backend<Space>::has_resident_grid) {
      const detail::LaunchGeometry geometry = detail::geometry_of(shape, Parameters::needs);
      return detail::resident_grid<CooperativeBlock<Space>, Kernel>(exec, name, geometry)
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
  using Parameters = decltype(detail::find_cooperative_parameters<Space, Kernel, Own>())::type;
  if constexpr (!std::is_void_v<Parameters>) {
    detail::check_launch(name, shape, Parameters::needs, max_shared_bytes(exec));
    if (detail::is_empty(shape.grid)) return;
    const detail::LaunchGeometry geometry = detail::geometry_of(shape, Parameters::needs);
    if constexpr (!detail::Backend<Space>::has_resident_grid) {
      detail::check_resident(name, geometry.grid.count(), 1);
      detail::launch_blocks<Own>(exec, name, geometry, kernel);
    } else {
      const auto grid = detail::resident_grid<Own, Kernel>(exec, name, geometry);
      detail::check_resident(name, geometry.grid.count(), grid.max_blocks());
      detail::run_as_kernel(exec, detail::kernel_label(name, "blocks"),
                            [&] { grid.launch(geometry.grid.count(), {kernel, geometry}); });
    }
  }
}

template <class Kernel>
void launch_cooperative(std::string_view name, const LaunchShape& shape, const Kernel& kernel) {
  device::launch_cooperative(Kokkos::DefaultExecutionSpace{}, name, shape, kernel);
}

}  // namespace device
}  // namespace kufunc
