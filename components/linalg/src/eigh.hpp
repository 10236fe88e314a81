#pragma once

#include "tridiagonal.hpp"
#include "tridiagonal_qr.hpp"

namespace kufunc::detail {

/// Eigenvalues and eigenvectors of a Hermitian matrix. The number of sweeps depends on the data, so
/// the sub-team cannot use barriers during them. Instead each thread runs the whole iteration, on
/// its own row of `own`, and rotates its own rows of the eigenvectors. If `v` is empty, one thread
/// finds the eigenvalues alone.
template <class T>
struct Eigh {
  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& w, const MatrixRef& v,
                                              ScratchMatrix<T> work, ScratchMatrix<double> own,
                                              ScratchMatrix<T> q) const {
    const int n = a.rows();
    const int vector_length = v.rows();
    const Tridiagonal<T, Threads> reduced(team, a, work);
    if (team.rank > 0 && team.rank >= vector_length) return;
    if (vector_length > 0) reduced.form_q(q);

    double* const values = own[team.rank];
    const bool is_solved = iterate(reduced, n, values, [&](int j, int k, const Rotation& rotation) {
      for (int i = team.rank; i < vector_length; i += team.size) rotation.apply(q[j][i], q[k][i]);
    });
    for (int k = 0; k < n; ++k) {
      const int index = is_solved ? sorted_index(values, n, k) : k;
      if (team.rank == 0) w.set(index, 0, values[k] / reduced.scale(), is_solved);
      for (int i = team.rank; i < vector_length; i += team.size)
        v.set(i, index, q[k][i], is_solved);
    }
  }

  /// Returns whether there is an answer. `values` has room for 2n numbers.
  template <class Reduced, class Rotate>
  KOKKOS_FORCEINLINE_FUNCTION static bool iterate(const Reduced& reduced, int n, double* values,
                                                  const Rotate& rotate) {
    for (int k = 0; k < n; ++k) {
      values[k] = reduced.diagonal(k);
      values[n + k] = reduced.off_diagonal(k);
    }
    TridiagonalQr<Rotate> method(rotate);
    return reduced.is_finite() && deflate(values, values + n, n, method);
  }
};

}  // namespace kufunc::detail
