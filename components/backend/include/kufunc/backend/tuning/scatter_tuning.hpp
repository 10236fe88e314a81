#pragma once

#include <cstddef>
#include <cstdint>

// No number here changes a result whose bits are promised.
namespace kufunc::detail {

/// For `at` on a device. The host runs the same kernel for folds that its own cache does not suit.
struct DeviceScatterTuning {
  /// A thread reads this many updates at a time, so that their loads are in flight together.
  static constexpr int updates_per_thread = 4;
  /// With fewer teams on a multiprocessor, too few atomics are in flight.
  static constexpr unsigned min_resident_teams = 4;
  /// Larger elements need more registers, so they get half as many teams and are not loaded ahead.
  static constexpr std::size_t max_small_element = 16;
  /// A team's table takes at most this much shared memory.
  static constexpr std::size_t table_bytes = 32 << 10;
  /// A table with a slot for every cell gathers up to this many updates for each slot.
  static constexpr std::int64_t max_updates_per_slot = 16;
  /// Fewer updates than one for every so many slots do not repay clearing a table.
  static constexpr int max_slots_per_update = 4;
  /// A probe that finds this many repeated cells chooses the table. At random that takes at most a
  /// few thousand cells, beyond which the hardware's own additions are faster.
  static constexpr std::uint32_t hot_repeats = 8;
  /// One probe serves up to this many batches, while the teams fill the device `waves` times.
  static constexpr std::int64_t max_batches_per_probe = 4;
  static constexpr std::int64_t waves = 8;
  /// A target between these percentages of the cache is updated a window at a time. With a cache of
  /// 50 MiB, a target of 64 MiB takes 3.4, 2.2, 1.9 and 2.4 ms in 1 to 4 windows.
  static constexpr std::int64_t min_windowed_percent = 67;
  static constexpr std::int64_t max_windowed_percent = 200;
  static constexpr std::int64_t window_percent = 45;
  /// Ordered updates are sorted 2 to this power at a time, which bounds the workspace.
  static constexpr int sorted_batch_bits = 22;
  /// With these, the radix sort's counters for each thread fit in shared memory.
  static constexpr int radix_bits = 4;
  static constexpr int keys_per_thread = 16;
  /// The thread that applies a cell's ordered updates loads this many ahead.
  static constexpr int loads_ahead = 8;
};

/// For `at` on the host.
struct HostScatterTuning {
  /// Threads share the updates in units of this many, which repay finding their start.
  static constexpr std::int64_t task_updates = 1024;
  /// The loop prefetches for this many updates at a time, which is a few cache lines.
  static constexpr std::int64_t prefetched_updates = 64;
  /// The general loop loads this many updates in one call.
  static constexpr int loaded_updates = 8;
  /// A thread's write-back cache takes at most half of a small second-level cache.
  static constexpr std::size_t cache_bytes = 256 << 10;
  /// Fewer updates than this for each of its slots do not repay clearing them.
  static constexpr std::int64_t min_updates_per_slot = 4;
  /// An evicted entry waits for about this many more, which outlasts a miss in memory.
  static constexpr std::size_t waiting_slots = 64;
};

}  // namespace kufunc::detail
