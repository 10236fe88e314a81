#pragma once

#include <kufunc/backend/portable/portable_intrinsics.hpp>

#if defined(KOKKOS_ENABLE_SYCL) && defined(__SYCL_DEVICE_ONLY__)

#include <concepts>
#include <cstddef>
#include <cstdint>

// SYCL's forms of what portable_intrinsics.hpp describes. A warp is a sub-group.
namespace kufunc::detail::intrinsics {

inline sycl::sub_group own_sub_group() {
  return sycl::ext::oneapi::this_work_item::get_sub_group();
}

/// A kernel with fewer dimensions has an extent of 1 along the others.
inline int threads_in_work_group() {
  return static_cast<int>(
      sycl::ext::oneapi::this_work_item::get_nd_item<3>().get_local_range().size());
}

// Lanes. Kokkos leaves the size of a kernel's sub-groups to the device's compiler, so these two
// stand in for constants. Their namespace keeps argument-dependent lookup from the other functions.
namespace at_run_time {

struct LaneCount {
  operator int() const {
    const sycl::sub_group group = own_sub_group();
    const auto widest = static_cast<int>(group.get_max_local_range()[0]);
    // A processor's run-time may end each sub-group with the vector lanes of one Kokkos thread.
    const bool are_packed =
        static_cast<int>(group.get_group_linear_range() - 1) * widest < threads_in_work_group();
    return are_packed ? widest : static_cast<int>(group.get_local_linear_range());
  }
};

struct AllLanes {
  operator LaneMask() const { return ~LaneMask{0} >> (64 - LaneCount{}); }
};

}  // namespace at_run_time

inline constexpr at_run_time::LaneCount lane_count;
inline constexpr at_run_time::AllLanes all_lanes;

inline int lane_id() { return static_cast<int>(own_sub_group().get_local_linear_id()); }

inline LaneMask ballot(LaneMask mask, bool vote) {
  LaneMask votes = 0;
  sycl::ext::oneapi::group_ballot(own_sub_group(), vote).extract_bits(votes);
  return votes & mask;
}
inline LaneMask active_lanes() { return ballot(all_lanes, true); }

/// SYCL has no barrier for a part of a sub-group, whose lanes move in step on Intel's devices.
inline void sync_lanes(LaneMask /*mask*/) {
  sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::work_group);
}

inline unsigned shuffle(LaneMask /*mask*/, unsigned x, int lane) {
  const bool exists = static_cast<unsigned>(lane) < own_sub_group().get_local_linear_range();
  return sycl::select_from_group(own_sub_group(), x,
                                 static_cast<unsigned>(exists ? lane : lane_id()));
}
inline unsigned shuffle_up(LaneMask mask, unsigned x, int by) {
  return shuffle(mask, x, lane_id() - by);
}
inline unsigned shuffle_down(LaneMask mask, unsigned x, int by) {
  return shuffle(mask, x, lane_id() + by);
}
inline unsigned shuffle_xor(LaneMask mask, unsigned x, int by) {
  return shuffle(mask, x, lane_id() ^ by);
}

template <class Bits>
LaneMask match_any(LaneMask mask, Bits bits) {
  return match_by_rounds(ballot(mask, true), [&](int lane) {
    const bool agrees =
        bits == sycl::select_from_group(own_sub_group(), bits, static_cast<unsigned>(lane));
    return Agreement{agrees, ballot(mask, agrees)};
  });
}

/// A team is a work-group, with its vector lanes along the last dimension.
template <class Team>
int threads_in_team(const Team& /*team*/) {
  return threads_in_work_group();
}
template <class Team>
int thread_in_team(const Team& /*team*/) {
  return static_cast<int>(
      sycl::ext::oneapi::this_work_item::get_nd_item<3>().get_local_linear_id());
}

// Barriers and fences.

template <class Team>
int counting_barrier(const Team& team, int votes) {
  team.team_barrier();
  return sycl::reduce_over_group(sycl::ext::oneapi::this_work_item::get_work_group<2>(), votes,
                                 sycl::plus<int>());
}

/// SYCL prints only a format that it sees as a literal, and no other text.
template <class... Values>
void print(const char* /*format*/, Values... /*values*/) {}

// Atomics.

inline constexpr std::size_t min_swap_bytes = 4;

/// A volatile access is not sure to pass the cache of an Intel GPU's core.
template <std::integral T>
decltype(auto) coherent(T* cell) {
  if constexpr (sizeof(T) >= min_swap_bytes) {
    return sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>(*cell);
  } else {
    return portable::coherent(cell);
  }
}

}  // namespace kufunc::detail::intrinsics

#endif
