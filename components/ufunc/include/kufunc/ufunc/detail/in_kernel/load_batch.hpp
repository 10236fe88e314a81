#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/core/slot.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_operands.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

// A team's threads take a call's places in batches. A thread makes all loads of a batch before it
// uses any, since the compiler may not move a load ahead of a store that might change it. The
// places of a batch lie a warp apart, so in a dense array their offsets are constants.
namespace kufunc::detail {

template <int Length>
struct LoadBatches {
  static constexpr std::int64_t warp = DeviceTuning::warp_size;

  std::int64_t places;

  /// The last few may be empty.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t count() const {
    return (places + Length * warp - 1) / (Length * warp) * warp;
  }

  /// Calls `visit(load(place), place)` for each place of a batch.
  template <class Load, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void run(std::int64_t batch, const Load& load,
                                       const Visit& visit) const {
    const std::int64_t lane = batch & (warp - 1);
    const std::int64_t first = (batch - lane) * Length + lane;
    const auto left = static_cast<int>(Kokkos::min(places - first, Length * warp));
    // The lanes of a warp stay together, and take the loop only if they have few places.
    if (places - (first - lane) <= Length / 2 * warp) {
      KUFUNC_DO_NOT_UNROLL
      for (int k = 0; k < left; k += int{warp}) visit(load(first + k), first + k);
      return;
    }
    Kokkos::Array<Slot<decltype(load(first))>, Length> loaded;
    KUFUNC_UNROLL
    for (int k = 0; k < Length; ++k) {
      if (k < Length / 2 || k * warp < left) loaded[k] = load(first + k * warp);
    }
    KUFUNC_UNROLL
    for (int k = 0; k < Length; ++k) {
      if (k < Length / 2 || k * warp < left) visit(loaded[k].value, first + k * warp);
    }
  }
};

/// An address along several axes costs divisions and registers, so those batches are shorter.
template <int Rank, class Loaded>
using LoadBatchesFor =
    LoadBatches<DeviceTuning::Slices::loads_in_flight /
                (Rank == 1 && sizeof(Loaded) <= DeviceTuning::Slices::max_small_place ? 1 : 2)>;

/// In a call with one axis, a vector needs unit stride. Under a test of this, the compiler knows
/// its offsets.
template <class Operand, int CallRank, class Bound>
KOKKOS_FORCEINLINE_FUNCTION bool suits_batches([[maybe_unused]] const Bound& bound) {
  if constexpr (CallRank == 1 && static_rank<Operand> == 1) {
    return bound.strides[0] == 1;
  } else {
    return true;
  }
}

/// Such a team is fastest in a plain loop.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION bool is_host_team_of_one([[maybe_unused]] const Team& team) {
  KOKKOS_IF_ON_HOST((return team.team_size() == 1;))
  KOKKOS_IF_ON_DEVICE((return false;))
}

}  // namespace kufunc::detail
