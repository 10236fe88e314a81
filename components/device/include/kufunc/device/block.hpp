#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/device/detail/geometry.hpp>
#include <kufunc/device/launch_shape.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <type_traits>

// What a launched kernel sees. On a GPU each of a block's threads is a thread of a Kokkos team; on
// a host a small team stands in for them all. So the code for one thread goes inside
// `for_each_thread`, and barriers go between those.
namespace kufunc {
namespace device {

struct Thread {
  Dim3 index;    ///< in the block
  int rank;      ///< the same as one number, with x fastest
  Size3 global;  ///< in the grid
};

/// As a parameter of a launched kernel, a variable for each thread that keeps its value from one
/// `for_each_thread` to the next. It is not initialised. Like a View, a copy names the same
/// variables. On a GPU each is a register.
template <class T>
class PerThread {
 public:
  KOKKOS_FORCEINLINE_FUNCTION T& operator[]([[maybe_unused]] const Thread& thread) const {
    KOKKOS_IF_ON_DEVICE((return *first_;))
    KOKKOS_IF_ON_HOST((return first_[thread.rank];))
  }

 private:
  friend detail::KernelParameter<PerThread>;
  KOKKOS_FORCEINLINE_FUNCTION explicit PerThread(T* first) : first_(first) {}

  T* first_;
};

}  // namespace device

namespace detail {

template <class Team>
class BlockOf {
 public:
  KOKKOS_FORCEINLINE_FUNCTION BlockOf(const Team& team, const LaunchGeometry& geometry)
      : team_(team), geometry_(geometry) {}

  KOKKOS_FORCEINLINE_FUNCTION device::Dim3 index() const {
    return geometry_.grid.locate(team_.league_rank());
  }
  KOKKOS_FORCEINLINE_FUNCTION device::Dim3 size() const { return geometry_.block.size(); }

  /// The grid's size in blocks.
  KOKKOS_FORCEINLINE_FUNCTION device::Dim3 grid_size() const { return geometry_.grid.size(); }
  KOKKOS_FORCEINLINE_FUNCTION device::Size3 grid_threads() const {
    return in_threads(grid_size(), {0, 0, 0});
  }

  /// Calls `body(thread)` for each thread of the block. No barrier follows, and `body` may have
  /// none.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_thread(const Body& body) const {
    const auto run = [&](int rank) {
      const device::Dim3 in_block = geometry_.block.locate(rank);
      body(device::Thread{in_block, rank, in_threads(index(), in_block)});
    };
    KOKKOS_IF_ON_DEVICE((run(team_.team_rank());))
    KOKKOS_IF_ON_HOST((emulate_threads(run);))
  }

  /// Waits for all threads of the block, which then see each other's writes.
  KOKKOS_FORCEINLINE_FUNCTION void sync() const {
    KOKKOS_IF_ON_DEVICE((intrinsics::block_barrier(team_);))
    KOKKOS_IF_ON_HOST((check_outside_threads(); team_.team_barrier();))
  }

  /// As `sync`, and gives the number of the block's threads for which the predicate holds. That is
  /// a function of a Thread, which runs before the barrier, or a PerThread variable.
  template <class Vote>
  KOKKOS_FORCEINLINE_FUNCTION int syncthreads_count(const Vote& predicate) const {
    int votes = 0;
    for_each_thread(
        [&](const device::Thread& thread) { votes += holds(predicate, thread) ? 1 : 0; });
    return intrinsics::counting_barrier(team_, votes);
  }

  template <class Vote>
  KOKKOS_FORCEINLINE_FUNCTION bool syncthreads_and(const Vote& predicate) const {
    return syncthreads_count(predicate) == geometry_.block.count();
  }

  template <class Vote>
  KOKKOS_FORCEINLINE_FUNCTION bool syncthreads_or(const Vote& predicate) const {
    return syncthreads_count(predicate) != 0;
  }

 protected:
  const Team& team_;  // NOLINT(readability-identifier-naming)

 private:
  template <class Vote>
  KOKKOS_FORCEINLINE_FUNCTION static bool holds([[maybe_unused]] const Vote& predicate,
                                                [[maybe_unused]] const device::Thread& thread) {
    if constexpr (requires { predicate(thread); }) {
      return static_cast<bool>(predicate(thread));
    } else {
      static_assert(std::is_void_v<Vote>,
                    "kufunc: a block's predicate is a function of a Thread, or a PerThread "
                    "variable, since on a host one value would stand for many threads.");
      return false;
    }
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static bool holds(const device::PerThread<T>& variable,
                                                const device::Thread& thread) {
    return static_cast<bool>(variable[thread]);
  }

  KOKKOS_FORCEINLINE_FUNCTION device::Size3 in_threads(device::Dim3 blocks,
                                                       device::Dim3 more) const {
    const auto along = [](int count, int each, int rest) {
      return std::uint64_t{static_cast<unsigned>(count)} * static_cast<unsigned>(each) +
             static_cast<unsigned>(rest);
    };
    return {along(blocks.x, size().x, more.x), along(blocks.y, size().y, more.y),
            along(blocks.z, size().z, more.z)};
  }

  /// A host thread has the same ranks each time, so a thread's own writes need no barrier.
  template <class Run>
  KOKKOS_FUNCTION void emulate_threads(const Run& run) const {
    const auto start = [&](int member) {
      return geometry_.block.count() * member / team_.team_size();
    };
    check_outside_threads();
    is_in_threads_ = true;
    const int end = start(team_.team_rank() + 1);
    for (int rank = start(team_.team_rank()); rank < end; ++rank) run(rank);
    is_in_threads_ = false;
  }

  /// A barrier inside `for_each_thread` would work on a GPU, and hang or go wrong on a host.
  KOKKOS_FUNCTION void check_outside_threads() const {
    if (is_in_threads_)
      Kokkos::abort("kufunc: for_each_thread cannot hold a barrier, or another for_each_thread.");
  }

  const LaunchGeometry& geometry_;
  mutable bool is_in_threads_ = false;
};

}  // namespace detail

namespace device {

template <class Space = Kokkos::DefaultExecutionSpace>
class Block : public detail::BlockOf<typename Kokkos::TeamPolicy<Space>::member_type> {
  using Base = detail::BlockOf<typename Kokkos::TeamPolicy<Space>::member_type>;

 public:
  using Base::Base;

  /// The team member, for Kokkos's nested ranges and for ufuncs. Use it outside `for_each_thread`.
  KOKKOS_FORCEINLINE_FUNCTION const auto& team() const { return this->team_; }
};

}  // namespace device
}  // namespace kufunc
