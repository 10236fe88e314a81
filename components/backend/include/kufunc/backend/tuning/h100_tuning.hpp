#pragma once

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// The numbers that suit an NVIDIA H100, on which they were measured.
struct H100Tuning {
  static constexpr int warp_size = 32;
  /// The device runs this many threads at once. Numbers that fix the order of a sum use this one,
  /// so that all devices of a backend give the same bits; the others ask `resident_threads`.
  static constexpr std::int64_t resident_threads = std::int64_t{1} << 18;

  struct Memory {
    /// The pool's default budget is the device's memory divided by this. An application's own Views
    /// cannot use what the pool keeps, so most of the memory is left to them.
    static constexpr std::int64_t pool_budget_divisor = 8;
    /// The default budget where the backend does not say how much memory the device has.
    static constexpr std::int64_t pool_budget = std::int64_t{1} << 30;
    /// A run-time call converts this many elements at a time: enough to repay the launches, and few
    /// enough to stay in cache between them.
    static constexpr std::int64_t conversion_piece = std::int64_t{1} << 22;

    /// A transfer passes through two pinned buffers of this size. A fence and a parallel region
    /// cost little beside one, and the first and last, which overlap nothing, are soon over.
    static constexpr std::int64_t pinned_buffer_bytes = 4 << 20;
    /// The driver's own buffers serve as well for less.
    static constexpr std::int64_t min_pinned_transfer = 1 << 20;
    /// This keeps the buffers of a few calling threads. Pinned memory is scarce.
    static constexpr std::int64_t pinned_pool_budget = 32 << 20;
    /// A call is staged in pieces if its copies would exceed the pool's budget, taken between these
    /// bounds. At the larger one, a piece's first and last buffer cost a few percent.
    static constexpr std::int64_t min_staged_piece = 1 << 20;
    static constexpr std::int64_t max_staged_piece = 512 << 20;
  };

  /// Elementwise kernels, and what all kernels that work in teams share. Only `team_bits` and
  /// `packet_bytes` bear on the order of a sum.
  struct Map {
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

    /// A thread holds a packet of every input at once, and more than this would not fit its
    /// registers.
    static constexpr std::size_t max_loaded_bytes = 384;

    /// A call with `roll` or `pad` is cut into boxes from this many elements on. That is estimated
    /// to repay a few more launches.
    static constexpr std::int64_t min_boxed_elements = 1 << 22;
    /// A box's rows have at least this many bytes, or its edges would cost a second pass over
    /// memory.
    static constexpr std::int64_t min_box_row_bytes = 128;

    /// A row may start and end with a partial packet, which only this many whole ones repay.
    static constexpr std::int64_t min_packets_per_row = 4;
    /// From this many elements in a packet, misalignment costs enough to need the longer rows
    /// below.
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

    /// A stencil reads one array at this many places or more, each within so many steps of another
    /// along the slowest axis.
    static constexpr std::size_t min_stencil_points = 4;
    static constexpr std::int64_t max_stencil_shift = 4;
    /// A flatter plan would leave most of a brick empty, and a smaller one stays in the cache.
    static constexpr std::int64_t min_stencil_height = 16;
    static constexpr std::int64_t min_stencil_elements = 1 << 16;
    /// Most of a stencil's loads hit the cache, so a thread needs more to keep the memory busy.
    static constexpr std::size_t stencil_bytes_per_thread = 256;
    static constexpr std::size_t max_stencil_steps = 8;
    /// Without this bound on its registers, a long stencil would load all its inputs at once.
    static constexpr unsigned min_resident_stencil_teams = 4;

    /// A loop without a tile kernel transposes inputs in a pass of its own, from this many elements
    /// on. A smaller call is estimated to lose less to strided reads than to a second launch.
    static constexpr std::int64_t min_transposed_elements = 1 << 18;
    /// It transposes this much at a time, which should still be in the cache when the loop reads
    /// it.
    static constexpr std::int64_t max_transposed_bytes = 16 << 20;

