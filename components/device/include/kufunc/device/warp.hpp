#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/constant.hpp>
#include <kufunc/views/detail/view_concepts.hpp>

// A warp has 32 lanes on NVIDIA's GPUs, 64 on AMD's for data centres, and one on a host. With SYCL
// it is a sub-group. Every lane that a mask names has to make the same call, and may read only from
// those lanes. Without a mask, all lanes take part.
namespace kufunc::warp {

/// Bit k stands for lane k.
using Mask = std::uint64_t;

/// The lanes of the warp that runs this code. Outside a kernel that is 1: use `size_on` there.
/// With SYCL these convert to an `int` and a Mask, but are no constants.
KUFUNC_CONSTANT auto size = detail::intrinsics::lane_count;
KUFUNC_CONSTANT auto full_mask = detail::intrinsics::all_lanes;

/// No warp of this build is wider. Unlike `size`, it is the same in host code, and so may size a
/// shared array.
KUFUNC_CONSTANT int max_size = detail::Backend<Kokkos::DefaultExecutionSpace>::max_warp_size;

template <class Space>
int size_on(const Space& exec) {
  return detail::Backend<Space>::warp_size(exec);
}

KOKKOS_FORCEINLINE_FUNCTION int laneid() { return detail::intrinsics::lane_id(); }

/// The lanes that happen to be executing together.
KOKKOS_FORCEINLINE_FUNCTION Mask activemask() { return detail::intrinsics::active_lanes(); }

/// The lanes below this one, active or not.
KOKKOS_FORCEINLINE_FUNCTION Mask lanemask_lt() { return (Mask{1} << laneid()) - 1; }

/// Waits for the lanes of the mask, which then see each other's writes.
KOKKOS_FORCEINLINE_FUNCTION void sync(Mask mask = full_mask) {
  detail::intrinsics::sync_lanes(mask);
}

enum class Shuffle : std::uint8_t { index, up, down, butterfly };

template <class T>
struct Shuffled {
  T value;  ///< the caller's own if the lane is not in the warp
  bool is_in_warp;
};

/// The value of lane `n % size`, or of the lane `n` below, `n` above, or at `laneid() ^ n`.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Shuffled<T> shuffle(Mask mask, Shuffle mode, const T& value, int n) {
  static_assert(std::is_trivially_copyable_v<T>,
                "kufunc: a shuffle moves trivially copyable values.");
  namespace intrinsics = detail::intrinsics;
  // The hardware would take a distance modulo the size.
  const bool is_in_range = n >= 0 && n < size;
  const int by = is_in_range ? n : 0;
  const auto move = [&](unsigned word) {
    if (mode == Shuffle::index) return intrinsics::shuffle(mask, word, n & (size - 1));
    if (mode == Shuffle::up) return intrinsics::shuffle_up(mask, word, by);
    return mode == Shuffle::down ? intrinsics::shuffle_down(mask, word, by)
                                 : intrinsics::shuffle_xor(mask, word, by);
  };
  T moved = value;
  unsigned words[(sizeof(T) + 3) / 4]{};
  memcpy(words, &moved, sizeof(T));
  for (unsigned& word : words) word = move(word);
  memcpy(static_cast<void*>(&moved), words, sizeof(T));
  const bool leaves =
      (mode == Shuffle::up && laneid() < by) || (mode == Shuffle::down && laneid() + by >= size);
  return {moved, mode == Shuffle::index || (is_in_range && !leaves)};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T shfl(Mask mask, const T& value, int lane) {
  return warp::shuffle(mask, Shuffle::index, value, lane).value;
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T shfl_up(Mask mask, const T& value, int distance) {
  return warp::shuffle(mask, Shuffle::up, value, distance).value;
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T shfl_down(Mask mask, const T& value, int distance) {
  return warp::shuffle(mask, Shuffle::down, value, distance).value;
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T shfl_xor(Mask mask, const T& value, int lane_bits) {
  return warp::shuffle(mask, Shuffle::butterfly, value, lane_bits).value;
}

/// The lanes whose vote is true.
KOKKOS_FORCEINLINE_FUNCTION Mask ballot(Mask mask, bool vote) {
  return detail::intrinsics::ballot(mask, vote);
}
KOKKOS_FORCEINLINE_FUNCTION bool any(Mask mask, bool vote) { return ballot(mask, vote) != 0; }
KOKKOS_FORCEINLINE_FUNCTION bool all(Mask mask, bool vote) { return !any(mask, !vote); }

/// Whether all vote alike.
KOKKOS_FORCEINLINE_FUNCTION bool eq(Mask mask, bool vote) {
  const Mask ayes = ballot(mask, vote);
  const Mask noes = ballot(mask, !vote);
  return ayes == 0 || noes == 0;
}

/// The lanes that hold the same bits as this one: the two zeros differ, and a NaN matches itself.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Mask match_any(Mask mask, const T& value) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8,
                "kufunc: a match compares values of 32 or 64 bits.");
  using Bits = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  if constexpr (sizeof(T) == sizeof(Bits)) {
    return detail::intrinsics::match_any(mask, Kokkos::bit_cast<Bits>(value));
  } else {
    return 0;
  }
}

struct Match {
  Mask mask;  ///< the lanes that took part if they agree, and else 0
  bool all_agree;
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Match match_all(Mask mask, const T& value) {
  const Mask peers = warp::match_any(mask, value);
  const bool all_agree = peers == ballot(mask, true);
  return {all_agree ? peers : 0, all_agree};
}

// These forms take all lanes.

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T shfl(const T& value, int lane) {
  return warp::shfl(full_mask, value, lane);
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T shfl_up(const T& value, int distance) {
  return warp::shfl_up(full_mask, value, distance);
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T shfl_down(const T& value, int distance) {
  return warp::shfl_down(full_mask, value, distance);
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T shfl_xor(const T& value, int lane_bits) {
  return warp::shfl_xor(full_mask, value, lane_bits);
}
KOKKOS_FORCEINLINE_FUNCTION Mask ballot(bool vote) { return ballot(full_mask, vote); }
KOKKOS_FORCEINLINE_FUNCTION bool any(bool vote) { return any(full_mask, vote); }
KOKKOS_FORCEINLINE_FUNCTION bool all(bool vote) { return all(full_mask, vote); }
KOKKOS_FORCEINLINE_FUNCTION bool eq(bool vote) { return eq(full_mask, vote); }
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Mask match_any(const T& value) {
  return warp::match_any(full_mask, value);
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Match match_all(const T& value) {
  return warp::match_all(full_mask, value);
}

}  // namespace kufunc::warp
