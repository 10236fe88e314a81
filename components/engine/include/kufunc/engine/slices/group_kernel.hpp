#pragma once

#include <kufunc/backend/capture.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/engine/layout/offsets.hpp>
#include <kufunc/engine/slices/grouping.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
#include <string>

// The one kernel behind every way of running slices on teams.
namespace kufunc::detail {

/// The consecutive slices that a team is working on, and their memory.
struct SliceGroup {
  std::uint32_t first;
  std::uint32_t size;
  std::byte* staged;   ///< for copies of operands
  std::byte* scratch;  ///< for the functor
};

template <class Space>
ScratchLimits scratch_limits() {
  // This is Kokkos 5.0's limit. Later versions allow more, but never give it back.
  constexpr std::int64_t max_at_level_1 = 20 << 20;
  const auto limit = [](int level) -> std::int64_t {
    return Kokkos::TeamPolicy<Space>::scratch_size_max(level);
  };
  return {std::min(limit(0), DeviceTuning::Slices::max_group_bytes) - 4 * scratch_boundary,
          std::min(limit(1), max_at_level_1) - 4 * scratch_boundary};
}

/// Finds slices by their number in a plan that fits 32 bits.
template <std::size_t N>
class SliceLocator {
 public:
  explicit SliceLocator(const Plan& plan) : indexer_(plan) {
    for (std::size_t i = 0; i < N; ++i) data_[i] = plan.operands[i].data;
  }

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<std::byte*, N> operator()(std::uint32_t slice) const {
    const Offsets<N> offsets = indexer_.offsets(slice);
    Kokkos::Array<std::byte*, N> data;
    KUFUNC_UNROLL
    for (std::size_t i = 0; i < N; ++i) data[i] = advance(data_[i], offsets[i]);
    return data;
  }

 private:
  Kokkos::Array<std::byte*, N> data_;
  PlanIndexer<N, 0> indexer_;
};

/// Calls `work(team, group)` for each group, with its scratch.
template <class Work>
struct GroupKernel {
  Work work;
  Grouping grouping;
  std::byte* workspace = nullptr;

  KOKKOS_FUNCTION std::int64_t bytes_at(int level) const {
    const bool is_home = static_cast<int>(grouping.home) == level;
    return (level == 0 ? grouping.staged_bytes : 0) + (is_home ? grouping.scratch_bytes : 0);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION std::byte* take(const Team& team, int level) const {
    if (bytes_at(level) == 0) return nullptr;
    return static_cast<std::byte*>(
        team.team_scratch(level).get_shmem_aligned(bytes_at(level), scratch_boundary));
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const auto rank = static_cast<std::uint32_t>(team.league_rank());
    SliceGroup group{rank * grouping.group_size, 0, take(team, 0), nullptr};
    switch (grouping.home) {
      case ScratchHome::level_0: group.scratch = group.staged + grouping.staged_bytes; break;
      case ScratchHome::level_1: group.scratch = take(team, 1); break;
      case ScratchHome::workspace: group.scratch = workspace + rank * grouping.scratch_bytes;
    }
    while (true) {
      group.size = Kokkos::min(grouping.group_size, grouping.slice_count - group.first);
      work(team, group);
      group.first += grouping.teams * grouping.group_size;
      if (group.first >= grouping.slice_count) break;
      team.team_barrier();
    }
    // A host team goes on to another league rank, with the same scratch.
    KOKKOS_IF_ON_HOST((team.team_barrier();))
  }
};

/// `team` is lowered to what the space and the kernel allow. If the work `needs_whole_team`, Kokkos
/// throws instead.
template <class Bounds = Kokkos::LaunchBounds<>, class Space, class Work>
void launch_groups(const Space& exec, const std::string& label, Grouping grouping, TeamSize team,
                   const Work& work, bool needs_whole_team = false) {
  using Policy = PolicyFor<GroupKernel<Work>, Kokkos::TeamPolicy<Space, Bounds>>;
  // Level 1 is a buffer of the instance's, which Kokkos may replace while a graph still names it.
  if (grouping.home == ScratchHome::level_1 && is_capturing(&exec))
    grouping.home = ScratchHome::workspace;
  const bool in_workspace = grouping.home == ScratchHome::workspace;
  const Workspace workspace(&exec, in_workspace ? grouping.teams * grouping.scratch_bytes : 0);
  const GroupKernel<Work> kernel{work, grouping, workspace.data()};

  const auto policy_for = [&](int threads) {
    const auto lanes = static_cast<unsigned>(std::min(team.lanes, Policy::vector_length_max()));
    Policy policy(exec, static_cast<int>(grouping.teams), threads,
                  static_cast<int>(std::bit_floor(lanes)));
    for (const int level : {0, 1}) {
      const std::int64_t bytes = kernel.bytes_at(level);
      if (bytes > 0)
        policy.set_scratch_size(
            level, Kokkos::PerTeam(static_cast<std::size_t>(bytes + scratch_boundary)));
    }
    return policy;
  };
  launch_kernel(label, kernel, [&] {
    if (needs_whole_team) return policy_for(team.threads);
    // SYCL on a processor would allow more than any GPU does, and than a functor may expect.
    constexpr int max_threads = 1024;
    const int allowed = policy_for(1).team_size_max(kernel, Kokkos::ParallelForTag{});
    return policy_for(std::min({team.threads, allowed, max_threads}));
  });
}

}  // namespace kufunc::detail
