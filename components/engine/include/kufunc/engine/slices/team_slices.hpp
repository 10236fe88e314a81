#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>
#include <kufunc/engine/slices/dense_slices.hpp>
#include <kufunc/engine/slices/group_kernel.hpp>
#include <kufunc/engine/slices/staged_operands.hpp>

#include <algorithm>
#include <bit>
#include <functional>

// One Kokkos team for each slice.
namespace kufunc::detail {

/// A team works on the slices of its group one after another, with the same scratch arrays.
template <class Body>
struct TeamSlices {
  Body body;
  SliceLocator<Body::Operands::size> locator;
  StagedOperands<Body> staged;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const SliceGroup& group) const {
    staged.fetch(team, group, locator);
    KUFUNC_DO_NOT_UNROLL
    for (std::uint32_t slice = 0; slice < group.size; ++slice) {
      if (slice > 0) team.team_barrier();
      auto data = locator(group.first + slice);
      staged.redirect(group, slice, data);
      body(data, group.scratch, team);
    }
    staged.store(team, group, locator);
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
    using Tuning = DeviceTuning::Slices;
    const std::int64_t most = call.elements_per_slice() / Tuning::elements_per_team_thread;
    // Scratch limits how many teams run at once, so small ones would leave the device idle.
    const std::int64_t fewest =
        call.scratch.empty()
            ? std::min(call.bytes_per_slice() / Tuning::bytes_per_busy_team_thread, most)
            : most;
    const std::int64_t threads = std::clamp<std::int64_t>(
        std::clamp(DeviceTuning::resident_threads / call.slice_count(), fewest, most),
        DeviceTuning::warp_size, Tuning::max_default_team_threads);
    return {static_cast<int>(std::bit_floor(static_cast<unsigned>(threads))), 1};
  }
}

template <class Space, class Body>
void launch_team_slices(const Space& exec, const SliceCall& call, TeamSize team,
                        const TeamStaging& staging, const Body& body) {
  using Staged = StagedOperands<Body>;
  const auto pitches = Staged::pitches([&](std::size_t i) -> std::int64_t {
    const PlanOperand& operand = call.plan.operands[i];
    if (!is_among(staging.operands, i)) return 0;
    return slices_interleave(operand, call.layouts[i])
               ? skewed_pitch(call.layouts[i], operand.element_size)
               : call.layouts[i].size();
  });
  for_each_piece(call.plan, [&](const Plan& piece) {
    const std::int64_t count = element_count(piece.extents);
    // A group needs one slice's scratch.
    Grouping grouping =
        choose_grouping(scratch_limits<Space>(), {.scratch_bytes = body.scratch_bytes()},
                        ceil_div(count, staging.slices));
    grouping.slice_count = static_cast<std::uint32_t>(count);
    grouping.group_size = static_cast<std::uint32_t>(staging.slices);
    Body own = body;
    const Staged staged(own, call, piece, pitches, grouping.group_size);
    grouping.staged_bytes = staged.bytes();
    launch_groups(exec, kernel_label(call.name, "teams"), grouping, team,
                  TeamSlices<Body>{own, SliceLocator<Body::Operands::size>(piece), staged});
  });
}

/// Runs `functor(team, operands..., scratch...)` on every slice.
template <class Space, class Operands, class Scratch = TypeList<>, class Functor>
void run_team_slices(const SliceCall& call, const Functor& functor) {
  using Body = SliceBody<Functor, Operands, Scratch>;
  const Space& exec = *std::get<const Space*>(call.exec);
  const TeamSize team = call.team.value_or(default_team_size(exec, call));
  const std::int64_t room = scratch_limits<Space>().level_0 - StagedOperands<Body>::padding -
                            Body(functor, call).scratch_bytes();
  // Vector lanes would all make the same copies.
  const auto staging_of = [&](const SliceCall& piece) {
    return RunsOnHost<Space> || team.lanes > 1 ? TeamStaging{}
                                               : choose_team_staging(piece, team.threads, room);
  };
  const auto launch = [&](const SliceCall& piece) {
    launch_team_slices(exec, piece, team, staging_of(piece), Body(functor, piece));
  };
  with_dense_slices(call, interleaved_operands(call) & ~staging_of(call).operands,
                    Body::read_operands, std::cref(launch));
}

}  // namespace kufunc::detail
