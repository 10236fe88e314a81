#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/executor.hpp>
#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <stdexcept>

// What the kernels that work in teams share.
namespace kufunc::detail {

inline constexpr std::size_t max_level_0_bytes = DeviceTuning::Map::max_level_0_bytes;

/// Scratch is at level 0 unless it may be too large for that, as it always may on a host.
template <class Space, std::size_t Bytes>
inline constexpr int scratch_level_for = RunsOnHost<Space> || (Bytes > max_level_0_bytes) ? 1 : 0;

/// The most that a launch asks for at level 0, with the padding that aligns it.
inline constexpr std::size_t max_padded_level_0_bytes = max_level_0_bytes + 1024;

/// Limits a kernel's registers so that `Teams` fit on a multiprocessor. One large block has the
/// same limit as several small ones, but Kokkos then does not insist that their scratch fits too.
template <unsigned Teams>
using RegistersForTeams =
    Kokkos::LaunchBounds<team_threads * std::max(Teams, 1U), std::min(Teams, 1U)>;

/// Teams with `bytes` of scratch, at the level for `MaxBytes`. The kernels are plain Kokkos, so
/// they also run, slowly, on a host space, with one thread in a team. Tests rely on that, so a host
/// too refuses scratch that a device would.
template <std::size_t MaxBytes, unsigned TeamsAtOnce = 0, class Space>
[[gnu::noinline]] auto team_policy(const Space& exec, std::int64_t teams,
                                   std::size_t bytes = MaxBytes, int threads = team_threads) {
  const std::size_t padded = bytes + scratch_boundary;
  if (MaxBytes <= max_level_0_bytes && padded > max_padded_level_0_bytes)
    throw std::logic_error("kufunc: a kernel asks for more shared memory than a GPU's block has");
  Kokkos::TeamPolicy<Space, RegistersForTeams<TeamsAtOnce>> policy(exec, static_cast<int>(teams),
                                                                   RunsOnHost<Space> ? 1 : threads);
  policy.set_scratch_size(scratch_level_for<Space, MaxBytes>, Kokkos::PerTeam(padded));
  return policy;
}

/// A range with one index for each thread. This is out of line, so that a source compiles it once,
/// however many kernels it has.
template <class Space>
[[gnu::noinline]] auto thread_policy(const Space& exec, std::uint32_t threads) {
  return Kokkos::RangePolicy<Space, Kokkos::IndexType<std::uint32_t>,
                             Kokkos::LaunchBounds<team_threads>>(exec, 0, threads);
}

/// Gives `PerThread` items to each thread of a kernel that needs no scratch. They lie
/// `team_threads` apart, so that neighbouring threads take neighbouring items.
template <int PerThread>
struct StripedArrangement {
  static constexpr std::int64_t per_team = std::int64_t{PerThread} * team_threads;

  template <class Space>
  static auto policy(const Space& exec, std::int64_t items) {
    return Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>,
                               Kokkos::LaunchBounds<team_threads>>(
        exec, 0, ceil_div(items, per_team) * team_threads);
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t first_item(std::int64_t thread) {
    return (thread >> team_bits) * per_team + (thread & (team_threads - 1));
  }
};

/// The scratch that `team_policy<MaxBytes>` asked for. The compiler is told of an alignment up to
/// `KnownAlignment`, which wide accesses need.
template <std::size_t MaxBytes, int KnownAlignment = 1, class Team>
KOKKOS_FORCEINLINE_FUNCTION std::byte* team_scratch(const Team& team, std::size_t count = MaxBytes,
                                                    std::size_t alignment = scratch_boundary) {
  constexpr int level = scratch_level_for<typename Team::execution_space, MaxBytes>;
  auto* const bytes =
      static_cast<std::byte*>(team.team_scratch(level).get_shmem_aligned(count, alignment));
  return level == 0 ? as_shared<KnownAlignment>(bytes) : bytes;
}

/// Calls `visit(i)` for each i below `count`, on the team's threads in turn.
template <class Team, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void share_in_team(const Team& team, int count, const Visit& visit) {
  KUFUNC_DO_NOT_UNROLL
  for (int i = team.team_rank(); i < count; i += team.team_size()) visit(i);
}

}  // namespace kufunc::detail
