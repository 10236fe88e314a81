#pragma once

#include "bidiagonal.hpp"
#include "bidiagonal_qr.hpp"

namespace kufunc::detail {

/// The singular value decomposition, by Golub and Kahan's method. A wide matrix is transposed, so
/// here m is the longer side and n the shorter. The scratch is:
///
/// - `work`, with n rows of m numbers, for the matrix;
/// - `lefts` and `rights`, with a row for each singular vector, or empty for the values alone;
/// - `steps`, with 2n elements, and `spare`, with m + n.
struct Svd {
  KOKKOS_FUNCTION void operator()(const MatrixRef& a, const MatrixRef& u, const MatrixRef& s,
                                  const MatrixRef& vt, ScratchMatrix<double> work,
                                  ScratchMatrix<double> lefts, ScratchMatrix<double> rights,
                                  ScratchMatrix<Bidiagonal::Step> steps,
                                  ScratchMatrix<double> spare) const {
    const int m = work.pitch;
    const int n = work.rows;
    const bool is_wide = a.rows() < a.columns();
    double* const values = spare.data;

    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < m; ++i) work[j][i] = a.get<double>(is_wide ? j : i, is_wide ? i : j);
    }
    bool is_solved = true;
    const double scale = rescale(work.data, n * m, is_solved);
    const Bidiagonal reduced(work, m, n, steps.data, values);
    if (lefts.rows > 0) reduced.form_vectors(lefts, rights);
    const auto rotate = [&](bool is_left, int j, int k, Rotation rotation) {
      const ScratchMatrix<double> vectors = is_left ? lefts : rights;
      for (int i = 0; i < vectors.pitch; ++i) rotation.apply(vectors[j][i], vectors[k][i]);
    };
    is_solved = is_solved && iterate(reduced, n, values, rotate);

    // The values are negated, so that they sort into falling order.
    for (int k = 0; k < n; ++k) {
      for (int i = 0; values[k] < 0 && i < rights.pitch; ++i) rights[k][i] = -rights[k][i];
      values[k] = -Kokkos::abs(values[k]);
    }
    for (int k = 0; k < Kokkos::max(n, lefts.rows); ++k) {
      const int index = is_solved && k < n ? sorted_index(values, n, k) : k;
      if (k < n) s.set(index, 0, -values[k] / scale, is_solved);
      write_vector(lefts, k, is_wide, u, vt, index, is_solved);
      write_vector(rights, k, !is_wide, u, vt, index, is_solved);
    }
  }

  /// Writes vector k, if there is one, as a row of `vt` or else as a column of `u`.
  KOKKOS_FORCEINLINE_FUNCTION static void write_vector(ScratchMatrix<double> vectors, int k,
                                                       bool as_row, const MatrixRef& u,
                                                       const MatrixRef& vt, int index,
                                                       bool is_solved) {
    if (k >= vectors.rows) return;
    for (int i = 0; i < vectors.pitch; ++i) {
      if (as_row) {
        vt.set(index, i, vectors[k][i], is_solved);
      } else {
        u.set(i, index, vectors[k][i], is_solved);
      }
    }
  }

  /// Leaves the singular values, with either sign, in `values`. Returns whether it converged.
  template <class Rotate>
  KOKKOS_FORCEINLINE_FUNCTION static bool iterate(const Bidiagonal& reduced, int n, double* values,
                                                  const Rotate& rotate) {
    for (int k = 0; k < n; ++k) {
      values[k] = reduced.diagonal(k);
      values[n + k] = reduced.off_diagonal(k);
    }
    BidiagonalQr<Rotate> method(rotate);
    return deflate(values, values + n, n, method);
  }
};

}  // namespace kufunc::detail
