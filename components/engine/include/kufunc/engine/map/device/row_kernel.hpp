#pragma once

#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/engine/map/body.hpp>
#include <kufunc/engine/map/device/access.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>

namespace kufunc::detail {

/// The `packets` strategy. Rows are cut into packets on the first output's boundaries. A thread
/// loads a few packets of every input before it computes any, because memory runs at full speed
/// only with many loads in flight.
template <Body B, int Width, class Inputs = B::Inputs, class Outputs = B::Outputs>
class RowWalker;

template <Body B, int Width, std::size_t... I, class... In, std::size_t... O, class... Out>
class RowWalker<B, Width, IndexedTuple<std::index_sequence<I...>, In...>,
                IndexedTuple<std::index_sequence<O...>, Out...>> {
  static constexpr std::size_t input_count = sizeof...(In);
  static constexpr std::size_t operand_count = input_count + sizeof...(Out);

  // A thread moves about 96 bytes, in at most 4 packets and 16 calls of the body. Less leaves an
  // H100 short of loads in flight; more costs occupancy and compile time.
  static constexpr std::size_t bytes_per_packet =
      Width * (element_sizes<typename B::Inputs>.sum + element_sizes<typename B::Outputs>.sum);
  static constexpr std::uint32_t packets_per_thread = static_cast<std::uint32_t>(
      std::bit_floor(std::clamp<std::size_t>(96 / bytes_per_packet, 1, std::min(4, 16 / Width))));

  /// So many neighbouring threads take neighbouring packets.
  static constexpr std::uint32_t group = 32;

 public:
  RowWalker(const B& body, const Plan& plan)
      : RowWalker(body, plan, packets_per_row(plan, Width)) {}

  std::uint32_t thread_count() const {
    return ceil_div(packet_count_, group * packets_per_thread) * group;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint32_t thread) const {
    const std::uint32_t first = thread / group * (group * packets_per_thread) + thread % group;
    Kokkos::Array<Position, packets_per_thread> positions;
    Kokkos::Array<Loaded, packets_per_thread> loaded;
    KUFUNC_UNROLL
    for (std::uint32_t k = 0; k < packets_per_thread; ++k) positions[k] = locate(first + k * group);
    KUFUNC_UNROLL
    for (std::uint32_t k = 0; k < packets_per_thread; ++k) {
      loaded[k] = {{get<I>(sources_).template load<Width>(place<I>(positions[k]))}...};
    }
    KUFUNC_UNROLL
    for (std::uint32_t k = 0; k < packets_per_thread; ++k) {
      if (warms_ && !positions[k].is_inner && positions[k].lanes != 0) {
        const int lane = has_lane(positions[k].lanes, 0) ? 0 : Width - 1;
        (get<O>(targets_).warm({place<input_count + O>(positions[k]).of(lane)}), ...);
      }
    }
    KUFUNC_UNROLL
    for (std::uint32_t k = 0; k < packets_per_thread; ++k)
      compute_and_store(positions[k], loaded[k]);
  }

 private:
  using Loaded = Tuple<LoadedPacket<In, Width>...>;

  struct Position {
    Offsets<operand_count> offsets;
    Lanes lanes;
    bool is_inner;
  };

  RowWalker(const B& body, const Plan& plan, std::int64_t row_packets)
      : sources_{{Source<In, TakesScalars<B>>(plan.operands[I])}...},
        targets_{{Target<Out>(plan.operands[input_count + O])}...},
        row_strides_(strides_along<operand_count>(plan, 0)),
        row_length_(static_cast<std::int32_t>(plan.extents[0])),
        packet_count_(
            static_cast<std::uint32_t>(element_count(plan.extents) / row_length_ * row_packets)),
        row_packets_(row_packets),
        warms_(writes_between_gaps(plan)),
        rows_(plan),
        body_(body) {}

  KOKKOS_FORCEINLINE_FUNCTION Position locate(std::uint32_t packet) const {
    std::uint32_t row = packet;
    std::uint32_t column = row_packets_.split(row) * Width;
    Position position{rows_.offsets(row), packet < packet_count_ ? all_lanes<Width> : 0, false};
    column -= get<0>(targets_).template misalignment<Width>(place<input_count>(position).offset);
    const auto before = static_cast<std::int32_t>(column);
    const std::int32_t after = row_length_ - Width - before;
    position.lanes &= (all_lanes<Width> << Kokkos::max(-before, 0)) &
                      (all_lanes<Width> >> Kokkos::max(-after, 0));
    position.is_inner = packet < packet_count_ && Kokkos::min(before, after) >= 3;
    KUFUNC_UNROLL
    for (std::size_t i = 0; i < operand_count; ++i) position.offsets[i] += column * row_strides_[i];
    return position;
  }

  template <std::size_t Index>
  KOKKOS_FORCEINLINE_FUNCTION Place place(const Position& position) const {
    return {position.offsets[Index], row_strides_[Index], position.lanes, position.is_inner};
  }

  KOKKOS_FORCEINLINE_FUNCTION void compute_and_store(Position position,
                                                     [[maybe_unused]] const Loaded& loaded) const {
    [[maybe_unused]] const Tuple<Packet<In, Width>...> packets{{get<I>(loaded).in_place()}...};
    Tuple<Packet<Out, Width>...> results{};
    KUFUNC_UNROLL
    for (int lane = 0; lane < Width; ++lane) {
      if (!has_lane(position.lanes, lane)) continue;
      const typename B::Inputs inputs{{get<I>(packets).get(lane)}...};
      if (is_selected(body_, inputs)) {
        const typename B::Outputs outputs = body_(inputs);
        (get<O>(results).set(lane, get<O>(outputs)), ...);
      } else {
        position.lanes ^= Lanes{1} << lane;
      }
    }
    (get<O>(targets_).store(place<input_count + O>(position), get<O>(results)), ...);
  }

  Tuple<Source<In, TakesScalars<B>>...> sources_;
  Tuple<Target<Out>...> targets_;
  Offsets<operand_count> row_strides_;
  std::int32_t row_length_;
  std::uint32_t packet_count_;
  Divider row_packets_;
  bool warms_;
  PlanIndexer<operand_count, 1> rows_;
  B body_;
};

/// The same under a shorter name. CUDA's launch time grows with a kernel's mangled name, by about
/// 0.4 microseconds for 250 characters, so the types in it spell out no more than they must.
template <Body B, int Width>
struct RowKernel : RowWalker<B, Width> {
  using RowWalker<B, Width>::RowWalker;

  template <class Space>
  void launch(const Space& exec, const std::string& label) const {
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::uint32_t>,
                                       Kokkos::LaunchBounds<team_threads>>;
    launch_kernel(label, Policy(exec, 0, this->thread_count()), *this);
  }
};

/// The elements in a body's packets: 16 bytes of its widest type, so that a warp's accesses to
/// every array are dense. Types of odd sizes have no packets.
template <Body B>
inline constexpr int packet_width = [] {
  constexpr ElementSizes in = element_sizes<typename B::Inputs>;
  constexpr ElementSizes out = element_sizes<typename B::Outputs>;
  const std::size_t widest = std::max(in.widest, out.widest);
  const bool packs = in.powers_of_two && out.powers_of_two && widest < packet_bytes;
  return packs ? static_cast<int>(packet_bytes / widest) : 1;
}();

}  // namespace kufunc::detail
