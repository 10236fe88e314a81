#pragma once

#include "deflation.hpp"
#include "rotation.hpp"

namespace kufunc::detail {

/// The QR iteration of Demmel and Kahan (1990), as in LAPACK's `bdsqr`. It finds even the smallest
/// singular values of an upper bidiagonal matrix to nearly all digits. It calls
/// `rotate(is_left, i, j, rotation)` for each rotation of two left or right singular vectors.
template <class Rotate>
class BidiagonalQr {
 public:
  static constexpr int basis_count = 2;

  KOKKOS_FORCEINLINE_FUNCTION explicit BidiagonalQr(const Rotate& rotate) : rotate_(rotate) {}

  KOKKOS_FORCEINLINE_FUNCTION bool split(const UnreducedBlock& block) {
    const int last = block.last();
    if (clear_if_negligible(block.e(last - 1), Kokkos::abs(block.d(last)))) return true;

    // This follows the smallest singular value of the rows so far.
    double estimate = Kokkos::abs(block.d(0));
    double smallest = estimate;
    double largest = estimate;
    for (int k = 0; k < last; ++k) {
      if (clear_if_negligible(block.e(k), estimate)) return true;
      const double e = Kokkos::abs(block.e(k));
      const double d = Kokkos::abs(block.d(k + 1));
      estimate = d * (estimate / (estimate + e));
      smallest = Kokkos::min(smallest, estimate);
      largest = Kokkos::max(largest, Kokkos::max(d, e));
    }
    // A shift adds rounding errors of the largest value's size to all values.
    may_shift_ = largest < 32.0 * (last + 1) * smallest;
    return false;
  }

  KOKKOS_FORCEINLINE_FUNCTION void sweep(const UnreducedBlock& block) const {
    if (may_shift_) {
      sweep_with_shift(block);
    } else {
      sweep_without_shift(block);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static bool clear_if_negligible(double& e, double value) {
    // A sweep over equal singular values leaves a few roundings in e.
    constexpr double tolerance = 6 * Kokkos::Experimental::epsilon_v<double>;
    if (Kokkos::abs(e) > tolerance * value && !is_subnormal(Kokkos::abs(e))) return false;
    e = 0;
    return true;
  }

  /// The smaller singular value of the last two rows and columns.
  KOKKOS_FORCEINLINE_FUNCTION static double shift_for(const UnreducedBlock& block) {
    const double above = Kokkos::abs(block.d(block.last() - 1));
    const double below = Kokkos::abs(block.d(block.last()));
    const double e = block.e(block.last() - 1);
    const double larger = (length_of(above + below, e) + length_of(above - below, e)) / 2;
    return above / larger * below;
  }

  KOKKOS_FORCEINLINE_FUNCTION void sweep_with_shift(const UnreducedBlock& block) const {
    const int last = block.last();
    const double shift = shift_for(block);
    const double top = block.d(0);
    double f = (Kokkos::abs(top) - shift) * (Kokkos::copysign(1.0, top) + shift / top);
    double bulge = block.e(0);
    for (int k = 0; k < last; ++k) {
      const Rotation right(f, bulge);
      if (k > 0) block.e(k - 1) = right.length;
      double d = block.d(k);
      f = block.e(k);
      right.apply(d, f);

      const Rotation left(d, right.s * block.d(k + 1));
      block.d(k) = left.length;
      block.d(k + 1) *= right.c;
      left.apply(f, block.d(k + 1));
      if (k + 1 < last) {
        bulge = left.s * block.e(k + 1);
        block.e(k + 1) *= left.c;
      }
      rotate_vectors(block, k, left, right);
    }
    block.e(last - 1) = f;
  }

  /// This subtracts nothing, so every entry keeps its relative accuracy.
  KOKKOS_FORCEINLINE_FUNCTION void sweep_without_shift(const UnreducedBlock& block) const {
    const int last = block.last();
    Rotation left;
    Rotation right;
    for (int k = 0; k < last; ++k) {
      right = Rotation(block.d(k) * right.c, block.e(k));
      if (k > 0) block.e(k - 1) = left.s * right.length;
      left = Rotation(left.c * right.length, block.d(k + 1) * right.s);
      block.d(k) = left.length;
      rotate_vectors(block, k, left, right);
    }
    const double rest = block.d(last) * right.c;
    block.d(last) = rest * left.c;
    block.e(last - 1) = rest * left.s;
  }

  /// A block that is numbered from its last row is upper bidiagonal only when transposed.
  KOKKOS_FORCEINLINE_FUNCTION void rotate_vectors(const UnreducedBlock& block, int k,
                                                  const Rotation& left,
                                                  const Rotation& right) const {
    const bool is_transposed = block.is_reversed();
    rotate_(true, block.row(k), block.row(k + 1), is_transposed ? right : left);
    rotate_(false, block.row(k), block.row(k + 1), is_transposed ? left : right);
  }

  const Rotate& rotate_;
  bool may_shift_ = false;
};

}  // namespace kufunc::detail
