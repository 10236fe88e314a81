#pragma once

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// A gufunc's slices on threads and teams. Only the default size of a team bears on the order of a
/// sum, in a functor that reduces over its team.
struct DeviceSlicesTuning {
  /// A team that takes more at level 0 leaves too few others room on its multiprocessor.
  static constexpr std::int64_t max_group_bytes = 40 << 10;
  /// With a thread for each slice, a larger team's slices would soon outgrow its scratch.
  static constexpr int max_threads = 128;
  /// Threads without a slice help to move data, so even a small group has this many.
  static constexpr int min_threads = 64;
  /// A thread takes up to this many tiny slices, because a team has to move some kilobytes to repay
  /// its start.
  static constexpr std::int64_t max_slices_per_thread = 8;
  /// Groups shrink until there is one for this many of the device's resident threads, so that a
  /// short call reaches every multiprocessor.
  static constexpr std::int64_t resident_threads_per_group = 512;
  /// With fewer slices in a team, too few threads compute to repay the staging.
  static constexpr std::int64_t min_staged_slices = 8;
  /// This many neighbouring floats fill a sector, and so are read well enough without staging.
  static constexpr std::int64_t min_coalesced_run = 8;

  /// With a team for each slice, a thread that had fewer elements would mostly wait at barriers.
  static constexpr std::int64_t elements_per_team_thread = 16;
  /// Such a team is no larger than this by default, so that several fit on a multiprocessor.
  static constexpr std::int64_t max_default_team_threads = 512;

  /// A slice with static extents is copied to registers up to this size, which is an 8 x 8 matrix
  /// of doubles. A host does the same.
  static constexpr std::size_t max_local_bytes = 512;
};

/// The buffers for column-major stacks of slices. None of these bears on the order of a sum.
struct HostSlicesTuning {
  /// The buffers lie on a thread's stack, beside as much again for the tiles of a product.
  static constexpr std::int64_t buffer_bytes = 96 << 10;
  /// A column has this many cache lines in a buffer. On a Xeon, more gained nothing, and fewer did
  /// not repay their copies.
  static constexpr std::int64_t max_column_cache_lines = 17;
  static constexpr std::int64_t min_column_cache_lines = 3;
  /// The processor's own prefetch follows this many columns, which then need no buffer.
  static constexpr std::int64_t max_unbuffered_columns = 32;
  /// It follows fewer if they are whole pages apart, and so compete for one set of the cache.
  static constexpr std::int64_t max_unbuffered_aliasing_columns = 16;
};

}  // namespace kufunc::detail
