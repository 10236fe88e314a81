#pragma once

#include <Kokkos_Core.hpp>

// What the QR iterations on tridiagonal and on bidiagonal matrices share. Such a matrix is a
// diagonal d and an off-diagonal e, and zeros in e split it into blocks.
namespace kufunc::detail {

/// A block without such zeros, numbered from either of its ends.
class UnreducedBlock {
 public:
  UnreducedBlock() = default;

  KOKKOS_FORCEINLINE_FUNCTION UnreducedBlock(double* d, double* e, int first, int last,
                                             bool is_reversed)
      : d_(d),
        e_(e),
        origin_(is_reversed ? last : first),
        step_(is_reversed ? -1 : 1),
        last_(last - first) {}

  KOKKOS_FORCEINLINE_FUNCTION int last() const { return last_; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_reversed() const { return step_ < 0; }

  /// Where the block's row k is in the whole matrix.
  KOKKOS_FORCEINLINE_FUNCTION int row(int k) const { return origin_ + step_ * k; }

  KOKKOS_FORCEINLINE_FUNCTION double& d(int k) const { return d_[row(k)]; }
  /// The entry that joins rows k and k + 1.
  KOKKOS_FORCEINLINE_FUNCTION double& e(int k) const { return e_[row(k) - int{is_reversed()}]; }

 private:
  double* d_ = nullptr;
  double* e_ = nullptr;
  int origin_ = 0;
  int step_ = 1;
  int last_ = 0;
};

/// Makes the matrix diagonal, and returns whether that succeeded. `method.split(block)` clears
/// negligible entries of e, and returns whether there were any; if not, `method.sweep(block)`
/// follows. A sweep starts from the block's larger end, since it keeps small values only that way.
template <class Method>
KOKKOS_FORCEINLINE_FUNCTION bool deflate(double* d, double* e, int n, Method& method) {
  int last = n - 1;
  int swept_first = n;
  bool is_reversed = false;
  // This is LAPACK's allowance; two or three sweeps for each value are usual.
  for (int sweeps_left = 30 * n; sweeps_left >= 0; --sweeps_left) {
    UnreducedBlock block;
    int first = 0;
    do {
      while (last > 0 && e[last - 1] == 0) --last;
      if (last <= 0) return true;
      first = last - 1;
      while (first > 0 && e[first - 1] != 0) --first;
      // Turning round within a block would undo the progress at its end.
      if (last < swept_first) is_reversed = Kokkos::abs(d[first]) < Kokkos::abs(d[last]);
      block = UnreducedBlock(d, e, first, last, is_reversed);
    } while (method.split(block));
    swept_first = first;
    method.sweep(block);
  }
  return false;
}

/// The index at which `values[k]` would stand in rising order.
KOKKOS_INLINE_FUNCTION int sorted_index(const double* values, int n, int k) {
  int index = 0;
  for (int i = 0; i < n; ++i)
    index += values[i] < values[k] || (values[i] == values[k] && i < k) ? 1 : 0;
  return index;
}

}  // namespace kufunc::detail
