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

/// On a device a division is most of the work, so a real pivot has one reciprocal for both of its
/// uses. One that is too far from 1 for that is kept as it is, and is thus told from a reciprocal.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool has_reciprocal([[maybe_unused]] const T& pivot) {
  KOKKOS_IF_ON_DEVICE((if constexpr (Real<T>) {
    return Kokkos::abs(pivot) >= 0x1p-500 && Kokkos::abs(pivot) <= 0x1p500;
  }))
  return false;
}

/// A swap gives a pivot's row a second entry above the diagonal.
template <class T>
struct TridiagonalRow {
  T diagonal;  ///< in a pivot's row, its reciprocal if it has one
  T upper;
  T second;
  T side;

  /// The unknown of a pivot's row, from the two that follow it.
  template <bool HasReciprocal = false>
  KOKKOS_FORCEINLINE_FUNCTION T solve(const T& next, const T& after_next) const {
    const T rest = side - second * after_next - upper * next;
    if (HasReciprocal || has_reciprocal(diagonal)) [[likely]]
      return rest * diagonal;
    return diagonal == T{} ? no_answer<T>() : quotient_of(rest, diagonal);
  }
};

/// The first row that is not yet a pivot's, from its diagonal on.
template <class T>
struct TridiagonalFront {
  T diagonal;
  T upper;
  T side;
  int row;

  /// Returns the pivot's row, and moves down by one.
  KOKKOS_FORCEINLINE_FUNCTION TridiagonalRow<T> eliminate(const TridiagonalRow<T>& below) {
    const TridiagonalRow<T> above{diagonal, upper, T{}, side};
    const bool swaps = rough_modulus(below.diagonal) > rough_modulus(above.diagonal);
    TridiagonalRow<T> pivot = swaps ? below : above;
    const TridiagonalRow<T> other = swaps ? above : below;
    T factor;
    if (has_reciprocal(pivot.diagonal)) [[likely]] {
      // The correction makes an exact quotient exact, which a singular matrix needs to be found.
      const double divisor = Kokkos::real(pivot.diagonal);
      const double reciprocal = 1 / divisor;
      const double rough = Kokkos::real(other.diagonal) * reciprocal;
      factor = Kokkos::fma(Kokkos::fma(-rough, divisor, Kokkos::real(other.diagonal)), reciprocal,
                           rough);
      pivot.diagonal = reciprocal;
    } else {
      factor = quotient_of(other.diagonal, pivot.diagonal);
    }
    *this = {other.upper - factor * pivot.upper, other.second - factor * pivot.second,
             other.side - factor * pivot.side, row + 1};
    return pivot;
  }
};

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

  using Front = TridiagonalFront<T>;
  using Row = TridiagonalRow<T>;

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
      if (k < count) rows[k] = front.eliminate(rows[k]);
    }
  }

  /// A device's loops have a fixed length, which keeps the rows in registers.
  KOKKOS_FORCEINLINE_FUNCTION static int loop_length([[maybe_unused]] int count) {
    KOKKOS_IF_ON_HOST((return count;))
    KOKKOS_IF_ON_DEVICE((return BlockRows;))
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
      const T unknown = row.solve(next_, after_next_);
      after_next_ = next_;
      next_ = unknown;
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