    /// A broadcast input leaves the cache if more than this much of it lies between two reads of
    /// one element. An H100 keeps 25 MiB within each thread's reach, but the other arrays pass
    /// through.
    static constexpr std::int64_t max_reread_bytes = 4 << 20;
    /// Such an input is repeated in blocks of up to this size.
    static constexpr std::int64_t reread_block_bytes = 1 << 20;
    /// An input that gives the address of a table is taken to bring this much into the cache.
    static constexpr std::int64_t bytes_per_table = 256;
  };

  /// For selecting, sorting and searching.
  struct Algorithms {
    /// A thread lists this many flags, so that a warp's positions lie close together.
    static constexpr int flags_per_thread = 4;
    /// A thread that compresses vectors holds this much of them, in up to this many elements each.
    static constexpr std::size_t compressed_bytes_per_thread = 96;
    static constexpr std::size_t max_compressed_per_thread = 16;

    /// A thread that copies the kept slices of an array has this many loads in flight.
    static constexpr int kept_words_per_thread = 8;

    /// A thread sorts and merges this many keys of 4 and of 8 bytes. Odd numbers keep a warp's
    /// threads in different banks, and two copies of a team's keys fit in its scratch.
    static constexpr int narrow_keys_per_thread = 9;
    static constexpr int wide_keys_per_thread = 7;
    /// The vendor's sort takes one row at a time. It gets rows that have this many keys for each
    /// row that there is, counting up to `max_weighed_rows`.
    static constexpr std::int64_t min_vendor_keys_per_row = 1 << 16;
    static constexpr std::int64_t max_weighed_rows = 32;
    /// A search for this many values repays the launch that first lays its table out as a tree.
    static constexpr std::int64_t min_tree_searches = 1 << 14;
  };

  /// For reductions on a device. A lane is one of the accumulators that share a row.
  struct Reduce {
    // These fix the order of a sum.

    /// A thread keeps 2 to this power accumulators, so that its additions do not wait for each
    /// other.
    static constexpr int thread_slot_bits = 2;
    /// A thread keeps only one accumulator of more bytes, or they would outgrow its registers.
    static constexpr std::size_t max_small_partial = 32;
    /// The work should fill the device this many times, or the last teams finish long after the
    /// rest.
    static constexpr std::int64_t waves = 4;
    /// Once is enough for a larger Partial, such as a variance's, whose lanes are slow to combine.
    static constexpr std::size_t max_cheap_partial = 16;
    /// A lane of `reduceat` takes this many elements, since it is slow to find its segment.
    static constexpr std::int64_t per_segment_lane = 16;
    /// In the kernel for short segments it takes this many, all at once.
    static constexpr int per_short_segment_lane = 8;
    /// One thread merges the lanes of such a segment, which is slow beyond 2 to this power.
    static constexpr int max_short_segment_lane_bits = 3;
    /// Fewer elements for a lane do not repay combining the lanes.
    static constexpr std::int64_t min_per_lane = 4;
    /// A lane adds its elements one after another, so this bounds the rounding error.
    static constexpr std::int64_t max_per_lane = 64;
    /// Down the columns of a vast matrix, lanes are this long, so that few partial results are
    /// left.
    static constexpr std::int64_t long_lane = 256;
    /// Fewer elements for a lane do not repay a second pass.
    static constexpr std::int64_t min_per_lane_in_parts = 16;
    /// A second pass that is paid for anyway takes shorter parts, if there are fewer than this.
    static constexpr std::int64_t few_parts = 64;
    /// Rows that are longer than this measure faster with twice `min_per_lane` for each lane.
    static constexpr std::int64_t max_brief_row = 16;
    /// A tile of interleaved rows gets at least 2 to this power lanes, or 2 if its lanes are full.
    /// Wider tiles read memory better, but make fewer and longer teams.
    static constexpr int min_interleaved_lane_bits = 3;
    /// Rows count as interleaved from this many on, since a GPU fetches at least eight floats. The
    /// host follows the same rule.
    static constexpr std::int64_t min_interleaved_rows = 8;
    /// A block of a SegmentTree has 2 to this power values, so that the tree stays small.
    static constexpr int segment_block_bits = 6;
    /// A segment takes totals from the tree from this length on, where they save half of its loads.
    static constexpr std::int64_t min_long_segment = 256;
    /// Rows up to this length get a kernel of their own. Longer ones would outgrow its registers.
    static constexpr int max_short_row = 4;

