#pragma once

#include <kufunc/backend/spaces.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace kufunc::test {

/// Every enabled execution space, for TEMPLATE_LIST_TEST_CASE.
using ExecutionSpaces = detail::EnabledSpaces;

template <class Space>
inline constexpr bool is_host =
    static_cast<bool>(Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible);

inline constexpr bool has_device = !is_host<Kokkos::DefaultExecutionSpace>;

/// The memory that `Space` cannot reach. A build without a device has none, and this is HostSpace.
template <class Space>
using RemoteMemory = std::conditional_t<is_host<Space>, Kokkos::DefaultExecutionSpace::memory_space,
                                        Kokkos::HostSpace>;

/// An instance other than the default one: on a device, a stream of its own.
template <class Space>
Space new_instance() {
  return Kokkos::Experimental::partition_space(Space{}, 1)[0];
}

struct IdleTeam {
  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& /*team*/) const {}
};

/// A new instance that has already run its largest team, since Kokkos allocates whenever a host
/// instance's teams grow.
template <class Space>
Space new_instance_with_teams() {
  const auto exec = new_instance<Space>();
  using Policy = Kokkos::TeamPolicy<Space>;
  const int threads = Policy(exec, 1, 1).team_size_max(IdleTeam{}, Kokkos::ParallelForTag{});
  Kokkos::parallel_for(Policy(exec, 1, threads).set_scratch_size(0, Kokkos::PerTeam(1024)),
                       IdleTeam{});
  return exec;
}

}  // namespace kufunc::test
