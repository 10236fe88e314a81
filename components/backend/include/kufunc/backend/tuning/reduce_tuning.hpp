#pragma once

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// For reductions on a device. A lane is one of the accumulators that share a row.
struct DeviceReduceTuning {
  // These fix the order of a sum.

  /// A thread keeps 2 to this power accumulators, so that its additions do not wait for each other.
  static constexpr int thread_slot_bits = 2;
  /// A thread keeps only one accumulator of more bytes, or they would outgrow its registers.
  static constexpr std::size_t max_small_partial = 40;
  /// The work should fill the device this many times, or the last teams finish long after the rest.
  static constexpr std::int64_t waves = 4;
  /// Fewer elements for a lane do not repay combining the lanes.
  static constexpr std::int64_t min_per_lane = 4;
  /// A lane adds its elements one after another, so this bounds the rounding error.
  static constexpr std::int64_t max_per_lane = 64;
  /// Down the columns of a vast matrix, lanes are this long, so that few partial results are left.
  static constexpr std::int64_t long_lane = 256;
  /// Fewer elements for a lane do not repay a second pass.
  static constexpr std::int64_t min_per_lane_in_parts = 16;
  /// Rows that are longer than this measure faster with twice `min_per_lane` for each lane.
  static constexpr std::int64_t max_brief_row = 16;
  /// A tile of interleaved rows gets at least 2 to this power lanes, or 2 if its lanes are full.
  /// Wider tiles read memory better, but make fewer and longer teams.
  static constexpr int min_interleaved_lane_bits = 3;
  /// Rows count as interleaved from this many on, since a GPU fetches at least eight floats. The
  /// host follows the same rule.
  static constexpr std::int64_t min_interleaved_rows = 8;
  /// The general path adds this many pairs in a chain, and then this many chains.
  static constexpr int chain_length = 128;
  /// Rows up to this length get a kernel of their own. Longer ones would outgrow its registers.
  static constexpr int max_short_row = 4;

  // These do not.

  /// A thread takes this many short rows, so that enough loads are in flight.
  static constexpr int short_rows_per_thread = 8;
  /// Each accumulator has this many loads of up to 4 bytes in flight, and half as many wider ones.
  static constexpr int loads_in_flight = 4;
  /// A fused element whose inputs take more bytes is loaded alone, to save registers.
  static constexpr std::size_t max_paired_input_bytes = 12;
  /// A thread has this many packets in flight, or half as many of 16 bytes, in 16 registers at
  /// most.
  static constexpr int packets_in_flight = 8;

  /// Inside a user's kernel, a team's reduction of one row costs about as much as this many
  /// elements, on a host too. This fixes the order of a sum.
  static constexpr std::int64_t team_reduction_cost = 32;
};

/// For reductions on the host. A column is one element of each of some neighbouring rows.
struct HostReduceTuning {
  // These fix the order of a sum.

  /// Rows are cut into parts until there are this many tasks, enough for a large processor.
  static constexpr std::int64_t tasks = 128;
  /// A smaller part would not repay a task.
  static constexpr std::int64_t min_part_elements = 1 << 14;
  /// A column of accumulators, and a buffered block, stay in the first-level cache at this size.
  static constexpr std::int64_t cached_bytes = 16 << 10;
  /// An accumulator takes up to this many elements one after another, which bounds the rounding.
  static constexpr std::int64_t chain_length = 128;
  /// A row's lanes fill four vector registers, so that their additions do not wait for each other.
  static constexpr std::size_t lane_bytes = 64;
  static constexpr std::size_t max_lanes = 16;
  /// A buffered tile of interleaved rows is narrow enough for blocks of this many columns.
  static constexpr std::int64_t buffered_columns = 16;
  /// Narrow columns are joined only while this many joined ones are left to repay splitting them.
  static constexpr std::int64_t min_columns_to_join = 32;

  // These do not.

  /// A tile has at most this many whole rows, so that short rows still make many tasks.
  static constexpr std::int64_t max_whole_rows = 1024;
  /// More inputs would take long to compile into the fold's own loops, and gain little.
  static constexpr std::size_t max_unbuffered_inputs = 4;
  /// Fused elements are computed this many at a time: few enough to spread the prefetches through
  /// the loop, and enough to repay a call.
  static constexpr std::int64_t fused_batch = 256;
  /// Up to this many bytes from all MPI ranks are gathered whole, which saves two collectives.
  static constexpr std::int64_t max_gathered_bytes = 256 << 10;
};

}  // namespace kufunc::detail