    // These do not.

    /// For fewer elements, building a SegmentTree is quicker than asking whether it is needed.
    static constexpr std::int64_t min_elements_to_spare_tree = 1 << 22;
    /// A thread takes this many short rows, so that enough loads are in flight.
    static constexpr int short_rows_per_thread = 8;
    /// Each accumulator has this many loads of up to 4 bytes in flight, and half as many wider
    /// ones.
    static constexpr int loads_in_flight = 4;
    /// In the general path, larger values are loaded in pairs instead. This fixes the order of a
    /// sum.
    static constexpr std::size_t max_batched_bytes = 16;
    /// Kernels with small accumulators get the registers that leave room for this many teams on a
    /// multiprocessor. Left to itself, the compiler takes so few that loads wait for each other.
    static constexpr unsigned plain_teams = 4;
    static constexpr unsigned general_teams = 3;
    /// A fused element whose inputs take more bytes is loaded alone, to save registers.
    static constexpr std::size_t max_paired_input_bytes = 12;
    /// A thread has this many packets in flight, or half as many of 16 bytes, in 16 registers at
    /// most.
    static constexpr int packets_in_flight = 8;

    /// Inside a user's kernel, a team's reduction of one row costs about as much as this many
    /// elements, on a host too. This fixes the order of a sum.
    static constexpr std::int64_t team_reduction_cost = 32;
  };

  /// For scans on a device. A run is a thread's consecutive elements, and a chunk is a team's.
  struct Scan {
    // These fix the order of a sum.

    /// Inside a user's kernel, a warp's step along a row counts as this many steps of one thread,
    /// for its five or six shuffles. This is estimated from the instructions, not measured.
    static constexpr int warp_step_cost = 4;
    /// A run of this size stays in registers, and two chunks of them in shared memory. Runs are
    /// odd, so it takes 17 to suit rows whose length is a power of two.
    static constexpr std::size_t max_run_bytes = 68;
    static constexpr std::size_t max_run = 17;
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
    /// A sum in one pass has runs of this size, with which six teams fill a multiprocessor's shared
    /// memory.
    static constexpr std::size_t one_pass_run_bytes = 124;
    /// In the kernel for interleaved rows, this makes a chunk 16 KiB, which the first-level cache
    /// holds until it is read again.
    static constexpr std::size_t interleaved_run_bytes = 64;
    /// That kernel's threads each add up the earlier lanes, which is slow beyond 2 to this power.
    static constexpr int max_interleaved_lane_bits = 5;

    // These do not.

    /// A scan of numbers gets the registers that leave room for this many teams. Left to itself,
    /// the compiler takes fewer, and spills.
    static constexpr unsigned resident_teams = 4;
    /// A serial scan loads this many totals ahead, so that the loads do not wait for the stores.
    static constexpr int loads_ahead = 8;
    /// Larger accumulators are loaded one at a time, since they would take too many registers.
    static constexpr std::size_t max_bytes_loaded_ahead = 8;
    /// The scan loads fewer where one thread has a whole row, which is then often very short.
    static constexpr int loads_ahead_in_short_rows = 3;
  };

