#pragma once

#include "matrices.hpp"
#include "reflector.hpp"

namespace kufunc::detail {

/// Householder QR, with LAPACK's signs. `columns` has a row for each column of the m x n matrix,
/// and `vectors` has room for n + min(m, n) + m numbers.
struct Qr {
  KOKKOS_FUNCTION void operator()(const MatrixRef& a, const MatrixRef& q, const MatrixRef& r,
                                  ScratchMatrix<double> columns,
                                  ScratchMatrix<double> vectors) const {
    const int m = a.rows();
    const int n = a.columns();
    const int steps = Kokkos::min(m, n);
    double* const scales = vectors.data;
    double* const tau = scales + n;
    double* const spare = tau + steps;
    const auto column = [&](int j) { return [x = columns[j]](int i) -> double& { return x[i]; }; };

    // Scaling a column leaves Q as it is.
    bool is_finite = true;
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < m; ++i) columns[j][i] = a.get<double>(i, j);
      scales[j] = rescale(columns[j], m, is_finite);
    }

    for (int k = 0; k < steps; ++k) {
      tau[k] = store_reflector(k, m, column(k));
      for (int j = k + 1; j < n; ++j) apply_reflector(k, m, column(k), tau[k], columns[j]);
    }

    for (int j = 0; j < n; ++j) {
      const double inverse = 1 / scales[j];
      for (int i = 0; i < steps; ++i)
        r.set(i, j, i <= j ? columns[j][i] * inverse : 0.0, is_finite);
    }
    for (int j = 0; j < steps; ++j) {
      set_unit_vector(spare, m, j);
      for (int k = j; k >= 0; --k) apply_reflector(k, m, column(k), tau[k], spare);
      for (int i = 0; i < m; ++i) q.set(i, j, spare[i], is_finite);
    }
  }
};

}  // namespace kufunc::detail
