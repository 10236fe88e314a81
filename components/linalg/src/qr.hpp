#pragma once

#include "crew.hpp"
#include "reflector.hpp"

namespace kufunc::detail {

/// Householder QR, with LAPACK's signs. `work` has a line for each column of the matrix.
struct Qr {
  template <class A, class Out, class Work, class Vector>
  KOKKOS_FUNCTION void operator()(const A& a, const Out& q, const Out& r, const Work& work,
                                  const Vector& scales, const Vector& tau,
                                  const Vector& spare) const {
    const int m = a.extent_int(0);
    const int n = a.extent_int(1);
    const int steps = Kokkos::min(m, n);
    const Lines<double> columns = lines_of(work);
    const auto column = [&](int j) { return [x = columns[j]](int i) -> double& { return x[i]; }; };

    // Scaling a column leaves Q as it is.
    bool is_finite = true;
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < m; ++i) columns[j][i] = entry(a, i, j);
      scales(j) = rescale(columns[j], m, is_finite);
    }

    for (int k = 0; k < steps; ++k) {
      tau(k) = store_reflector(k, m, column(k));
      for (int j = k + 1; j < n; ++j) apply_reflector(k, m, column(k), tau(k), columns[j]);
    }

    for (int j = 0; j < n; ++j) {
      const double inverse = 1 / scales(j);
      for (int i = 0; i < steps; ++i)
        set_result(entry(r, i, j), i <= j ? columns[j][i] * inverse : 0.0, is_finite);
    }
    for (int j = 0; j < steps; ++j) {
      set_unit_vector(spare.data(), m, j);
      for (int k = j; k >= 0; --k) apply_reflector(k, m, column(k), tau(k), spare.data());
      for (int i = 0; i < m; ++i) set_result(entry(q, i, j), spare(i), is_finite);
    }
  }
};

}  // namespace kufunc::detail
