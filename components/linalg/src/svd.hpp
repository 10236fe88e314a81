#pragma once

#include "bidiagonal.hpp"
#include "bidiagonal_qr.hpp"

namespace kufunc::detail {

/// The singular value decomposition, by Golub and Kahan's method. A wide matrix is transposed, so
/// here m is the longer side and n the shorter. The scratch is:
///
/// - `work`, with n lines of m numbers, for the matrix;
/// - `left` and `right`, with a line for each singular vector;
/// - `steps`, with 2n elements, and `spare`, with m + n.
struct Svd {
  template <class A, class U, class S, class Work, class Steps, class Spare>
  KOKKOS_FUNCTION void operator()(const A& a, const U& u, const S& s, const U& vt, const Work& work,
                                  const Work& left, const Work& right, const Steps& steps,
                                  const Spare& spare) const {
    const int m = work.extent_int(1);
    const int n = work.extent_int(0);
    const Lines<double> lefts = lines_of(left);
    const Lines<double> rights = lines_of(right);
    double* const values = spare.data();

    bool is_solved = true;
    const double scale = load(a, work, is_solved);
    const Bidiagonal reduced(lines_of(work), m, n, steps.data(), values);
    reduced.form_vectors(lefts, rights);
    const auto rotate = [&](bool is_left, int j, int k, Rotation rotation) {
      const Lines<double> lines = is_left ? lefts : rights;
      for (int i = 0; i < lines.pitch; ++i) rotation.apply(lines[j][i], lines[k][i]);
    };
    is_solved = is_solved && iterate(reduced, n, values, rotate);

    for (int k = 0; k < n; ++k) {
      if (values[k] >= 0) continue;
      for (int i = 0; i < n; ++i) rights[k][i] = -rights[k][i];
    }
    const bool is_wide = a.extent(0) < a.extent(1);
    const auto write_vectors = [&](int k, int place) {
      for (int i = 0; i < m; ++i)
        set_result(is_wide ? entry(vt, place, i) : entry(u, i, place), lefts[k][i], is_solved);
      for (int i = 0; k < n && i < n; ++i)
        set_result(is_wide ? entry(u, i, place) : entry(vt, place, i), rights[k][i], is_solved);
    };
    write_sorted(values, scale, is_solved, s, write_vectors);
    for (int k = n; k < m; ++k) write_vectors(k, k);
  }

  /// The singular values alone.
  template <class A, class S, class Work, class Steps, class Spare>
  KOKKOS_FUNCTION void operator()(const A& a, const S& s, const Work& work, const Steps& steps,
                                  const Spare& spare) const {
    const int n = work.extent_int(0);
    double* const values = spare.data();
    bool is_solved = true;
    const double scale = load(a, work, is_solved);
    const Bidiagonal reduced(lines_of(work), work.extent_int(1), n, steps.data(), values);
    is_solved = is_solved && iterate(reduced, n, values, [](bool, int, int, Rotation) {});
    write_sorted(values, scale, is_solved, s, [](int, int) {});
  }

  /// Returns the factor by which it scaled the matrix.
  template <class A, class Work>
  KOKKOS_FORCEINLINE_FUNCTION static double load(const A& a, const Work& work, bool& is_finite) {
    const bool is_wide = a.extent(0) < a.extent(1);
    for (int j = 0; j < work.extent_int(0); ++j) {
      for (int i = 0; i < work.extent_int(1); ++i)
        work(j, i) = is_wide ? entry(a, j, i) : entry(a, i, j);
    }
    return rescale(work.data(), work.extent_int(0) * work.extent_int(1), is_finite);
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

  /// Writes the moduli in falling order, and calls `on_value(k, place)` for each.
  template <class S, class OnValue>
  KOKKOS_FORCEINLINE_FUNCTION static void write_sorted(double* values, double scale, bool is_solved,
                                                       const S& s, const OnValue& on_value) {
    const int n = s.extent_int(0);
    for (int k = 0; k < n; ++k) values[k] = -Kokkos::abs(values[k]);
    for (int k = 0; k < n; ++k) {
      const int place = is_solved ? sorted_place(values, n, k) : k;
      set_result(entry(s, place), -values[k] / scale, is_solved);
      on_value(k, place);
    }
  }
};

}  // namespace kufunc::detail
