#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// A vendor's LAPACK gets the matrices whose sides are both at least `side`. On a device, where it
/// takes one after another, it also gets a stack in which a matrix has `elements_per_matrix` for
/// each matrix that there is. Both are where the two ways take the same time.
struct LapackThreshold {
  std::int64_t side;
  std::int64_t elements_per_matrix = 0;
};

struct LapackThresholds {
  LapackThreshold elimination;
  LapackThreshold cholesky;
  LapackThreshold eigh;
  LapackThreshold qr;
  LapackThreshold svd;
  LapackThreshold lstsq;
};

/// The factorisations and solvers on a device. The numbers were measured on an NVIDIA H100.
struct DeviceLinalgTuning {
  /// LU is unrolled, on one thread, up to this order. Each order is a kernel to compile.
  static constexpr int max_unrolled_order = 4;
  /// A real `solve` is the commonest call, and is unrolled for as long as that wins, which is
  /// until a matrix fills a thread's registers.
  static constexpr int max_unrolled_solve_order = 10;
  /// With more right-hand sides than this, a sub-team solves them side by side.
  static constexpr int max_unrolled_right_sides = 8;

  /// For real matrices in the registers of a grid of threads.
  struct Tiles {
    /// A tile of this side takes half of a thread's registers, and a whole team has 16 x 16 of
    /// them.
    static constexpr int side = 8;
    static constexpr int max_order = 128;
    /// Smaller matrices are too short to be read well by a grid, but for `lstsq`, whose other way
    /// has far more work.
    static constexpr int min_order = 5;
    static constexpr int min_fitted_rows = 3;
    /// Up to this order, threads would read too little of each row together, and so take smaller
    /// tiles, unless the matrices interleave.
    static constexpr int small_side = 4;
    static constexpr int max_small_order = 20;
    /// In these ranges of orders, LU takes tiles of this side unless they need more padding.
    /// Between the ranges, grids of the usual tiles fit a multiprocessor better.
    static constexpr int medium_side = 6;
    static constexpr std::array<std::array<int, 2>, 2> medium_orders{{{11, 72}, {89, 96}}};
    /// In scratch, LU is about as fast. Tiles win from this order on, if the matrix fills them but
    /// for so many rows.
    static constexpr int min_filled_order = 11;
    static constexpr int max_spare_rows = 1;
    /// A thread has room for this many right-hand sides beside its tile.
    static constexpr int right_sides = 2;
    /// `lstsq` factors its matrix up to this many times, for a few right-hand sides each.
    static constexpr int max_fitting_passes = 4;
    /// `eigh` takes tiles from this order on. Their QR iteration takes as long for one matrix as
    /// for hundreds, so the vendor's library keeps the stacks of large ones that are shorter than
    /// this.
    static constexpr int min_eigh_order = 22;
    static constexpr std::int64_t min_eigh_stack = 384;
    /// Small teams wait less at barriers, so a team is the smallest that fills its warps this well.
    static constexpr int min_team_threads = 64;
    static constexpr int min_busy_percent = 90;
    /// A team takes this many matrices that interleave, if it can, which fill a cache line.
    static constexpr int interleaved_matrices = 16;
    /// Reflections have more barriers, which favour smaller teams.
    static constexpr int interleaved_reflected_matrices = 8;
    /// Each kernel gets the registers that leave room for this many teams. Only `cholesky` does
    /// without whole tiles.
    static constexpr unsigned whole_teams(int own_side) {
      if (own_side == medium_side) return 2;
      return own_side == side ? 1 : 3;
    }
    static constexpr unsigned cholesky_teams(int own_side) { return own_side == side ? 2 : 4; }
  };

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

  /// A thread keeps this much of each diagonal of a tridiagonal system in registers.
  static constexpr std::size_t tridiagonal_bytes = 64;

  /// A system is solved in scratch if it takes from so many bytes there to so many, by how the
  /// systems lie. A smaller one fits a thread's registers, and of larger ones too few fit in
  /// scratch.
  static constexpr std::array<std::int64_t, 2> contiguous_tridiagonal_bytes{400, 5200};
  static constexpr std::array<std::int64_t, 2> interleaved_tridiagonal_bytes{1000, 2600};
  /// One of these solves the system, and all move it.
  static constexpr int tridiagonal_threads = 2;

  /// The QR iteration has a pass of its own between these orders. Smaller matrices are many enough
  /// in scratch, and the diagonals of a larger one would not fit there.
  static constexpr std::int64_t min_order_in_passes = 4;
  static constexpr std::int64_t max_order_in_passes = 1024;
  /// With vectors, shorter logs cost more to write and to read than the pass saves.
  static constexpr std::int64_t min_logged_order_in_passes = 14;
  /// Each piece of a stack waits for a whole iteration, so the passes get a large workspace.
  static constexpr std::int64_t max_checkpoint_bytes = 512 << 20;
  /// A log has room for so many sweeps over the whole matrix, which is a third more than is usual.
  static constexpr std::int64_t logged_sweeps(std::int64_t n) { return 3 * n / 2 + 2; }
  /// Threads that iterate side by side wait for each other, so they are spread over this many
  /// teams.
  static constexpr std::int64_t iterating_teams = 512;

  static constexpr LapackThresholds lapack{.elimination = {2048, 1 << 15},
                                           .cholesky = {2048, 1 << 14},
                                           .eigh = {96, 1 << 12},
                                           .qr = {1024, 1 << 12},
                                           .svd = {1024, 1 << 14},
                                           .lstsq = {2048, 1 << 17}};
  /// A thinner matrix has little arithmetic, and cuSOLVER's errors grow with its height.
  static constexpr std::int64_t min_vendor_side = 8;
  /// cuSOLVER's workspace for `eigh` is half a megabyte and more for each matrix of a batch.
  static constexpr std::int64_t max_vendor_batch = 512;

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

  static constexpr LapackThresholds lapack{
      .elimination = {64}, .cholesky = {64}, .eigh = {64}, .qr = {48}, .svd = {48}, .lstsq = {384}};
  /// A substitution also needs this many right-hand sides.
  static constexpr std::int64_t min_lapack_sides = 8;
  /// LAPACK's own threads gain little on a smaller matrix.
  static constexpr std::int64_t min_shared_elements = 1 << 16;
};

}  // namespace kufunc::detail
