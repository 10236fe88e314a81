#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace kufunc::test {

template <class... Spaces>
struct SpaceList {};

template <class Ignored, class... Spaces>
using SpacesAfter = SpaceList<Spaces...>;

/// Every enabled execution space, for TEMPLATE_LIST_TEST_CASE.
// clang-format off
using ExecutionSpaces = SpacesAfter<void
#ifdef KOKKOS_ENABLE_CUDA
    , Kokkos::Cuda
#endif
#ifdef KOKKOS_ENABLE_HIP
    , Kokkos::HIP
#endif
#ifdef KOKKOS_ENABLE_OPENMP
    , Kokkos::OpenMP
#endif
#ifdef KOKKOS_ENABLE_THREADS
    , Kokkos::Threads
#endif
#ifdef KOKKOS_ENABLE_SERIAL
    , Kokkos::Serial
#endif
    >;
// clang-format on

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

/// One whose teams have run, since Kokkos allocates for a host instance's first.
template <class Space>
Space new_instance_with_teams() {
  const auto exec = new_instance<Space>();
  Kokkos::parallel_for(
      Kokkos::TeamPolicy<Space>(exec, 1, 1).set_scratch_size(0, Kokkos::PerTeam(1024)), IdleTeam{});
  return exec;
}

}  // namespace kufunc::test
