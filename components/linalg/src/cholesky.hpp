#pragma once

#include <kufunc/linalg/detail/numbers.hpp>

#include "sub_team.hpp"

namespace kufunc::detail {

/// Computes one column of the factor at a time, with a thread for each row.
template <class T>
struct Cholesky {
  /// The diagonal goes after the rows' ends, since all threads read the entry that it would
  /// replace.
  static Shape scratch(std::int64_t n) { return padded_shape(n, n + 1); }

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& l, ScratchMatrix<T> rows) const {
    const int n = a.rows();
    load_matrix<T, true>(team, a, [&](int i, int j, const T& value) { rows[i][j] = value; });
    team.sync();

    bool is_definite = true;
    for (int k = 0; k < n; ++k) {
      const T* const leading = rows[k];
      double square = Kokkos::real(leading[k]);
      for (int j = 0; j < k; ++j) square -= squared_modulus(leading[j]);
      is_definite = is_definite && square > 0;
      const double diagonal = Kokkos::sqrt(square);
      if (team.rank == 0) rows[k][n] = diagonal;

      for (int i = k + 1 + team.rank; i < n; i += team.size) {
        T* const row = rows[i];
        T sum = row[k];
        for (int j = 0; j < k; ++j) sum -= row[j] * conjugated(leading[j]);
        row[k] = sum / diagonal;
      }
      team.sync();
    }
    store_matrix<T>(team, l, is_definite, [&](int i, int j) { return rows[i][i == j ? n : j]; });
  }
};

/// The same steps for a small real matrix, on one thread and in registers.
template <int N>
struct UnrolledCholesky {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const MatrixRef& a, const MatrixRef& l) const {
    double rows[N][N]{};
    bool is_definite = true;
    KUFUNC_UNROLL
    for (int entry = 0; entry < N * N; ++entry) {
      const int i = entry / N;
      const int k = entry % N;
      if (k > i) continue;
      auto sum = a.get<double>(i, k);
      KUFUNC_UNROLL
      for (int j = 0; j < k; ++j) sum -= rows[i][j] * rows[k][j];
      is_definite = is_definite && (k < i || sum > 0);
      rows[i][k] = k < i ? sum / rows[k][k] : Kokkos::sqrt(sum);
    }
    KUFUNC_UNROLL
    for (int entry = 0; entry < N * N; ++entry)
      l.set(entry / N, entry % N, rows[entry / N][entry % N], is_definite);
  }
};

}  // namespace kufunc::detail
