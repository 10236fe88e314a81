#pragma once

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// The numbers that suit a server's processor. They were measured on an AMD EPYC and an Intel Xeon.
struct HostTuning {
  static constexpr std::int64_t cache_line = 64;

  struct Memory {
    /// The pool's default budget. It is no share of the node's memory, which many ranks may divide.
    static constexpr std::int64_t pool_budget = std::int64_t{1} << 30;
    /// A run-time call converts this many elements for each thread at a time, which stay in its
    /// cache.
    static constexpr std::int64_t conversion_piece_per_thread = std::int64_t{1} << 15;
  };

  struct Prefetch {
    /// A loop prefetches this many bytes ahead of where it reads. The processor's own prefetch
    /// stops at every page; on an EPYC, this distance made a sum a quarter faster.
    static constexpr std::int64_t distance = 2048;
    /// A streaming loop handles this many bytes between two rounds of prefetches, which leaves its
    /// inner loop long enough to vectorise.
    static constexpr std::int64_t batch_bytes = 512;
    /// Rows with gaps between them are prefetched this many of their bytes ahead, unless they are
    /// longer. On an EPYC, that made a copy of half rows half as fast again.
    static constexpr std::int64_t row_distance = 4096;
    /// Fewer bytes than this are likely to be in the first-level cache already.
    static constexpr std::int64_t min_gapped_bytes = 32 << 10;
    /// Inputs that lie within this many steps along the slowest axis count as one stencil.
    static constexpr std::int64_t max_stencil_width = 8;
  };

  struct Sort {
    /// Up to this many bytes of values, a network is faster than a split by digits.
    static constexpr std::size_t max_network_bytes = 16 << 10;
    /// It works on this many vectors at a time, so that two such blocks fit in the registers.
    static constexpr std::size_t network_vectors = 4;
    /// Neighbouring buckets share a network up to this length, which repays a start.
    static constexpr std::int64_t max_joined_in_network = 256;
    /// The same two for `argsort`, which compares all pairs of a short stretch.
    static constexpr std::int64_t max_counted = 128;
    /// Neighbouring buckets are counted together up to this length, which repays a start.
    static constexpr std::int64_t max_joined = 32;
    /// From this length on, a row is split by all threads if there are few rows.
    static constexpr std::int64_t min_long_row = 1 << 15;
    /// A digit has up to this many bits, so that the end of every bucket stays in cache.
    static constexpr int max_digit_bits = 9;
  };

  /// Elementwise loops, and how all work is shared among threads. None bears on the order of a sum.
  struct Map {
    /// Waking the threads takes about 2 microseconds, as long as adding this many floats does.
    static constexpr std::int64_t max_serial_elements = 8192;
    /// Other work does more with each element, and so repays the threads from a quarter of that.
    static constexpr std::int64_t max_serial_cost = 2048;
    /// With this many blocks each, threads differ in their shares of the work by an eighth at most.
    static constexpr std::int64_t blocks_per_thread = 8;
    /// A thread's scratch is on its stack up to this size, so that small calls stay off the heap.
    static constexpr std::int64_t max_stack_scratch_bytes = 32 << 10;

    /// A thread's buffers hold a 128 x 128 block of floats twice over, and stay well inside a
    /// core's second-level cache.
    static constexpr std::int64_t buffer_bytes = 144 << 10;
    /// A block takes up to this many contiguous bytes of each array, which repays finding the
    /// block.
    static constexpr std::int64_t max_contiguous_bytes = 64 << 10;
    /// With buffers it takes less, so that those in the output's order stay in the first-level
    /// cache.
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

    /// A processor waits out a longer burst of prefetches, rather than compute meanwhile. On an
    /// EPYC, pieces of this size made buffered calls an eighth faster than whole runs did.
    static constexpr std::int64_t prefetched_piece_bytes = 1024;
    /// This many iterations repay the start of an inner loop, or a call of one.
    static constexpr std::int64_t min_loop_length = 16;

    /// A call with `roll` or `pad` is cut into boxes from this many elements on, which repays
    /// planning each of them.
    static constexpr std::int64_t min_boxed_elements = 1 << 12;
    /// A box's rows have at least this many bytes, or its edges would cost a second pass over
    /// memory.
    static constexpr std::int64_t min_box_row_bytes = 128;

    /// The boxes of this much of the output run one after another, within the second-level cache.
    static constexpr std::int64_t band_bytes = 128 << 10;

    /// The vector registers hold an element of this many inputs at once.
    static constexpr std::size_t max_loaded_inputs = 12;

