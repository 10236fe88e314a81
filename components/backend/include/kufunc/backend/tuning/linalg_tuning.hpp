#pragma once

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// The factorisations and solvers on a device. The numbers were measured on an NVIDIA H100.
struct DeviceLinalgTuning {
  /// LU is unrolled, on one thread, up to this order. Each order is a kernel to compile.
  static constexpr int max_unrolled_order = 4;
  /// A real `solve` is the commonest call, and is unrolled for as long as that wins, which is
  /// until a matrix fills a thread's registers.
  static constexpr int max_unrolled_solve_order = 10;
  /// With more right-hand sides than this, a sub-team solves them side by side.
  static constexpr int max_unrolled_right_sides = 8;

  /// A team of sub-teams has at most this many threads, which leaves each enough registers.
  static constexpr int team_threads = 256;
  /// A sub-team has a thread for every three rows, since fewer and fewer rows are left as a
  /// factorisation goes on. Above `max_small_rows`, scratch has room for few sub-teams, which
  /// then need three threads for every five rows to hide their waiting. These are from a sweep of
  /// `solve`.
  static constexpr int max_small_rows = 26;
  static constexpr int small_threads_per_15_rows = 5;
  static constexpr int large_threads_per_15_rows = 9;
  /// A thread loads this many elements before it stores any, so that the loads are in flight
  /// together.
  static constexpr int load_batch = 4;
  /// `cholesky` and the substitutions apply this many steps in one pass over a matrix, and LU in
  /// global memory the larger number. A host does the same.
  static constexpr int panel_width = 4;
  static constexpr int lu_panel_width = 8;
  /// A kernel gets the registers that leave room for this many teams, or fewer with complex
  /// numbers or with scratch in global memory.
  static constexpr unsigned resident_teams = 3;
  static constexpr unsigned resident_wide_teams = 2;
  /// Shared memory's banks repeat after this many bytes.
  static constexpr std::int64_t bank_period = 128;

  /// A thread keeps this much of each diagonal of a tridiagonal system in registers. This is
  /// estimated, not measured.
  static constexpr std::size_t tridiagonal_bytes = 64;

  /// `norm` gives a longer vector a team, unless there are `norms_to_fill_a_device` that
  /// interleave. Both fix the order of a sum.
  static constexpr std::int64_t max_norm_for_a_thread = 128;
  static constexpr std::int64_t norms_to_fill_a_device = 1 << 14;
};

struct HostLinalgTuning {
  /// LU is unrolled up to this order. Each order is a loop to compile.
  static constexpr int max_unrolled_order = 4;
  /// A real `solve` goes further. Beyond this, unrolling gains little and is slow to compile.
  static constexpr int max_unrolled_solve_order = 8;
  /// With more right-hand sides than this, the general loop is faster.
  static constexpr int max_unrolled_right_sides = 8;
  /// A tridiagonal solve keeps this much of each diagonal, which is all of a model's column.
  static constexpr std::size_t tridiagonal_bytes = 2048;
};

}  // namespace kufunc::detail
