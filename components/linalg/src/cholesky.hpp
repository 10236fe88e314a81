#pragma once

#include <kufunc/backend/tuning/linalg_tuning.hpp>
#include <kufunc/linalg/detail/numbers.hpp>

#include "sub_team.hpp"

namespace kufunc::detail {

/// Computes one column of the factor at a time, with a thread for each row. The earlier columns
/// are subtracted from a *panel* of four at once, so that each load serves four sums.
template <class T>
struct Cholesky {
  static constexpr int panel = DeviceLinalgTuning::panel_width;

  /// The diagonal goes after the rows' ends, since all threads read the entry that it would
  /// replace.
  static Shape scratch(std::int64_t n) { return padded_shape(n, n + 1); }

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& l, ScratchMatrix<T> work) const {
    const auto rows = with_own_rows<Threads>(work);
    const int n = a.rows();
    load_matrix<T, true>(team, a, [&](int i, int j, const T& value) {
      if (j <= i) rows[i][j] = value;
    });
    team.sync();

    bool is_definite = true;
    for (int k = 0; k < n; ++k) {
      const int first = k / panel * panel;
      if (k == first && k > 0) subtract_earlier(team, rows, first);
      const auto leading = rows[k];
      double square = Kokkos::real(leading[k]);
      KUFUNC_DO_NOT_UNROLL
      for (int j = first; j < k; ++j) square -= squared_modulus(leading[j]);
      is_definite = is_definite && square > 0;
      const double diagonal = Kokkos::sqrt(square);
      if (team.rank == 0) leading[n] = diagonal;

      for (int i = k + 1 + team.rank; i < n; i += team.size) {
        const auto row = rows[i];
        T sum = row[k];
        KUFUNC_DO_NOT_UNROLL
        for (int j = first; j < k; ++j) sum -= row[j] * conjugated(leading[j]);
        row[k] = sum / diagonal;
      }
      team.sync();
    }
    store_matrix<T>(team, l, is_definite,
                    [&](int i, int j) { return j > i ? T{} : rows[i][i == j ? n : j]; });
  }

  template <class Threads, class Rows>
  KOKKOS_FORCEINLINE_FUNCTION static void subtract_earlier(const Threads& team, Rows rows,
                                                           int first) {
    const int last = rows.rows - 1;
    for (int i = first + team.rank; i <= last; i += team.size) {
      const auto row = rows[i];
      Kokkos::Array<T, panel> sums;
      KUFUNC_UNROLL
      for (int k = 0; k < panel; ++k) sums[k] = row[Kokkos::min(first + k, i)];
      KUFUNC_UNROLL_BY(4)
      for (int j = 0; j < first; ++j) {
        KUFUNC_UNROLL
        for (int k = 0; k < panel; ++k)
          sums[k] -= row[j] * conjugated(rows[Kokkos::min(first + k, last)][j]);
      }
      KUFUNC_UNROLL
      for (int k = 0; k < panel; ++k) {
        if (first + k <= i) row[first + k] = sums[k];
      }
    }
    team.sync();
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
