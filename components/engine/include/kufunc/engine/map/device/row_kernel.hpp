#pragma once

#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/body.hpp>
#include <kufunc/engine/map/device/access.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>
#include <kufunc/engine/map/device/team.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>

namespace kufunc::detail {

/// What a packet kernel knows of a plan with N operands. It is the same for all bodies.
template <std::size_t N>
struct PacketRows {
  Offsets<N> strides;  ///< along a row
  std::int32_t length;
  Divider packets_in_row;
  std::uint32_t packet_count;
  bool prefetches_output;
  PlanIndexer<N, 1> starts;

  [[gnu::noinline]] PacketRows(const Plan& plan, int width)
      : strides(strides_along<N>(plan, 0)),
        length(static_cast<std::int32_t>(plan.extents[0])),
        packets_in_row(packets_per_row(plan, width)),
        packet_count(static_cast<std::uint32_t>(element_count(plan.extents) / length) *
                     packets_in_row.divisor()),
        prefetches_output(writes_between_gaps(plan)),
        starts(plan) {}
};

/// The `packets` strategy. Rows are cut into packets on the first output's boundaries. A thread
/// loads a few packets of every input before it computes any, because memory runs at full speed
/// only with many loads in flight.
template <Body B, int Width, class Inputs = B::Inputs, class Outputs = B::Outputs>
class RowKernelBase;

template <Body B, int Width, std::size_t... I, class... In, std::size_t... O, class... Out>
class RowKernelBase<B, Width, IndexedTuple<std::index_sequence<I...>, In...>,
                    IndexedTuple<std::index_sequence<O...>, Out...>> {
  static constexpr std::size_t input_count = sizeof...(In);
  static constexpr std::size_t operand_count = input_count + sizeof...(Out);

  static constexpr std::size_t bytes_per_packet =
      Width * (element_sizes<typename B::Inputs>.sum + element_sizes<typename B::Outputs>.sum);
  static constexpr std::uint32_t packets_per_thread = static_cast<std::uint32_t>(std::bit_floor(
      std::clamp<std::size_t>(DeviceTuning::Map::bytes_per_thread / bytes_per_packet, 1,
                              std::min(DeviceTuning::Map::max_packets_per_thread,
                                       DeviceTuning::Map::max_elements_per_thread / Width))));

  /// The threads of a warp take neighbouring packets.
  static constexpr std::uint32_t warp = DeviceTuning::warp_size;

 public:
  RowKernelBase(const B& body, const Plan& plan)
      : sources_{{Source<In, TakesScalars<B>>(plan.operands[I])}...},
        targets_{{Target<Out>(plan.operands[input_count + O])}...},
        rows_(plan, Width),
        body_(body) {}

  std::uint32_t thread_count() const {
    return ceil_div(rows_.packet_count, warp * packets_per_thread) * warp;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint32_t thread) const {
    const std::uint32_t first = thread / warp * (warp * packets_per_thread) + thread % warp;
    Kokkos::Array<PacketPosition, packets_per_thread> positions;
    Kokkos::Array<Loaded, packets_per_thread> loaded;
    // Most calls are one long row. Far from its ends, a packet is found in a few instructions,
    // which a costly body needs for itself.
    const bool is_inside =
        first >= warp && first + packets_per_thread * warp < rows_.packets_in_row.divisor();
    if (is_inside) {
      KUFUNC_UNROLL
      for (std::uint32_t k = 0; k < packets_per_thread; ++k)
        positions[k] = locate_in_first_row(first + k * warp);
    } else {
      KUFUNC_UNROLL
      for (std::uint32_t k = 0; k < packets_per_thread; ++k)
        positions[k] = locate(first + k * warp);
    }
    KUFUNC_UNROLL
    for (std::uint32_t k = 0; k < packets_per_thread; ++k) {
      loaded[k] = {{get<I>(sources_).template load<Width>(access<I>(positions[k]))}...};
    }
    KUFUNC_UNROLL
    for (std::uint32_t k = 0; rows_.prefetches_output && k < packets_per_thread; ++k) {
      if (!positions[k].is_inner && positions[k].mask != 0) {
        const int element = has_element(positions[k].mask, 0) ? 0 : Width - 1;
        (get<O>(targets_).prefetch_output({access<input_count + O>(positions[k]).of(element)}),
         ...);
      }
    }
    KUFUNC_UNROLL
    for (std::uint32_t k = 0; k < packets_per_thread; ++k)
      compute_and_store(positions[k], loaded[k]);
  }

 private:
  using Loaded = Tuple<LoadedPacket<In, Width>...>;

  struct PacketPosition {
    Offsets<operand_count> offsets;
    PacketMask mask;
    bool is_inner;
  };

  KOKKOS_FORCEINLINE_FUNCTION PacketPosition locate(std::uint32_t packet) const {
    std::uint32_t row = packet;
    std::uint32_t column = rows_.packets_in_row.split(row) * Width;
    PacketPosition position{rows_.starts.offsets(row),
                            packet < rows_.packet_count ? full_mask<Width> : 0, false};
    column -= get<0>(targets_).template misalignment<Width>(access<input_count>(position).offset);
    const auto before = static_cast<std::int32_t>(column);
    const std::int32_t after = rows_.length - Width - before;
    position.mask &= (full_mask<Width> << Kokkos::max(-before, 0)) &
                     (full_mask<Width> >> Kokkos::max(-after, 0));
    position.is_inner = packet < rows_.packet_count && Kokkos::min(before, after) >= 3;
    KUFUNC_UNROLL
    for (std::size_t i = 0; i < operand_count; ++i)
      position.offsets[i] += column * rows_.strides[i];
    return position;
  }

  /// The same for an inner packet of the first row.
  KOKKOS_FORCEINLINE_FUNCTION PacketPosition locate_in_first_row(std::uint32_t packet) const {
    const std::uint32_t column = packet * Width - get<0>(targets_).template misalignment<Width>(0);
    PacketPosition position{{}, full_mask<Width>, true};
    KUFUNC_UNROLL
    for (std::size_t i = 0; i < operand_count; ++i) position.offsets[i] = column * rows_.strides[i];
    return position;
  }

  template <std::size_t Index>
  KOKKOS_FORCEINLINE_FUNCTION PacketAccess access(const PacketPosition& position) const {
    return {position.offsets[Index], rows_.strides[Index], position.mask, position.is_inner};
  }

  KOKKOS_FORCEINLINE_FUNCTION void compute_and_store(PacketPosition position,
                                                     [[maybe_unused]] const Loaded& loaded) const {
    [[maybe_unused]] const Tuple<Packet<In, Width>...> packets{{get<I>(loaded).realigned()}...};
    Tuple<Packet<Out, Width>...> results{};
    KUFUNC_UNROLL
    for (int element = 0; element < Width; ++element) {
      if (!has_element(position.mask, element)) continue;
      const typename B::Inputs inputs{{get<I>(packets).get(element)}...};
      if (is_selected(body_, inputs)) {
        const typename B::Outputs outputs = body_(inputs);
        (get<O>(results).set(element, get<O>(outputs)), ...);
      } else {
        position.mask ^= PacketMask{1} << element;
      }
    }
    (get<O>(targets_).store(access<input_count + O>(position), get<O>(results)), ...);
  }

  Tuple<Source<In, TakesScalars<B>>...> sources_;
  Tuple<Target<Out>...> targets_;
  PacketRows<operand_count> rows_;
  B body_;
};

/// This only shortens the name. CUDA's launch time grows with a kernel's mangled name, by about
/// 0.4 microseconds for 250 characters, so the types in it spell out no more than they must.
template <Body B, int Width>
struct RowKernel : RowKernelBase<B, Width> {
  using RowKernelBase<B, Width>::RowKernelBase;

  template <class Space>
  void launch(const Space& exec, const std::string& label) const {
    launch_kernel(label, *this, [&] { return thread_policy(exec, this->thread_count()); });
  }
};

/// The elements in a body's packets: 16 bytes of its widest type, so that a warp's accesses to
/// every array are dense. Types of odd sizes have no packets, and nor has a body with very many
/// inputs.
template <Body B>
inline constexpr int packet_width = [] {
  constexpr ElementSizes in = element_sizes<typename B::Inputs>;
  constexpr ElementSizes out = element_sizes<typename B::Outputs>;
  const std::size_t widest = std::max(in.widest, out.widest);
  const bool packs = in.powers_of_two && out.powers_of_two && widest < packet_bytes &&
                     in.sum * packet_bytes <= DeviceTuning::Map::max_loaded_bytes * widest;
  return packs ? static_cast<int>(packet_bytes / widest) : 1;
}();

}  // namespace kufunc::detail