  /// For `at` on a device. The host runs the same kernel for folds that its own cache does not
  /// suit.
  struct Scatter {
    /// A thread reads this many updates at a time, so that their loads are in flight together.
    static constexpr int updates_per_thread = 4;
    /// With fewer teams on a multiprocessor, too few atomics are in flight.
    static constexpr unsigned min_resident_teams = 4;
    /// Larger elements need more registers, so they get half as many teams and are not loaded
    /// ahead.
    static constexpr std::size_t max_small_element = 16;
    /// A team's table takes at most this much shared memory.
    static constexpr std::size_t table_bytes = 32 << 10;
    /// An extremum's is smaller. It drops most updates after a look at their cells, which are best
    /// found in the first-level cache, and that shares its memory with the tables.
    static constexpr std::size_t extremum_table_bytes = 4 << 10;
    /// A table of sums has room for a power of two of cells, and for the few that often follow
    /// them.
    static constexpr std::size_t dense_table_bytes = table_bytes + 256;
    /// A table with a slot for every cell gathers up to this many updates for each slot.
    static constexpr std::int64_t max_updates_per_slot = 16;
    /// Fewer updates than one for every so many slots do not repay clearing a table.
    static constexpr int max_slots_per_update = 4;
    /// A probe that finds this many repeated cells chooses the table. At random that takes at most
    /// a few thousand cells, beyond which the hardware's own additions are faster.
    static constexpr std::uint32_t hot_repeats = 8;
    /// One probe serves up to this many updates, while the teams fill the device `waves` times.
    static constexpr std::int64_t max_updates_per_probe = 1 << 14;
    static constexpr std::int64_t waves = 8;
    /// A target between these percentages of the cache is updated a window at a time. With a cache
    /// of 50 MiB, a target of 64 MiB takes 3.4, 2.2, 1.9 and 2.4 ms in 1 to 4 windows.
    static constexpr std::int64_t min_windowed_percent = 67;
    static constexpr std::int64_t max_windowed_percent = 200;
    static constexpr std::int64_t window_percent = 45;
    /// Converting the cell of one update costs about as much as this many cells of a whole target.
    static constexpr std::int64_t cells_per_converted_update = 16;
    /// Ordered updates are sorted 2 to this power at a time, which bounds the workspace.
    static constexpr int sorted_batch_bits = 22;
    /// With these, the radix sort's counters for each thread fit in shared memory.
    static constexpr int radix_bits = 4;
    static constexpr int keys_per_thread = 16;
    /// The thread that applies a cell's ordered updates loads this many at once.
    static constexpr int loads_ahead = 16;
  };

  struct Reproducible {
    /// With more bands, a team would write too few updates of each at a time to fill a cache line.
    static constexpr int band_count = 64;
    /// A thread writes this many words of new cells, so that enough loads are in flight.
    static constexpr int words_per_thread = 8;
  };

  /// A gufunc's slices on threads and teams. Only the default size of a team bears on the order of
  /// a sum, in a functor that reduces over its team.
  struct Slices {
    /// A team that takes more at level 0 leaves too few others room on its multiprocessor.
    static constexpr std::int64_t max_group_bytes = 40 << 10;
    /// With a thread for each slice, a larger team's slices would soon outgrow its scratch.
    static constexpr int max_threads = 128;
    /// Threads without a slice help to move data, so even a small group has this many.
    static constexpr int min_threads = 64;
    /// A thread takes up to this many tiny slices, because a team has to move some kilobytes to
    /// repay its start.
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
    /// Where the slices alone fill the device, a thread takes this much, so that fewer threads
    /// repeat the set-up of each call in the functor. With more, the resident teams' slices would
    /// not stay in the cache.
    static constexpr std::int64_t bytes_per_busy_team_thread = 192;
    /// Such a team is no larger than this by default, so that several fit on a multiprocessor.
    static constexpr std::int64_t max_default_team_threads = 512;

