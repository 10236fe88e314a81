#pragma once

#include <array>

#include "diagonalisation.hpp"
#include "tridiagonal.hpp"
#include "tridiagonal_qr.hpp"

namespace kufunc::detail {

/// Eigenvalues of a Hermitian matrix, and eigenvectors unless `v` is empty.
template <class T>
struct Eigh {
  using Scratch = TypeList<ScratchCore<T>, ScratchCore<double>, ScratchCore<LoggedRotation>>;

  SubTeamPass pass{};

  static std::array<Shape, 3> scratch(std::int64_t n, bool logs) {
    return {padded_shape(n, n + 2), Shape{2, n}, Shape{logs ? 1 : 0, min_log_length(1, n)}};
  }

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& w, const MatrixRef& v,
                                              ScratchMatrix<T> work, ScratchMatrix<double> numbers,
                                              ScratchMatrix<LoggedRotation> log) const {
    const ScratchMatrix<T> vectors = Tridiagonal<T, Threads>::vectors_in(work);
    const Diagonalisation<T, Threads, TridiagonalQr> found(
        team, a.rows(), numbers.data, {vectors, v.rows() > 0 ? a.rows() : 0}, {}, log);
    double scale = 1;
    if (!found.resume(pass, scale)) {
      const Tridiagonal<T, Threads> reduced(team, a, work);
      scale = reduced.scale();
      found.start_from(reduced);
      if (v.rows() > 0) reduced.form_q();
      if (found.suspend(pass, scale)) return;
    }
    finish(team, found, scale, vectors, w, v);
  }

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION static void finish(
      const Threads& team, const Diagonalisation<T, Threads, TridiagonalQr>& found, double scale,
      ScratchMatrix<T> vectors, const MatrixRef& w, const MatrixRef& v) {
    const bool is_solved = found.iterate(!Kokkos::isnan(scale));
    found.sort(is_solved);
    for (int k = team.rank; k < w.rows(); k += team.size)
      w.set(k, 0, found.value(found.sorted(k)) / scale, is_solved);
    store_matrix<T>(team, v, is_solved, [&](int i, int j) { return vectors[found.sorted(j)][i]; });
  }
};

/// The last pass for real matrices that may be too large for scratch. A rotation treats each
/// element of two vectors alone, so it takes the vectors in strips, and replays the log for each.
struct EighInStrips {
  SubTeamPass pass;
  int width;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& team, const MatrixRef& a,
                                              const MatrixRef& w, const MatrixRef& v,
                                              ScratchMatrix<double> strip,
                                              ScratchMatrix<double> numbers,
                                              ScratchMatrix<LoggedRotation> log) const {
    KUFUNC_DO_NOT_UNROLL
    for (int first = 0; first == 0 || first < v.rows(); first += width) {
      const int length = Kokkos::min(width, v.rows() - first);
      const Diagonalisation<double, Threads, TridiagonalQr> found(
          team, a.rows(), numbers.data, {strip, length, first, v.rows() - first - length}, {}, log);
      double scale = 1;
      found.resume(pass, scale);
      Eigh<double>::finish(team, found, scale, strip, w, v.rows_from(first, length));
      team.sync();
    }
  }
};

/// With constant extents, the compiler unrolls the loops. The pivots choose their subscripts at run
/// time, so the scratch cannot be in registers.
struct EighOfOrder3 {
  template <class Stored>
  using Cores = TypeList<Core<const Stored, 3, 3>, Core<Stored, 3, 1>, MatrixCore<Stored>>;
  using Scratch = TypeList<ScratchCore<double>, ScratchCore<double>>;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const MatrixRef& a, const MatrixRef& w,
                                              const MatrixRef& v, ScratchMatrix<double> work,
                                              ScratchMatrix<double> numbers) const {
    Eigh<double>{}(OneThread{}, a, w, v, {as_shared(work.data), 3, 5},
                   {as_shared(numbers.data), 2, 3}, {});
  }
};

}  // namespace kufunc::detail