    /// A strided conversion takes this many elements at a time, which stay in the first-level
    /// cache.
    static constexpr std::int64_t converted_elements = 128;

    /// Tiles are transposed in vector registers of this size, which every processor has.
    static constexpr std::int64_t register_bytes = 16;
    /// A transposition lists this many offsets at a time, which stay in the first-level cache.
    static constexpr std::int64_t max_listed_offsets = 256;
    /// Strides that are multiples of a page compete for one set of the first-level cache.
    static constexpr std::int64_t page_bytes = 4096;

    /// Vector math takes so many elements at a time. Each step of an expression has a few buffers
    /// of this length, which together stay in the first-level cache.
    static constexpr std::int64_t batch_length = 256;

    /// A gather asks memory for this many rows before it copies any, so that their misses overlap.
    static constexpr std::int64_t gathered_rows = 64;

    /// A masked loop lists so many elements at a time, whose positions then fit in a byte.
    static constexpr std::int64_t masked_batch = 256;
    /// It may pack them into buffers if one of each array takes up to this many bytes.
    static constexpr std::size_t max_packed_bytes = 96;
  };

  /// For reductions on the host. A column is one element of each of some neighbouring rows.
  struct Reduce {
    // These fix the order of a sum.

    /// Rows are cut into parts until there are this many tasks, enough for a large processor.
    static constexpr std::int64_t tasks = 128;
    /// A smaller part would not repay a task.
    static constexpr std::int64_t min_part_elements = 1 << 14;
    /// A column of accumulators, and a buffered block, stay in the first-level cache at this size.
    static constexpr std::int64_t cached_bytes = 16 << 10;
    /// An accumulator takes up to this many elements one after another, which bounds the rounding.
    static constexpr std::int64_t chain_length = 128;
    /// A row's lanes fill four vector registers, so that their additions do not wait for each
    /// other.
    static constexpr std::size_t lane_bytes = 64;
    static constexpr std::size_t max_lanes = 16;
    /// A buffered tile of interleaved rows is narrow enough for blocks of this many columns.
    static constexpr std::int64_t buffered_columns = 16;
    /// Narrow columns are joined only while this many joined ones are left to repay splitting them.
    static constexpr std::int64_t min_columns_to_join = 32;
    /// A fold's `Lanes` keep their state in memory, and need this many so as not to wait for it.
    static constexpr std::int64_t min_block_lanes = 16;
    /// Shorter rows are transposed, if there are many, since merging their lanes would cost more.
    static constexpr std::int64_t min_split_row = 128;
    /// One row is split into up to this many, which are soon merged.
    static constexpr std::int64_t max_row_lanes = 64;
    /// The state of this many stays in the first-level cache.
    static constexpr std::int64_t max_block_lanes = 512;
    /// Their buffer is this many times `cached_bytes`, since each block ends by combining them all.
    static constexpr std::int64_t lane_buffer_factor = 4;
    /// A block of fewer elements costs more to find than to fold.
    static constexpr std::int64_t min_block_elements = 256;
    /// `reduceat` folds segments up to this length without vectors, many in one call.
    static constexpr std::int64_t max_short_segment = 64;

    // These do not.

    /// A variance gives each lane this many elements between loading its state and storing it.
    static constexpr int steps_in_registers = 4;
    /// `reduceat` stores the results of this many segments at a time.
    static constexpr std::int64_t segments_per_tile = 256;
    /// In sharing them among threads, a segment weighs as much as this many elements.
    static constexpr std::int64_t segment_cost = 16;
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

  /// For scans on the host.
  struct Scan {
    // These fix the order of a sum.

    /// Parts take two passes, so rows that make this many tiles are not cut.
    static constexpr std::int64_t enough_tiles = 16;
    /// A running value waits for the one before, so this many rows are scanned side by side, if
    /// that leaves enough tiles.
    static constexpr std::int64_t rows_side_by_side = 4;
    static constexpr std::int64_t min_rows_side_by_side = 4 * enough_tiles * rows_side_by_side;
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

