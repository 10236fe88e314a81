#pragma once

#include "tridiagonal.hpp"
#include "tridiagonal_qr.hpp"

namespace kufunc::detail {

/// Eigenvalues and eigenvectors of a Hermitian matrix. The number of sweeps depends on the data, so
/// the crew cannot meet at barriers during them. Instead each thread runs the whole iteration, on
/// its own line of `own`, and turns its own rows of the eigenvectors.
template <class T>
struct Eigh {
  template <class SubTeam, class A, class W, class V, class Work, class Own>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const SubTeam& crew, const A& a, const W& w,
                                              const V& v, const Work& work, const Own& own,
                                              const Work& vectors) const {
    const int n = a.extent_int(0);
    const Tridiagonal<T, SubTeam> reduced(crew, a, lines_of(work));
    if (crew.rank >= n) return;
    const Lines<T> q = lines_of(vectors);
    reduced.form_q(q);

    double* const values = lines_of(own)[crew.rank];
    const bool is_solved = iterate(reduced, n, values, [&](int j, int k, const Rotation& rotation) {
      for (int i = crew.rank; i < n; i += crew.size) rotation.apply(q[j][i], q[k][i]);
    });
    for (int k = 0; k < n; ++k) {
      const int place = is_solved ? sorted_place(values, n, k) : k;
      if (crew.rank == 0) set_result(entry(w, place), values[k] / reduced.scale(), is_solved);
      for (int i = crew.rank; i < n; i += crew.size)
        set_result(entry(v, i, place), q[k][i], is_solved);
    }
  }

  /// The eigenvalues alone.
  template <class SubTeam, class A, class W, class Work, class Own>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const SubTeam& crew, const A& a, const W& w,
                                              const Work& work, const Own& own) const {
    const int n = a.extent_int(0);
    const Tridiagonal<T, SubTeam> reduced(crew, a, lines_of(work));
    if (crew.rank > 0) return;
    double* const values = own.data();
    const bool is_solved = iterate(reduced, n, values, [](int, int, const Rotation&) {});
    for (int k = 0; k < n; ++k) {
      set_result(entry(w, is_solved ? sorted_place(values, n, k) : k), values[k] / reduced.scale(),
                 is_solved);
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
