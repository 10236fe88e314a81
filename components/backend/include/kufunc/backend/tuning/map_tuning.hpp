#pragma once

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// Elementwise kernels, and what all kernels that work in teams share. Only `team_bits` and
/// `packet_bytes` bear on the order of a sum.
struct DeviceMapTuning {
  /// A team has 2^8 threads. Each may then still have all 255 registers, and eight teams fill a
  /// multiprocessor.
  static constexpr int team_bits = 8;
  /// A CUDA team has 48 KiB at level 0, of which Kokkos keeps some.
  static constexpr std::size_t max_level_0_bytes = 44 << 10;
  /// This is the widest load or store of one thread.
  static constexpr std::size_t packet_bytes = 16;
  /// Memory is read and written in sectors of this size.
  static constexpr int sector_bytes = 32;

  /// A thread moves about this much. Less leaves the memory short of loads in flight, and more
  /// costs occupancy.
  static constexpr std::size_t bytes_per_thread = 96;
  /// These two bound a thread's unrolled code, and so its registers and its compile time.
  static constexpr int max_packets_per_thread = 4;
  static constexpr int max_elements_per_thread = 16;
  /// The same bound for the strided kernel of the many loops that are compiled just in case.
  static constexpr int max_elements_per_compact_thread = 4;

  /// A row may start and end with a partial packet, which only this many whole ones repay.
  static constexpr std::int64_t min_packets_per_row = 4;
  /// From this many elements in a packet, misalignment costs enough to need the longer rows below.
  static constexpr int min_costly_packet_width = 8;
  static constexpr std::int64_t min_packets_per_misaligned_input_row = 16;
  static constexpr std::int64_t min_packets_per_misaligned_output_row = 64;

  /// The strided kernel takes the first axis that keeps this fraction of its threads' steps busy.
  static constexpr double enough_step_use = 0.875;
  /// Output runs shorter than this are prefetched if they end inside a sector. Only the packet
  /// kernel knows a run's ends; the others prefetch all of it, which longer runs do not repay.
  static constexpr std::int64_t max_prefetched_run_bytes = 512;

  /// An input that follows the output's order for this many bytes needs no transposition.
  static constexpr std::int64_t min_agreeing_bytes = 256;
  /// A warp or a team spans a shorter side than this, and so reads across it without tiles.
  static constexpr std::int64_t min_tiled_extent = 8;
  /// A tile's inputs take about this much, which leaves room for eight teams and a cache.
  static constexpr std::size_t tile_bytes = 16 << 10;
  /// A tile's sides have at least 2^4 elements, so that even the short one covers whole sectors.
  static constexpr int min_tile_bits = 4;
  /// Neighbouring tiles share cache lines, so up to this many along y run one after another.
  static constexpr std::int64_t max_tiles_per_band = 8;

  /// A loop without a tile kernel transposes inputs in a pass of its own, from this many elements
  /// on. A smaller call is estimated to lose less to strided reads than to a second launch.
  static constexpr std::int64_t min_transposed_elements = 1 << 18;
  /// It transposes this much at a time, which should still be in the cache when the loop reads it.
  static constexpr std::int64_t max_transposed_bytes = 16 << 20;

  /// A broadcast input leaves the cache if more than this much of it lies between two reads of one
  /// element. An H100 keeps 25 MiB within each thread's reach, but the other arrays pass through.
  static constexpr std::int64_t max_reread_bytes = 4 << 20;
  /// Such an input is repeated in blocks of up to this size.
  static constexpr std::int64_t reread_block_bytes = 1 << 20;
};

/// Elementwise loops, and how all work is shared among threads. None bears on the order of a sum.
struct HostMapTuning {
  /// Waking the threads takes about 2 microseconds, as long as adding this many floats does.
  static constexpr std::int64_t max_serial_elements = 8192;
  /// Other work does more with each element, and so repays the threads from a quarter of that.
  static constexpr std::int64_t max_serial_cost = 2048;
  /// With this many blocks each, threads differ in their shares of the work by an eighth at most.
  static constexpr std::int64_t blocks_per_thread = 8;
  /// A thread's scratch is on its stack up to this size, so that small calls stay off the heap.
  static constexpr std::int64_t max_stack_scratch_bytes = 32 << 10;

  /// A thread's buffers hold a 128 x 128 block of floats twice over, and stay well inside a core's
  /// second-level cache.
  static constexpr std::int64_t buffer_bytes = 144 << 10;
  /// A block takes up to this many contiguous bytes of each array, which repays finding the block.
  static constexpr std::int64_t max_contiguous_bytes = 64 << 10;
  /// With buffers it takes less, so that those in the output's order stay in the first-level cache.
  static constexpr std::int64_t max_buffered_contiguous_bytes = 8 << 10;
  /// An input that is constant along a long run is written to its buffer only this often, and the
  /// loop takes the run in parts of this length.
  static constexpr std::int64_t repeat_length = 256;

  /// Calling the loop for each run costs more than buffering an array, if runs are shorter than
  /// this. On an EPYC the limit is higher for an array that is broadcast or flipped between runs.
  static constexpr std::int64_t min_run_bytes = 64;
  static constexpr std::int64_t min_repeated_run_bytes = 256;
  /// An element that serves this many neighbours is cheap to fetch from anywhere.
  static constexpr std::int64_t ample_reuse = 16;
  /// An array this small stays in the second-level cache.
  static constexpr std::int64_t max_cached_bytes = 256 << 10;
  /// Weighing an order of the axes takes a few microseconds, which only this many elements repay.
  static constexpr std::int64_t min_elements_to_reorder = 1 << 17;

  /// A processor waits out a longer burst of prefetches, rather than compute meanwhile. On an EPYC,
  /// pieces of this size made buffered calls an eighth faster than whole runs did.
  static constexpr std::int64_t prefetched_piece_bytes = 1024;
  /// This many iterations repay the start of an inner loop, or a call of one.
  static constexpr std::int64_t min_loop_length = 16;

  /// A strided conversion takes this many elements at a time, which stay in the first-level cache.
  static constexpr std::int64_t converted_elements = 128;

  /// Tiles are transposed in vector registers of this size, which every processor has.
  static constexpr std::int64_t register_bytes = 16;
  /// A transposition lists this many offsets at a time, which stay in the first-level cache.
  static constexpr std::int64_t max_listed_offsets = 256;
  /// Strides that are multiples of a page compete for one set of the first-level cache.
  static constexpr std::int64_t page_bytes = 4096;

  /// Vector math takes so many elements at a time. Each step of an expression has a few buffers of
  /// this length, which together stay in the first-level cache.
  static constexpr std::int64_t batch_length = 256;
};

}  // namespace kufunc::detail
