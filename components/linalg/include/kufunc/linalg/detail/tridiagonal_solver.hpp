#pragma once

#include <kufunc/backend/tuning/linalg_tuning.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/linalg/detail/scaling.hpp>

#include <cstdint>

// Gaussian elimination of a tridiagonal system with partial pivoting, as in LAPACK's `gtsv`, on one
// thread. It changes no input and has no scratch, so that any kernel can call it.
//
// The back substitution needs the pivots' rows in reverse, and only a block of them fits in a
// thread. So the elimination leaves marks from which it can resume, and repeats each block when its
// turn comes. With blocks of 8, a system of 20 rows leaves marks at rows 0, 8 and 16, and then
// solves rows 16 to 19, 8 to 15 and 0 to 7. If the marks would run out, they halve the rest
// instead.
namespace kufunc::detail {

inline constexpr std::int64_t max_tridiagonal_rows = 1 << 30;

enum class Band : std::uint8_t { lower, diagonal, upper, side };

/// `read(Band, i)` gives an entry as a `T`, and `write(i, x)` stores an unknown. That may replace
/// the right-hand side. A pivot of zero, or a NaN, spreads NaN to all unknowns.
template <class T, int BlockRows, class Read, class Write>
class TridiagonalSolver {
 public:
  KOKKOS_FORCEINLINE_FUNCTION TridiagonalSolver(int n, const Read& read, const Write& write)
      : n_(n), read_(read), write_(write) {}

  KOKKOS_FORCEINLINE_FUNCTION void solve() {
    Uninitialized<Front, max_marks> marks;
    marks.items[0] = Front{read_(Band::diagonal, 0), n_ > 1 ? read_(Band::upper, 0) : T{},
                           read_(Band::side, 0), 0};
    for (int top = 0, end = n_; top >= 0; --top) {
      Front front = marks.items[top];
      while (end - front.row > BlockRows) {
        const int blocks = (end - front.row + BlockRows - 1) / BlockRows;
        const int stop = front.row + BlockRows * (blocks < max_marks - top ? 1 : blocks / 2);
        while (front.row < stop) {
          Uninitialized<Row, BlockRows> rows;
          eliminate_block(front, BlockRows, rows.items);
        }
        marks.items[++top] = front;
      }
      solve_block(front, end);
      end = front.row;
    }
    write_(0, next_);
  }

 private:
  static constexpr int max_marks = 32;

  /// The first row that is not yet a pivot's, from its diagonal on.
  struct Front {
    T diagonal;
    T upper;
    T side;
    int row;
  };

  /// A swap gives a pivot's row a second entry above the diagonal.
  struct Row {
    T diagonal;
    T upper;
    T second;
    T side;
  };

  /// Moves the front down by `count` rows, and gives their pivots' rows. It loads them all first,
  /// since on a device no load may pass a division.
  KOKKOS_FORCEINLINE_FUNCTION void eliminate_block(Front& front, int count, Row* rows) const {
    const int first = front.row + 1;
    KUFUNC_UNROLL
    for (int k = 0; k < loop_length(count); ++k) {
      const int i = first + k;
      rows[k] = k >= count || i == n_ ? Row{}
                                      : Row{read_(Band::lower, i - 1), read_(Band::diagonal, i),
                                            upper_of(i), read_(Band::side, i)};
    }
    KUFUNC_UNROLL
    for (int k = 0; k < loop_length(count); ++k) {
      if (k < count) rows[k] = eliminate(front, rows[k]);
    }
  }

  /// A device's loops have a fixed length, which keeps the rows in registers.
  KOKKOS_FORCEINLINE_FUNCTION static int loop_length([[maybe_unused]] int count) {
    KOKKOS_IF_ON_HOST((return count;))
    KOKKOS_IF_ON_DEVICE((return BlockRows;))
  }

  /// Returns the pivot's row, and moves the front down by one.
  KOKKOS_FORCEINLINE_FUNCTION static Row eliminate(Front& front, const Row& below) {
    const Row above{front.diagonal, front.upper, T{}, front.side};
    const bool swaps = rough_modulus(below.diagonal) > rough_modulus(above.diagonal);
    const Row pivot = swaps ? below : above;
    const Row other = swaps ? above : below;
    const T factor = quotient_of(other.diagonal, pivot.diagonal);
    front = {other.upper - factor * pivot.upper, other.second - factor * pivot.second,
             other.side - factor * pivot.side, front.row + 1};
    return pivot;
  }

  KOKKOS_FORCEINLINE_FUNCTION T upper_of(int i) const {
    return i + 1 < n_ ? read_(Band::upper, i) : T{};
  }

  /// Each unknown is written a step late, since the block above still has to read that row.
  KOKKOS_FORCEINLINE_FUNCTION void solve_block(Front front, int end) {
    const int first = front.row;
    Uninitialized<Row, BlockRows> rows;
    eliminate_block(front, end - first, rows.items);
    KUFUNC_UNROLL
    for (int k = loop_length(end - first) - 1; k >= 0; --k) {
      if (first + k >= end) continue;
      const Row& row = rows.items[k];
      if (first + k + 1 < n_) write_(first + k + 1, next_);
      const T rest = row.side - row.second * after_next_ - row.upper * next_;
      after_next_ = next_;
      next_ = row.diagonal == T{} ? no_answer<T>() : quotient_of(rest, row.diagonal);
    }
  }

  int n_;
  const Read& read_;
  const Write& write_;
  T next_{};
  T after_next_{};
};

/// Solves a system of at least one row, in double precision.
template <class T, class Read, class Write>
KOKKOS_FORCEINLINE_FUNCTION void solve_tridiagonal_system(int n, const Read& read,
                                                          const Write& write) {
  KOKKOS_IF_ON_DEVICE((constexpr int rows = DeviceLinalgTuning::tridiagonal_bytes / sizeof(T);
                       TridiagonalSolver<T, rows, Read, Write>(n, read, write).solve();))
  KOKKOS_IF_ON_HOST((constexpr int rows = HostLinalgTuning::tridiagonal_bytes / sizeof(T);
                     TridiagonalSolver<T, rows, Read, Write>(n, read, write).solve();))
}

}  // namespace kufunc::detail
