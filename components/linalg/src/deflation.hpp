#pragma once

#include <kufunc/backend/hints.hpp>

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

/// Makes the matrix diagonal, a sweep at a time. `method.split(block)` clears negligible entries of
/// e, and returns whether there were any; if not, `method.sweep(block)` follows. A sweep starts
/// from the block's larger end, since it keeps small values only that way.
class Deflation {
 public:
  /// This is LAPACK's allowance; two or three are usual.
  static constexpr int sweeps_per_value = 30;

  KOKKOS_FORCEINLINE_FUNCTION Deflation(double* d, double* e, int n)
      : d_(d), e_(e), last_(n - 1), swept_first_(n), sweeps_left_(sweeps_per_value * n) {}

  KOKKOS_FORCEINLINE_FUNCTION bool is_diagonal() const { return last_ <= 0; }

  /// The block of the last sweep.
  KOKKOS_FORCEINLINE_FUNCTION UnreducedBlock swept() const {
    return {d_, e_, swept_first_, last_, is_reversed_};
  }

  /// Returns false if there is nothing more to do, or to hope for.
  template <class Method>
  KOKKOS_FORCEINLINE_FUNCTION bool sweep(Method& method) {
    UnreducedBlock block;
    int first = 0;
    do {
      while (last_ > 0 && e_[last_ - 1] == 0) --last_;
      if (is_diagonal()) return false;
      // Searching from the front needs no branch, so its loads overlap.
      first = 0;
      KUFUNC_UNROLL_BY(4)
      for (int k = 1; k < last_; ++k) first = e_[k - 1] == 0 ? k : first;
      // Turning round within a block would undo the progress at its end.
      if (last_ < swept_first_) is_reversed_ = Kokkos::abs(d_[first]) < Kokkos::abs(d_[last_]);
      block = UnreducedBlock(d_, e_, first, last_, is_reversed_);
    } while (method.split(block));
    if (--sweeps_left_ < 0) return false;
    swept_first_ = first;
    method.sweep(block);
    return true;
  }

 private:
  double* d_;
  double* e_;
  int last_;
  int swept_first_;
  int sweeps_left_;
  bool is_reversed_ = false;
};

}  // namespace kufunc::detail
