#pragma once

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// For scans on a device. A run is a thread's consecutive elements, and a chunk is a team's.
struct DeviceScanTuning {
  // These fix the order of a sum.

  /// A run of this size stays in registers, and two chunks of them in shared memory.
  static constexpr std::size_t max_run_bytes = 60;
  static constexpr std::size_t max_run = 15;
  /// The runs' totals are scanned in groups of 2 to this power. As the square root of a team, it
  /// makes both levels equally short.
  static constexpr int group_bits = 4;
  /// The parts' totals are scanned in groups of 2 to this power, which keeps the chains short.
  static constexpr int part_group_bits = 5;
  /// A tile of interleaved rows is a warp wide, or down to 2 to this power if that makes enough
  /// teams. A GPU fetches at least eight floats.
  static constexpr int min_tile_bits = 3;
  /// A row of more chunks is cut into parts, or the rounding errors of its carry would grow.
  static constexpr std::int64_t max_chunks = 256;
  /// The limit is this if the rows are too few to fill the device. Parts read the input twice.
  static constexpr std::int64_t max_chunks_of_few_rows = 8;
  /// A part has between these many chunks, and the parts should fill the device `waves` times.
  static constexpr std::int64_t min_part_chunks = 4;
  static constexpr std::int64_t max_part_chunks = 32;
  static constexpr std::int64_t waves = 4;
  /// In the kernel for interleaved rows, this makes a chunk 16 KiB, which the first-level cache
  /// holds until it is read again.
  static constexpr std::size_t interleaved_run_bytes = 64;
  /// That kernel's threads each add up the earlier lanes, which is slow beyond 2 to this power.
  static constexpr int max_interleaved_lane_bits = 5;

  // These do not.

  /// A serial scan loads this many totals ahead, so that the loads do not wait for the stores.
  static constexpr int loads_ahead = 8;
  /// Larger accumulators are loaded one at a time, since they would take too many registers.
  static constexpr std::size_t max_bytes_loaded_ahead = 8;
  /// The scan loads fewer where one thread has a whole row, which is then often very short.
  static constexpr int loads_ahead_in_short_rows = 3;
};

/// For scans on the host.
struct HostScanTuning {
  // These fix the order of a sum.

  /// Parts take two passes, so rows that make this many tiles are not cut.
  static constexpr std::int64_t enough_tiles = 16;
  /// A smaller part would not repay the second pass.
  static constexpr std::int64_t min_part_elements = 1 << 17;
  /// The first level of carries adds up this many blocks, so that most rows need no other.
  static constexpr int first_chain = 64;
  /// Each further level adds up 2 to this power carries, which bounds the rounding.
  static constexpr int chain_bits = 4;

  // These do not.

  /// Columns of fewer rows would not repay a call of the vectorised loop.
  static constexpr std::int64_t min_vectorised_rows = 8;
  /// From this many interleaved rows on, reading them twice is cheaper than writing them twice.
  static constexpr std::int64_t min_rows_read_twice = 16;
};

}  // namespace kufunc::detail
