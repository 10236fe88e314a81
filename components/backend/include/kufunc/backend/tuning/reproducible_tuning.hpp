#pragma once

#include <cstdint>

// A reproducible sum does not depend on its order, so no number here changes a result.
namespace kufunc::detail {

struct DeviceReproducibleTuning {
  /// With more bands, a team would write too few updates of each at a time to fill a cache line.
  static constexpr int band_count = 64;
  /// A thread writes this many words of new cells, so that enough loads are in flight.
  static constexpr int words_per_thread = 8;
};

struct HostReproducibleTuning {
  /// A bucket has 2 to this power cells, whose sums fill part of a second-level cache.
  static constexpr int bucket_bits = 12;
  /// From this many updates for each cell on, a sum for every cell takes less memory than sorting.
  static constexpr std::int64_t min_updates_per_cell = 5;
  /// The scales and totals of this many sums, 16 KiB, stay in the first-level cache.
  static constexpr std::int64_t max_sums_side_by_side = 512;
  /// Shorter rows do not repay setting up the vectorised loops.
  static constexpr std::int64_t min_vectorised_summands = 16;
  /// The loop over a row prefetches this many bytes at a time.
  static constexpr std::int64_t prefetched_bytes = 512;
};

}  // namespace kufunc::detail
