#pragma once

#include <kufunc/engine/slices/scratch_copy.hpp>
#include <kufunc/engine/slices/slice_body.hpp>

#include <array>

namespace kufunc::detail {

/// The copies of a group's slices in team scratch, for some of a body's operands.
template <class Body, class Operands = Body::Operands,
          class = std::make_index_sequence<Operands::size>>
class StagedOperands;

template <class Body, class... C, std::size_t... I>
class StagedOperands<Body, TypeList<C...>, std::index_sequence<I...>> {
  template <class Core>
  static constexpr bool can_stage = Core::rank > 0 &&
                                    alignof(typename Core::Element) <= packet_bytes;
  template <class Core>
  using CopyOf = ScratchCopy<typename Core::Element, Core::rank>;
  using Locator = SliceLocator<sizeof...(C)>;

 public:
  /// For each operand, the bytes from one slice's copy to the next, or 0 if it has none.
  using Pitches = std::array<std::int64_t, sizeof...(C)>;

  /// Each operand's copies are rounded up to a packet, which takes up to this much.
  static constexpr std::int64_t padding = sizeof...(C) * packet_bytes;

  /// `pitch_of(operand)` counts elements, and is asked only of those that can be staged.
  template <class PitchOf>
  static Pitches pitches(const PitchOf& pitch_of) {
    return {(can_stage<C> ? pitch_of(I) * as_signed(sizeof(typename C::Element)) : 0)...};
  }

  static std::int64_t total(const Pitches& pitches) { return (pitches[I] + ...); }

  /// Tells the body how the copies are laid out.
  StagedOperands(Body& body, const SliceCall& call, const Plan& plan, const Pitches& pitches,
                 std::uint32_t group_size) {
    (stage<I, C>(body, plan, call.layouts[I], pitches[I], group_size), ...);
  }

  /// For a whole group.
  std::int64_t bytes() const { return round_up(bytes_, scratch_boundary); }

  /// Ends with a barrier, if there is anything to fetch.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const Team& team, const SliceGroup& group,
                                         const Locator& locator) const {
    if (!loads_) return;
    (move<true, I, C>(team, group, locator), ...);
    wait_for_async_copies();
    team.team_barrier();
  }

  /// Points the staged ones among a slice's operands at their copies.
  KOKKOS_FORCEINLINE_FUNCTION void redirect(const SliceGroup& group, std::uint32_t slice,
                                            Body::Pointers& data) const {
    ((data[I] = can_stage<C> && get<I>(copies_).is_staged()
                    ? get<I>(copies_).staged_slice(group, slice)
                    : data[I]),
     ...);
  }

  /// Begins with a barrier, if there is anything to store.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Team& team, const SliceGroup& group,
                                         const Locator& locator) const {
    if (!stores_) return;
    team.team_barrier();
    (move<false, I, C>(team, group, locator), ...);
  }

 private:
  template <std::size_t Index, class Core>
  void stage(Body& body, const Plan& plan, SliceLayout layout, std::int64_t pitch,
             std::uint32_t group_size) {
    if (pitch == 0) return;
    get<Index>(copies_) =
        CopyOf<Core>(plan, plan.operands[Index], layout, bytes_,
                     pitch / as_signed(sizeof(typename Core::Element)), group_size);
    body.template lay_out<Index>(layout);
    bytes_ += round_up(pitch * group_size, as_signed(packet_bytes));
    loads_ = loads_ || Core::is_read;
    stores_ = stores_ || Core::is_written;
  }

  template <bool Fetch, std::size_t Index, class Core, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void move([[maybe_unused]] const Team& team,
                                        [[maybe_unused]] const SliceGroup& group,
                                        [[maybe_unused]] const Locator& locator) const {
    if constexpr (can_stage<Core> && (Fetch ? Core::is_read : Core::is_written)) {
      get<Index>(copies_).template move<Fetch>(
          team, group, [&](std::uint32_t slice) { return locator(slice)[Index]; });
    }
  }

  Tuple<CopyOf<C>...> copies_{};
  std::int64_t bytes_ = 0;
  bool loads_ = false;
  bool stores_ = false;
};

}  // namespace kufunc::detail
