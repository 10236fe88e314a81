#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>
#include <kufunc/engine/slices/dense_slices.hpp>
#include <kufunc/engine/slices/group_kernel.hpp>
#include <kufunc/engine/slices/slice_body.hpp>

#include <algorithm>
#include <bit>
#include <functional>

// One Kokkos team for each slice.
namespace kufunc::detail {

template <class Body>
struct TeamSlices {
  Body body;
  SliceLocator<Body::Operands::size> locator;
  Kokkos::Array<int, Body::Operands::size> prefetched_bytes;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const SliceGroup& group) const {
    const auto data = locator(group.first);
    KOKKOS_IF_ON_DEVICE((prefetch(team, data);))
    body(data, group.scratch, team);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(const Team& team, const Body::Pointers& data) const {
    constexpr int step = 2 * DeviceTuning::Map::sector_bytes;
    KUFUNC_UNROLL
    for (std::size_t i = 0; i < Body::Operands::size; ++i) {
      if ((Body::read_operands >> i & 1U) == 0) continue;
      KUFUNC_DO_NOT_UNROLL
      for (int byte = team.team_rank() * step; byte < prefetched_bytes[i];
           byte += team.team_size() * step)
        prefetch_l2(data[i] + byte);
    }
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

/// It is 0 for an operand whose slices are scattered, large, or single elements.
inline int bytes_to_prefetch(const SliceLayout& layout, std::int64_t element_size) {
  const std::int64_t bytes = layout.size() * element_size;
  const bool repays = layout.size() > 1 && bytes <= DeviceTuning::Slices::max_prefetched_bytes &&
                      is_dense(make_array_ref(nullptr, 1, layout.extents, layout.strides));
  return repays ? static_cast<int>(bytes) : 0;
}

template <class Space, class Body>
void launch_team_slices(const Space& exec, const SliceCall& call, TeamSize team, const Body& body) {
  Kokkos::Array<int, Body::Operands::size> prefetched{};
  for (std::size_t i = 0; i < prefetched.size() && !RunsOnHost<Space>; ++i)
    prefetched[i] = bytes_to_prefetch(call.layouts[i], call.plan.operands[i].element_size);
  for_each_piece(call.plan, [&](const Plan& piece) {
    const Grouping grouping =
        choose_grouping(scratch_limits<Space>(), {.scratch_bytes = body.scratch_bytes()},
                        element_count(piece.extents));
    launch_groups(exec, kernel_label(call.name, "teams"), grouping, team,
                  TeamSlices<Body>{body, SliceLocator<Body::Operands::size>(piece), prefetched});
  });
}

/// Runs `functor(team, operands..., scratch...)` on every slice.
template <class Space, class Operands, class Scratch = TypeList<>, class Functor>
void run_team_slices(const SliceCall& call, const Functor& functor) {
  using Body = SliceBody<Functor, Operands, Scratch>;
  const Space& exec = *std::get<const Space*>(call.exec);
  const TeamSize team = call.team.value_or(default_team_size(exec, call));
  const auto launch = [&](const SliceCall& piece) {
    launch_team_slices(exec, piece, team, Body(functor, piece));
  };
  with_dense_slices(call, interleaved_operands(call), Body::read_operands, std::cref(launch));
}

}  // namespace kufunc::detail
