#pragma once

#include <algorithm>
#include <array>

#include "reflector.hpp"
#include "sub_team.hpp"

namespace kufunc::detail {

/// Householder QR, with LAPACK's signs, and a thread for each column. The extents of `q` and `r`
/// say whether it is reduced or complete.
template <class T>
struct Qr {
  /// After each column of the matrix come its reflection's factor, and its scale.
  static std::array<Shape, 2> scratch(std::int64_t m, std::int64_t n, std::int64_t q_columns) {
    return {padded_shape(n, m + 2), padded_shape(q_columns, m)};
  }

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& q, const MatrixRef& r,
                                              ScratchMatrix<T> work,
                                              ScratchMatrix<T> work_for_q) const {
    const auto columns = with_own_rows<Threads>(work);
    const auto of_q = with_own_rows<Threads>(work_for_q);
    const int m = a.rows();
    const int n = a.columns();
    const int steps = Kokkos::min(m, n);
    const auto tau = [&](int k) -> T& { return columns[k][m]; };
    const auto inverse_scale = [&](int j) { return Kokkos::real(columns[j][m + 1]); };

    load_matrix<T>(team, a, [&](int i, int j, const T& value) { columns[j][i] = value; });
    team.sync();
    // Scaling a column leaves Q as it is.
    KUFUNC_UNROLL
    for (int j = team.rank; j < n; j += team.size) columns[j][m + 1] = 1 / rescale(columns[j], m);
    team.sync();
    bool is_finite = true;
    for (int j = 0; j < n; ++j) is_finite = is_finite && !Kokkos::isnan(inverse_scale(j));

    KUFUNC_UNROLL
    for (int k = 0; k < steps; ++k) {
      if (team.rank == 0) tau(k) = store_reflector<T>(k, m, columns[k]);
      team.sync();
      KUFUNC_UNROLL
      for (int j = k + 1 + team.rank; j < n; j += team.size)
        apply_reflector(k, m, columns[k], conjugated(tau(k)), columns[j]);
      team.sync();
    }

    KUFUNC_UNROLL
    for (int j = team.rank; j < of_q.rows; j += team.size) {
      set_unit_vector(of_q[j], m, j);
      KUFUNC_UNROLL
      for (int k = Kokkos::min(j, steps - 1); k >= 0; --k)
        apply_reflector(k, m, columns[k], tau(k), of_q[j]);
    }
    team.sync();
    store_matrix<T>(team, q, is_finite, [&](int i, int j) { return of_q[j][i]; });
    store_matrix<T>(team, r, is_finite,
                    [&](int i, int j) { return i <= j ? columns[j][i] * inverse_scale(j) : T{}; });
  }
};

/// With constant extents, the compiler unrolls the loops and keeps the scratch in registers.
struct QrOfOrder3 {
  template <class Stored>
  using Cores = TypeList<Core<const Stored, 3, 3>, Core<Stored, 3, 3>, Core<Stored, 3, 3>>;
  using Scratch = TypeList<>;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const MatrixRef& a, const MatrixRef& q,
                                              const MatrixRef& r) const {
    double work[3 * 5];
    double work_for_q[3 * 3];
    Qr<double>{}(OneThread{}, a, q, r, {work, 3, 5}, {work_for_q, 3, 3});
  }
};

}  // namespace kufunc::detail
