#pragma once

#include <cstdint>

namespace kufunc::detail {

/// Each of these picks a kernel or its shape, and so fixes the order of a sum, unless it says not.
struct DeviceProductsTuning {
  /// Square reals are unrolled up to this order. Beyond it the general kernels do as well.
  static constexpr int max_unrolled_order = 4;
  /// One thread takes a whole slice whose operands have up to so many bytes. These are from sweeps;
  /// the work on two matrices grows faster than their bytes.
  static constexpr std::int64_t max_thread_bytes_for_matrices = 304;
  static constexpr std::int64_t max_thread_bytes_for_vectors = 1100;

  /// A thread keeps a square patch of sums with this side in registers, and so uses each element
  /// that it loads that many times.
  static constexpr int patch_side = 4;
  /// Left to itself, the compiler gives these kernels too few registers: tiles with a cascade then
  /// recompute their addresses, and dots wait for some loads before they issue the rest. So each
  /// gets the registers that leave room for this many teams on a multiprocessor.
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
  /// A part of a long dot has at least this many elements for each lane, to repay a second kernel.
  static constexpr std::int64_t min_part_length = 64;
  /// A lane has this many loads of each operand in flight, or twice as many of 4 bytes or less.
  static constexpr int load_batch = 4;
};

/// Each of these fixes the order of a sum, unless it says not.
struct HostProductsTuning {
  /// Square reals are unrolled up to this order. Beyond it the general loops do as well.
  static constexpr int max_unrolled_order = 6;
  /// A matrix with more than this many rows for each column, times a small square one, is taken row
  /// by row. Tiles would be mostly edge.
  static constexpr std::int64_t tall_ratio = 4;

  /// A tile has this side, and a panel of it this many bytes in depth. Each operand's panel is then
  /// 32 KiB, the size of a first-level cache.
  static constexpr int tile_side = 64;
  static constexpr int panel_depth_bytes = 512;
  /// A patch of sums fills eight of the sixteen 128-bit registers that every x86-64 has. This does
  /// not fix the order of a sum.
  static constexpr int patch_rows = 4;
  static constexpr int patch_row_bytes = 32;

  /// A dot keeps this many bytes of independent sums, which fill four vector registers.
  static constexpr int dot_sum_bytes = 64;
  /// Fewer dots than this are cut into parts, so that every thread has some. The parts are long
  /// enough to repay a thread's start, and few enough to add up quickly.
  static constexpr std::int64_t min_whole_dots = 64;
  static constexpr std::int64_t min_part_length = 16384;
  static constexpr std::int64_t max_parts = 256;
  /// This many dots are summed side by side, so that their sums stay in the first-level cache. This
  /// does not fix the order of a sum.
  static constexpr std::int64_t max_side_by_side = 1024;
  /// Fewer dots than this side by side would not fill a vector, nor a sector of a device's memory.
  /// Devices use this too.
  static constexpr std::int64_t min_side_by_side = 8;
};

}  // namespace kufunc::detail
