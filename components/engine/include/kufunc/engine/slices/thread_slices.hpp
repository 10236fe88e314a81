#pragma once

#include <kufunc/backend/device_facts.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>
#include <kufunc/engine/slices/scratch_copy.hpp>
#include <kufunc/engine/slices/slice_body.hpp>

#include <algorithm>
#include <array>
#include <bit>

// One device thread for each slice. Operands that the threads would read or write all over memory
// pass through team scratch, and the others are used where they lie.
namespace kufunc::detail {

template <class Body, class Operands = Body::Operands,
          class = std::make_index_sequence<Operands::size>>
class ThreadSlices;

template <class Body, class... C, std::size_t... I>
class ThreadSlices<Body, TypeList<C...>, std::index_sequence<I...>> {
  template <class Core>
  static constexpr bool can_stage = Core::rank > 0 &&
                                    alignof(typename Core::Element) <= packet_bytes;
  template <class Core>
  using CopyOf = ScratchCopy<typename Core::Element, Core::rank>;
  using Tuning = DeviceTuning::Slices;
  using StagedBytes = std::array<std::int64_t, sizeof...(C)>;

 public:
  /// The plan, which is the call's or a piece of it, fits 32 bits.
  template <class Space>
  static void launch(const Space& exec, const SliceCall& call, const Plan& plan, const Body& body) {
    const ScratchLimits limits = scratch_limits<Space>();
    StagedBytes staged{staged_bytes<C>(plan, plan.operands[I], call.layouts[I])...};
    // Each operand's copy is rounded up to a packet.
    const std::int64_t room = limits.level_0 - as_signed(sizeof...(C) * packet_bytes);
    if ((staged[I] + ...) * Tuning::min_staged_slices > room) staged = {};

    const std::int64_t bytes =
        ((call.layouts[I].size() * as_signed(sizeof(typename C::Element))) + ...);
    const std::int64_t count = element_count(plan.extents);
    const ScratchRequest request{(staged[I] + ...), body.scratch_bytes(),
                                 slices_wanted(&exec, bytes, count), Tuning::min_staged_slices};
    Grouping grouping = choose_grouping({room, limits.level_1}, request, count);

    ThreadSlices work(body, plan);
    std::int64_t offset = 0;
    (work.template stage<I, C>(plan, call.layouts[I], staged[I] * grouping.group_size, offset),
     ...);
    work.has_only_shared_scratch_ = grouping.home == ScratchHome::level_0 && offset == 0;
    grouping.staged_bytes = round_up(offset, scratch_boundary);
    // Threads without a slice only help to move data, and hold registers that other teams could
    // use.
    const int threads =
        std::clamp(round_up(static_cast<int>(grouping.group_size), DeviceTuning::warp_size),
                   Tuning::min_threads, Tuning::max_threads);
    launch_groups<Kokkos::LaunchBounds<Tuning::max_threads>>(
        exec, kernel_label(call.name, offset > 0 ? "staged" : "direct"), grouping, {threads, 1},
        work);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const SliceGroup& group) const {
    if (loads_) {
      (move<true, I, C>(team, group), ...);
      wait_for_async_copies();
      team.team_barrier();
    }
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, group.size), [&](std::uint32_t slice) {
      typename Body::Pointers data = locator_(group.first + slice);
      std::byte* const scratch = group.scratch + slice * body_.scratch_bytes();
      if constexpr (Body::has_scratch) {
        // Here the compiler sees that scratch is no operand, so loads need not wait for its stores.
        if (has_only_shared_scratch_) return body_(data, as_shared(scratch));
      }
      (redirect<I, C>(group, slice, data[I]), ...);
      body_(data, scratch);
    });
    if (stores_) {
      team.team_barrier();
      (move<false, I, C>(team, group), ...);
    }
  }

 private:
  ThreadSlices(const Body& body, const Plan& plan) : body_(body), locator_(plan) {}

  template <class Core>
  static std::int64_t staged_bytes(const Plan& plan, const PlanOperand& operand,
                                   const SliceLayout& layout) {
    if (!can_stage<Core> || !is_uncoalesced(plan, operand, layout)) return 0;
    return CopyOf<Core>::pitch_for(layout) * operand.element_size;
  }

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

  template <std::size_t Index, class Core>
  void stage(const Plan& plan, SliceLayout layout, std::int64_t bytes, std::int64_t& offset) {
    if (bytes == 0) return;
    get<Index>(copies_) = CopyOf<Core>(plan, plan.operands[Index], layout, offset);
    body_.template lay_out<Index>(layout);
    offset += round_up(bytes, as_signed(packet_bytes));
    loads_ = loads_ || Core::is_read;
    stores_ = stores_ || Core::is_written;
  }

  template <bool Fetch, std::size_t Index, class Core, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void move([[maybe_unused]] const Team& team,
                                        [[maybe_unused]] const SliceGroup& group) const {
    if constexpr (can_stage<Core> && (Fetch ? Core::is_read : Core::is_written)) {
      get<Index>(copies_).template move<Fetch>(
          team, group, [&](std::uint32_t slice) { return locator_(slice)[Index]; });
    }
  }

  template <std::size_t Index, class Core>
  KOKKOS_FORCEINLINE_FUNCTION void redirect(const SliceGroup& group, std::uint32_t slice,
                                            std::byte*& data) const {
    if (can_stage<Core> && get<Index>(copies_).is_staged())
      data = get<Index>(copies_).staged_slice(group, slice);
  }

  Body body_;
  SliceLocator<sizeof...(C)> locator_;
  Tuple<CopyOf<C>...> copies_{};
  /// The functor's scratch is at level 0, and nothing is staged.
  bool has_only_shared_scratch_ = false;
  bool loads_ = false;
  bool stores_ = false;
};

/// The kernel is plain Kokkos, so it also runs, slowly, on a host space. Tests rely on that.
template <class Space, class Body>
void launch_thread_slices(const Space& exec, const SliceCall& call, const Body& body) {
  for_each_piece(call.plan,
                 [&](const Plan& piece) { ThreadSlices<Body>::launch(exec, call, piece, body); });
}

}  // namespace kufunc::detail
