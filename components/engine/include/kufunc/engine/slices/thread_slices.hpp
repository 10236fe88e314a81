#pragma once

#include <kufunc/backend/device_facts.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>
#include <kufunc/engine/slices/staged_operands.hpp>

#include <algorithm>
#include <bit>

// One device thread for each slice. Operands that the threads would read or write all over memory
// pass through team scratch, and the others are used where they lie.
namespace kufunc::detail {

template <class Body>
class ThreadSlices {
  using Tuning = DeviceTuning::Slices;
  using Staged = StagedOperands<Body>;

 public:
  /// The plan, which is the call's or a piece of it, fits 32 bits.
  template <class Space>
  static void launch(const Space& exec, const SliceCall& call, const Plan& plan, const Body& body) {
    const ScratchLimits limits = scratch_limits<Space>();
    auto pitches = Staged::pitches([&](std::size_t i) {
      const SliceLayout& layout = call.layouts[i];
      return is_uncoalesced(plan, plan.operands[i], layout)
                 ? skewed_pitch(layout, plan.operands[i].element_size)
                 : 0;
    });
    const std::int64_t room = limits.level_0 - Staged::padding;
    if (Staged::total(pitches) * Tuning::min_staged_slices > room) pitches = {};

    const std::int64_t count = element_count(plan.extents);
    const ScratchRequest request{Staged::total(pitches), body.scratch_bytes(),
                                 slices_wanted(&exec, call.bytes_per_slice(), count),
                                 Tuning::min_staged_slices};
    Grouping grouping = choose_grouping({room, limits.level_1}, request, count);
    const ThreadSlices work(body, call, plan, pitches, grouping);
    grouping.staged_bytes = work.staged_.bytes();
    // Threads without a slice only help to move data, and hold registers that other teams could
    // use.
    const int threads =
        std::clamp(round_up(static_cast<int>(grouping.group_size), DeviceTuning::warp_size),
                   Tuning::min_threads, Tuning::max_threads);
    launch_groups<Kokkos::LaunchBounds<Tuning::max_threads>>(
        exec, kernel_label(call.name, grouping.staged_bytes > 0 ? "staged" : "direct"), grouping,
        {threads, 1}, work);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const SliceGroup& group) const {
    staged_.fetch(team, group, locator_);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, group.size), [&](std::uint32_t slice) {
      typename Body::Pointers data = locator_(group.first + slice);
      std::byte* const scratch = group.scratch + slice * body_.scratch_bytes();
      if constexpr (Body::has_scratch) {
        // Here the compiler sees that scratch is no operand, so loads need not wait for its stores.
        if (has_only_shared_scratch_) return body_(data, as_shared(scratch));
      }
      staged_.redirect(group, slice, data);
      body_(data, scratch);
    });
    staged_.store(team, group, locator_);
  }

 private:
  ThreadSlices(const Body& body, const SliceCall& call, const Plan& plan,
               const Staged::Pitches& pitches, const Grouping& grouping)
      : body_(body),
        locator_(plan),
        staged_(body_, call, plan, pitches, grouping.group_size),
        has_only_shared_scratch_(grouping.home == ScratchHome::level_0 && staged_.bytes() == 0) {}

  /// How many slices of this many bytes a team should take at a time, out of `count`.
  static std::int64_t slices_wanted(Executor exec, std::int64_t bytes, std::int64_t count) {
    const std::int64_t per_thread = std::clamp<std::int64_t>(
        as_signed(DeviceTuning::Map::bytes_per_thread) / bytes, 1, Tuning::max_slices_per_thread);
    const std::int64_t threads =
        as_signed(std::bit_floor(static_cast<std::uint64_t>(resident_threads(exec))));
    const std::int64_t groups = ceil_div(threads, Tuning::resident_threads_per_group);
    return std::min(per_thread * Tuning::max_threads,
                    round_up<std::int64_t>(ceil_div(count, groups), DeviceTuning::warp_size));
  }

  Body body_;
  SliceLocator<Body::Operands::size> locator_;
  Staged staged_;
  /// The functor's scratch is at level 0, and nothing is staged.
  bool has_only_shared_scratch_;
};

/// The kernel is plain Kokkos, so it also runs, slowly, on a host space. Tests rely on that.
template <class Space, class Body>
void launch_thread_slices(const Space& exec, const SliceCall& call, const Body& body) {
  for_each_piece(call.plan,
                 [&](const Plan& piece) { ThreadSlices<Body>::launch(exec, call, piece, body); });
}

}  // namespace kufunc::detail
