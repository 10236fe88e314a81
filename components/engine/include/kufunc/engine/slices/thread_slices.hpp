#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>
#include <kufunc/engine/slices/scratch_copy.hpp>
#include <kufunc/engine/slices/slice_body.hpp>

#include <algorithm>
#include <array>

// One device thread for each slice. Operands that the threads would read or write all over memory
// pass through team scratch, and the others stay in place.
namespace kufunc::detail {

/// A larger team's slices would soon outgrow its scratch.
inline constexpr int slice_threads = 128;

/// With fewer slices in a team, too few threads compute to repay the staging.
inline constexpr std::int64_t min_staged_slices = 8;

template <class Body, class Operands = Body::Operands,
          class = std::make_index_sequence<Operands::size>>
class ThreadSlices;

template <class Body, class... C, std::size_t... I>
class ThreadSlices<Body, TypeList<C...>, std::index_sequence<I...>> {
  template <class Core>
  static constexpr bool can_stage = Core::rank > 0 &&
                                    alignof(typename Core::Element) <= packet_bytes;
  template <class Core>
  using TransitOf = ScratchCopy<typename Core::Element, Core::rank>;
  using StagedBytes = std::array<std::int64_t, sizeof...(C)>;

 public:
  /// The plan, which is the call's or a piece of it, fits 32 bits.
  template <class Space>
  static void launch(const Space& exec, const SliceCall& call, const Plan& plan, const Body& body) {
    const ScratchLimits limits = scratch_limits<Space>();
    StagedBytes staged{staged_bytes<C>(plan, plan.operands[I], call.layouts[I])...};
    // Each operand's place is rounded up to a packet.
    const std::int64_t room = limits.level_0 - as_signed(sizeof...(C) * packet_bytes);
    if ((staged[I] + ...) * min_staged_slices > room) staged = {};

    const std::int64_t bytes =
        ((call.layouts[I].size() * as_signed(sizeof(typename C::Element))) + ...);
    const std::int64_t count = element_count(plan.extents);
    const ScratchRequest request{(staged[I] + ...), body.scratch_bytes(),
                                 slices_wanted(bytes, count), min_staged_slices};
    Grouping grouping = choose_grouping({room, limits.level_1}, request, count);

    ThreadSlices work(body, plan);
    std::int64_t place = 0;
    (work.template stage<I, C>(plan, call.layouts[I], staged[I] * grouping.group_size, place), ...);
    work.has_level_0_alone_ = grouping.home == ScratchHome::level_0 && place == 0;
    grouping.staged_bytes = ceil_div(place, scratch_boundary) * scratch_boundary;
    // Threads without a slice only help to move data, and hold registers that other teams could
    // use.
    const int threads = std::clamp(ceil_div(static_cast<int>(grouping.group_size), 32) * 32,
                                   slice_threads / 2, slice_threads);
    launch_groups<Kokkos::LaunchBounds<slice_threads>>(
        exec, kernel_label(call.name, place > 0 ? "staged" : "direct"), grouping, {threads, 1},
        work);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const SliceGroup& group) const {
    if (fetches_) {
      (move<true, I, C>(team, group), ...);
      wait_for_async_copies();
      team.team_barrier();
    }
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, group.size), [&](std::uint32_t slice) {
      typename Body::Pointers data = locator_(group.first + slice);
      std::byte* const scratch = group.scratch + slice * body_.scratch_bytes();
      if constexpr (Body::has_scratch) {
        // Here the compiler sees that scratch is no operand, so loads need not wait for its stores.
        if (has_level_0_alone_) return body_(data, as_shared(scratch));
      }
      (redirect<I, C>(group, slice, data[I]), ...);
      body_(data, scratch);
    });
    if (delivers_) {
      team.team_barrier();
      (move<false, I, C>(team, group), ...);
    }
  }

 private:
  ThreadSlices(const Body& body, const Plan& plan) : body_(body), locator_(plan) {}

  template <class Core>
  static std::int64_t staged_bytes(const Plan& plan, const PlanOperand& operand,
                                   const SliceLayout& layout) {
    if (!can_stage<Core> || !scatters(plan, operand, layout)) return 0;
    return TransitOf<Core>::pitch_for(layout) * operand.element_size;
  }

  /// Tiny slices come several to a thread, since a team has to move some kilobytes to be worth its
  /// start. A short call makes smaller groups, to reach every multiprocessor.
  static std::int64_t slices_wanted(std::int64_t bytes, std::int64_t count) {
    constexpr std::int64_t bytes_for_a_thread = 96;
    constexpr std::int64_t teams_to_fill_a_device = 512;
    const std::int64_t rounds = std::clamp<std::int64_t>(bytes_for_a_thread / bytes, 1, 8);
    return std::min(rounds * slice_threads, 32 * ceil_div(count, 32 * teams_to_fill_a_device));
  }

  template <std::size_t Index, class Core>
  void stage(const Plan& plan, SliceLayout layout, std::int64_t bytes, std::int64_t& place) {
    if (bytes == 0) return;
    get<Index>(transits_) = TransitOf<Core>(plan, plan.operands[Index], layout, place);
    body_.template lay_out<Index>(layout);
    place += ceil_div(bytes, as_signed(packet_bytes)) * as_signed(packet_bytes);
    fetches_ = fetches_ || Core::is_read;
    delivers_ = delivers_ || Core::is_written;
  }

  template <bool Fetch, std::size_t Index, class Core, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void move([[maybe_unused]] const Team& team,
                                        [[maybe_unused]] const SliceGroup& group) const {
    if constexpr (can_stage<Core> && (Fetch ? Core::is_read : Core::is_written)) {
      get<Index>(transits_).template move<Fetch>(
          team, group, [&](std::uint32_t slice) { return locator_(slice)[Index]; });
    }
  }

  template <std::size_t Index, class Core>
  KOKKOS_FORCEINLINE_FUNCTION void redirect(const SliceGroup& group, std::uint32_t slice,
                                            std::byte*& data) const {
    if (can_stage<Core> && get<Index>(transits_).is_staged())
      data = get<Index>(transits_).staged_slice(group, slice);
  }

  Body body_;
  SliceLocator<sizeof...(C)> locator_;
  Tuple<TransitOf<C>...> transits_{};
  bool has_level_0_alone_ = false;  ///< the functor's scratch is there, and nothing is staged
  bool fetches_ = false;
  bool delivers_ = false;
};

/// The kernel is plain Kokkos, so it also runs, slowly, on a host space. Tests rely on that.
template <class Space, class Body>
void launch_thread_slices(const Space& exec, const SliceCall& call, const Body& body) {
  for_each_piece(call.plan,
                 [&](const Plan& piece) { ThreadSlices<Body>::launch(exec, call, piece, body); });
}

}  // namespace kufunc::detail
