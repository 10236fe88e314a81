#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/device/warp.hpp>

#include <Kokkos_Core.hpp>

// The lanes that work on one row together, without a barrier or scratch.
namespace kufunc::detail {

struct OneLane {
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int count() { return 1; }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int rank() { return 0; }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T shuffle(const T& value, int /*lane*/) {
    return value;
  }
};

/// The first `size` lanes of the caller's warp.
struct WarpLanes {
  int size;

  KOKKOS_FORCEINLINE_FUNCTION int count() const { return size; }
  KOKKOS_FORCEINLINE_FUNCTION static int rank() { return warp::laneid(); }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T shuffle(const T& value, int lane) const {
    return warp::shfl(warp::full_mask >> (warp::size - size), value, lane);
  }
};

/// A team's full warps or, if it has none, its one partial warp.
struct TeamWarps {
  int count;
  int lanes;
  int own;  ///< the caller's warp, which is `count` in a partial warp that is left over

  KOKKOS_FORCEINLINE_FUNCTION static constexpr TeamWarps of(int threads, int thread, int width) {
    return {Kokkos::max(threads / width, 1), Kokkos::min(threads, width), thread / width};
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static TeamWarps of(const Team& team) {
    return of(intrinsics::threads_in_team(team), intrinsics::thread_in_team(team), warp::size);
  }
};

}  // namespace kufunc::detail