    /// In a team's call of a ufunc or a reduction, each thread loads this many places at once, or
    /// half as many if the inputs at one place take more than these bytes.
    static constexpr int loads_in_flight = 8;
    static constexpr std::size_t max_small_place = 8;
    /// A team works on copies in scratch, since its own loops have too few loads in flight, and it
    /// often reads its outputs again. A larger input is left alone, as little of it may be read.
    static constexpr std::int64_t max_staged_input_bytes = 16 << 10;
    /// With more scratch for each thread, too few would run at once.
    static constexpr std::int64_t max_staged_bytes_per_thread = 768;
    /// A team takes small slices in groups of up to this size, which repays their fetching.
    static constexpr std::int64_t team_group_bytes = 6000;
    /// It takes slices that interleave in runs of this size, since half a sector is slow to write.
    static constexpr std::int64_t min_staged_run_bytes = 32;

    /// A column-major stack is transposed for teams in pieces of up to this size.
    static constexpr std::int64_t dense_piece_bytes = 128 << 20;

    /// A slice with static extents is copied to registers up to this size, which is an 8 x 8 matrix
    /// of doubles. A host does the same.
    static constexpr std::size_t max_local_bytes = 512;
  };

  /// Each of these picks a kernel or its shape, and so fixes the order of a sum, unless it says
  /// not.
  struct Products {
    /// Square reals are unrolled up to this order. Beyond it the general kernels do as well.
    static constexpr int max_unrolled_order = 4;
    /// One thread takes a whole slice whose operands have up to so many bytes. These are from
    /// sweeps; the work on two matrices grows faster than their bytes.
    static constexpr std::int64_t max_thread_bytes_for_matrices = 304;
    static constexpr std::int64_t max_thread_bytes_for_vectors = 1100;

    /// The vendor's library gets a product whose sides are all this long, and a workspace of the
    /// size that it recommends. It is launched for each run of a stack with one stride, so a run
    /// needs this many multiplications. These are estimated, not measured.
    static constexpr std::int64_t min_vendor_side = 32;
    static constexpr std::size_t vendor_workspace_bytes = 32 << 20;
    static constexpr double min_vendor_run_work = 1 << 26;
    /// The least side of a product whose operands have to be copied for it.
    static constexpr std::int64_t min_copied_vendor_side = 48;

    /// A thread keeps a square patch of sums with this side in registers, and so uses each element
    /// that it loads that many times.
    static constexpr int patch_side = 4;
    /// Left to itself, the compiler gives these kernels too few registers: tiles with a cascade
    /// then recompute their addresses, and dots wait for some loads before they issue the rest. So
    /// each gets the registers that leave room for this many teams on a multiprocessor.
    static constexpr unsigned cascading_tile_teams = 3;
    static constexpr unsigned dot_teams = 4;
    /// A tile's scratch leaves room for six teams on a multiprocessor, and holds 64 x 64 doubles.
    static constexpr std::int64_t tile_bytes = 35 << 10;
    /// A square tile has the first side if that fits, and otherwise the second.
    static constexpr std::int64_t tile_side = 64;
    static constexpr std::int64_t small_tile_side = 40;
    /// A long tile still leaves room for this depth, so that rows are fetched in whole sectors.
    static constexpr std::int64_t min_tile_depth = 16;
    /// Even a small tile has this many threads to fetch it. This does not fix the order of a sum.
    static constexpr std::int64_t min_tile_threads = 128;
    /// Shared memory has this many banks of 4 bytes. This does not fix the order of a sum.
    static constexpr int banks = 32;
    /// A product with so few results, and such a depth, has too few tiles to keep the device busy,
    /// and is computed as dots.
    static constexpr std::int64_t max_starved_results = 16 * 64 * 64;
    static constexpr std::int64_t min_starved_depth = 1024;

    /// A lane of a dot gets at least this much of each operand, which is two packets. With less,
    /// adding up the lanes costs more than the products.
    static constexpr std::int64_t min_lane_bytes = 32;
    static constexpr std::int64_t min_lane_length = 4;
    /// A part of a long dot has at least this many elements for each lane, to repay a second
    /// kernel.
    static constexpr std::int64_t min_part_length = 64;
    /// A lane has this many loads of each operand in flight, or twice as many of 4 bytes or less.
    static constexpr int load_batch = 4;
  };
};

}  // namespace kufunc::detail
