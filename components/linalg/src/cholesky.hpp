#pragma once

#include "crew.hpp"
#include "numbers.hpp"

namespace kufunc::detail {

/// One column of the factor at a time, with a thread for each row.
template <class T>
struct Cholesky {
  /// The diagonal goes after the rows' ends, since all threads read the entry that it would
  /// replace.
  static Shape scratch(std::int64_t n) { return lines_shape(n, n + 1); }

  template <class SubTeam, class A, class L, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const SubTeam& crew, const A& a, const L& l,
                                              const Work& work) const {
    const int n = a.extent_int(0);
    const Lines<T> rows = lines_of(work);
    transfer(
        crew, a, [&](int i, int j) { return j <= i ? T(entry(a, i, j)) : T{}; },
        [&](int i, int j, const T& value) { rows[i][j] = value; });
    crew.sync();

    bool is_definite = true;
    for (int k = 0; k < n; ++k) {
      const T* const leading = rows[k];
      double square = Kokkos::real(leading[k]);
      for (int j = 0; j < k; ++j) square -= squared_modulus(leading[j]);
      is_definite = is_definite && square > 0;
      const double diagonal = Kokkos::sqrt(square);
      if (crew.rank == 0) rows[k][n] = diagonal;

      for (int i = k + 1 + crew.rank; i < n; i += crew.size) {
        T* const row = rows[i];
        T sum = row[k];
        for (int j = 0; j < k; ++j) sum -= row[j] * conjugated(leading[j]);
        row[k] = sum / diagonal;
      }
      crew.sync();
    }
    transfer(
        crew, l, [&](int i, int j) { return rows[i][i == j ? n : j]; },
        [&](int i, int j, const T& value) { set_result(entry(l, i, j), value, is_definite); });
  }
};

}  // namespace kufunc::detail
