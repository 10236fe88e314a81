#pragma once

#include <kufunc/backend/device_facts.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/device/detail/block_kernel.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <string_view>

namespace kufunc {
namespace device {

/// The most shared memory that a block can have, static and dynamic together.
template <class Space>
std::int64_t max_shared_bytes(const Space& exec) {
  // A host has no such limit of its own, and takes what any device would.
  if (detail::RunsOnHost<Space>) return 256 << 10;
  // Kokkos 5.0 grants its own limit only to teams of up to 992.
  constexpr int reserve = 256;
  return detail::max_team_scratch_bytes(&exec) - reserve;
}

}  // namespace device

namespace detail {

inline bool is_empty(device::Size3 size) { return size.x == 0 || size.y == 0 || size.z == 0; }

inline LaunchGeometry geometry_of(const device::LaunchShape& shape, ScratchNeeds needs) {
  return {Box(shape.grid), Box(shape.block), static_cast<int>(needs.static_bytes),
          static_cast<int>(shape.shared_bytes)};
}

template <class Block, class Space, class Kernel>
void launch_blocks(const Space& exec, std::string_view name, const LaunchGeometry& geometry,
                   const Kernel& kernel) {
  using Functor = BlockKernel<Space, Block, Kernel>;
  const Functor functor{kernel, geometry};
  const int blocks = geometry.grid.count();
  const int threads = geometry.block.count();
  const auto policy_for = [&](int team_size) {
    return Kokkos::TeamPolicy<Space>(exec, blocks, team_size)
        .set_scratch_size(Functor::level, Kokkos::PerTeam(functor.scratch_bytes()));
  };
  launch_kernel(kernel_label(name, "blocks"), functor, [&] {
    const int max_threads = policy_for(1).team_size_max(functor, Kokkos::ParallelForTag{});
    if constexpr (RunsOnHost<Space>) {
      // Barriers are slow here, so threads share a block only if there are too few to go round.
      return policy_for(std::clamp(exec.concurrency() / blocks, 1, std::min(max_threads, threads)));
    } else {
      check_threads(name, threads, max_threads);
      return policy_for(threads);
    }
  });
}

}  // namespace detail

namespace device {

/// Runs `kernel(block, arrays...)` for each block of a grid, and does not wait. The arrays are
/// those that the kernel's parameters name: SharedArray, DynamicSharedArray and PerThread. Throws
/// ValueError for a shape or an amount of shared memory that the space cannot give.
template <class Space, class Kernel>
  requires Kokkos::is_execution_space_v<Space>
void launch(const Space& exec, std::string_view name, const LaunchShape& shape,
            const Kernel& kernel) {
  using Parameters = detail::ParametersOf<Kernel, Block<Space>>;
  if constexpr (!std::is_void_v<Parameters>) {
    detail::check_launch(name, shape, Parameters::needs, max_shared_bytes(exec));
    if (detail::is_empty(shape.grid)) return;
    detail::launch_blocks<Block<Space>>(exec, name, detail::geometry_of(shape, Parameters::needs),
                                        kernel);
  }
}

template <class Kernel>
void launch(std::string_view name, const LaunchShape& shape, const Kernel& kernel) {
  device::launch(Kokkos::DefaultExecutionSpace{}, name, shape, kernel);
}

}  // namespace device
}  // namespace kufunc
