#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>
#include <kufunc/engine/slices/group_kernel.hpp>
#include <kufunc/engine/slices/slice_body.hpp>

#include <algorithm>
#include <bit>

// One Kokkos team for each slice, on the operands where they lie.
namespace kufunc::detail {

template <class Body>
struct TeamSlices {
  Body body;
  SliceLocator<Body::Operands::size> locator;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const SliceGroup& group) const {
    body(locator(group.first), group.scratch, team);
  }
};

/// Each thread has one vector lane, so that a functor which uses no vector ranges runs nothing
/// twice.
template <class Space>
TeamSize default_team_size(const Space& exec, const SliceCall& call) {
  if constexpr (RunsOnHost<Space>) {
    // Barriers are slow here, so threads share a slice only if there are too few to go round.
    return {static_cast<int>(std::max<std::int64_t>(exec.concurrency() / call.slice_count(), 1)),
            1};
  } else {
    const std::int64_t threads = std::clamp<std::int64_t>(
        call.elements_per_slice() / DeviceTuning::Slices::elements_per_team_thread,
        DeviceTuning::warp_size, DeviceTuning::Slices::max_default_team_threads);
    return {static_cast<int>(std::bit_floor(static_cast<unsigned>(threads))), 1};
  }
}

template <class Space, class Body>
void run_team_slices(const SliceCall& call, const Body& body) {
  const Space& exec = *std::get<const Space*>(call.exec);
  const TeamSize team = call.team.value_or(default_team_size(exec, call));
  for_each_piece(call.plan, [&](const Plan& piece) {
    const Grouping grouping =
        choose_grouping(scratch_limits<Space>(), {.scratch_bytes = body.scratch_bytes()},
                        element_count(piece.extents));
    launch_groups(exec, kernel_label(call.name, "teams"), grouping, team,
                  TeamSlices<Body>{body, SliceLocator<Body::Operands::size>(piece)});
  });
}

}  // namespace kufunc::detail
