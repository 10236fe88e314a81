#pragma once

#include <kufunc/backend/hints.hpp>

#include "deflation.hpp"
#include "rotation.hpp"

namespace kufunc::detail {

/// The QR iteration on a symmetric tridiagonal matrix.
/// It calls `rotate(true, i, j, rotation)` for each rotation of two eigenvectors.
template <class Rotate>
class TridiagonalQr {
 public:
  static constexpr int basis_count = 1;

  KOKKOS_FORCEINLINE_FUNCTION explicit TridiagonalQr(const Rotate& rotate) : rotate_(rotate) {}

  KOKKOS_FORCEINLINE_FUNCTION static bool split(const UnreducedBlock& block) {
    // Entries vanish at the block's end far more often than anywhere else.
    const auto is_negligible_at = [&](int k) {
      return is_negligible(Kokkos::abs(block.e(k)), Kokkos::abs(block.d(k)),
                           Kokkos::abs(block.d(k + 1)));
    };
    bool may_split = is_negligible_at(block.last() - 1);
    if (may_split) {
      block.e(block.last() - 1) = 0;
      return true;
    }
    // This loop has no branch and no store, so its loads overlap.
    KUFUNC_UNROLL_BY(4)
    for (int k = 0; k + 1 < block.last(); ++k)
      may_split |=
          is_small(Kokkos::abs(block.e(k)), Kokkos::abs(block.d(k)), Kokkos::abs(block.d(k + 1)));
    bool has_split = false;
    for (int k = 0; may_split && k + 1 < block.last(); ++k) {
      if (!is_negligible_at(k)) continue;
      block.e(k) = 0;
      has_split = true;
    }
    return has_split;
  }

  /// The rotations come from the QR factorisation of the shifted matrix, but the diagonal is
  /// rotated without the shift, which would round small entries away. The usual implicit sweep
  /// avoids that too, but its off-diagonal cancels wherever a large entry precedes a small one.
  KOKKOS_FORCEINLINE_FUNCTION void sweep(const UnreducedBlock& block) const {
    const int last = block.last();
    const double shift = wilkinson_shift(block);
    double above = block.d(0);
    double pivot = above - shift;
    Rotation previous;
    for (int k = 0; k < last; ++k) {
      const Rotation rotation(pivot, block.e(k));
      const double c = rotation.c;
      const double s = rotation.s;
      const double e = previous.c * block.e(k);
      const double below = block.d(k + 1);
      if (k > 0) block.e(k - 1) = previous.s * rotation.length;
      block.d(k) = c * (c * above + s * e) + s * (c * e + s * below);
      above = s * (s * above - c * e) + c * (c * below - s * e);
      pivot = c * (below - shift) - s * e;
      rotate_(true, block.row(k), block.row(k + 1), rotation);
      previous = rotation;
    }
    block.d(last) = above;
    // For two rows the shift is an eigenvalue, so only rounding would be left.
    block.e(last - 1) = last == 1 ? 0 : previous.s * pivot;
  }

 private:
  /// The eigenvalue of the last two rows and columns that is nearer to the last entry.
  KOKKOS_FORCEINLINE_FUNCTION static double wilkinson_shift(const UnreducedBlock& block) {
    const int last = block.last();
    const double e = block.e(last - 1);
    const double gap = (block.d(last - 1) - block.d(last)) / 2;
    return block.d(last) - e / (gap + Kokkos::copysign(length_of(gap, e), gap)) * e;
  }

  static constexpr double epsilon = Kokkos::Experimental::epsilon_v<double>;

  /// The arithmetic mean rules out most entries without a root.
  KOKKOS_FORCEINLINE_FUNCTION static bool is_small(double e, double above, double below) {
    return e <= epsilon / 2 * (above + below) + Kokkos::Experimental::norm_min_v<double>;
  }

  /// An entry is compared with the geometric mean of its neighbours, so that a huge neighbour does
  /// not hide its effect on a small one.
  KOKKOS_FORCEINLINE_FUNCTION static bool is_negligible(double e, double above, double below) {
    return is_small(e, above, below) &&
           (is_subnormal(e) || e <= epsilon * Kokkos::sqrt(above) * Kokkos::sqrt(below));
  }

  const Rotate& rotate_;
};

}  // namespace kufunc::detail