  /// For `at` on the host.
  struct Scatter {
    /// Threads share the updates in units of this many, which repay finding their start.
    static constexpr std::int64_t task_updates = 1024;
    /// The loop prefetches for this many updates at a time, which is a few cache lines.
    static constexpr std::int64_t prefetched_updates = 64;
    /// The general loop loads this many updates at once.
    static constexpr int loaded_updates = 8;
    /// The cells of a target this large are prefetched, since it outgrows the second-level cache.
    static constexpr std::int64_t min_prefetched_target_bytes = 1 << 20;
    /// A thread's write-back cache takes at most half of a small second-level cache.
    static constexpr std::size_t cache_bytes = 256 << 10;
    /// Fewer updates than this for each of its slots do not repay clearing them.
    static constexpr std::int64_t min_updates_per_slot = 4;
    /// An evicted entry waits for about this many more, which outlasts a miss in memory.
    static constexpr std::size_t waiting_slots = 64;
  };

  struct Reproducible {
    /// A bucket has 2 to this power cells, whose sums fill part of a second-level cache.
    static constexpr int bucket_bits = 12;
    /// From this many updates for each cell on, a sum for every cell takes less memory than
    /// sorting.
    static constexpr std::int64_t min_updates_per_cell = 5;
    /// The scales and totals of this many sums, 16 KiB, stay in the first-level cache.
    static constexpr std::int64_t max_sums_side_by_side = 512;
    /// Shorter rows do not repay setting up the vectorised loops.
    static constexpr std::int64_t min_vectorised_summands = 16;
    /// The loop over a row prefetches this many bytes at a time.
    static constexpr std::int64_t prefetched_bytes = 512;
  };

  /// The buffers for column-major stacks of slices. None of these bears on the order of a sum.
  struct Slices {
    /// A column-major stack is transposed for teams, or for a BLAS, in pieces of up to this size.
    static constexpr std::int64_t dense_piece_bytes = 6 << 20;
    /// The transposition prefetches this many columns ahead, and pads slices whose size is a
    /// multiple of this. On a Xeon, each saved a sixth of a softmax's time.
    static constexpr std::int64_t prefetched_columns = 8;
    static constexpr std::int64_t min_aliasing_pitch = 1024;
    /// The buffers lie on a thread's stack, beside as much again for the tiles of a product.
    static constexpr std::int64_t buffer_bytes = 96 << 10;
    /// A column has this many cache lines in a buffer. On a Xeon, more gained nothing, and fewer
    /// did not repay their copies.
    static constexpr std::int64_t max_column_cache_lines = 17;
    static constexpr std::int64_t min_column_cache_lines = 3;
    /// The processor's own prefetch follows this many columns, which then need no buffer.
    static constexpr std::int64_t max_unbuffered_columns = 32;
    /// It follows fewer if they are whole pages apart, and so compete for one set of the cache.
    static constexpr std::int64_t max_unbuffered_aliasing_columns = 16;
  };

  /// Each of these fixes the order of a sum, unless it says not.
  struct Products {
    /// Square reals are unrolled up to this order. Beyond it the general loops do as well.
    static constexpr int max_unrolled_order = 6;
    /// A matrix with more than this many rows for each column, times a small square one, is taken
    /// row by row. Tiles would be mostly edge.
    static constexpr std::int64_t tall_ratio = 4;

    /// A BLAS gets a product whose sides are all this long.
    static constexpr std::int64_t min_vendor_side = 8;
    /// From this side on, it also gets a product whose operands have to be copied for it.
    static constexpr std::int64_t min_copied_vendor_side = 12;

    /// A tile has this side, and a panel of it this many bytes in depth. Each operand's panel is
    /// then 32 KiB, the size of a first-level cache.
    static constexpr int tile_side = 64;
    static constexpr int panel_depth_bytes = 512;
    /// A patch of sums fills eight of the sixteen 128-bit registers that every x86-64 has. This
    /// does not fix the order of a sum.
    static constexpr int patch_rows = 4;
    static constexpr int patch_row_bytes = 32;

    /// A dot keeps this many bytes of independent sums, which fill four vector registers.
    static constexpr int dot_sum_bytes = 64;
    /// Fewer dots than this are cut into parts, so that every thread has some. The parts are long
    /// enough to repay a thread's start, and few enough to add up quickly.
    static constexpr std::int64_t min_whole_dots = 64;
    static constexpr std::int64_t min_part_length = 16384;
    static constexpr std::int64_t max_parts = 256;
    /// This many dots are summed side by side, so that their sums stay in the first-level cache.
    /// This does not fix the order of a sum.
    static constexpr std::int64_t max_side_by_side = 1024;
    /// Fewer dots than this side by side would not fill a vector, nor a sector of a device's
    /// memory. Devices use this too.
    static constexpr std::int64_t min_side_by_side = 8;
  };
};

}  // namespace kufunc::detail
