#pragma once

#include "tridiagonal.hpp"

// Eigenvalues and eigenvectors of Hermitian matrices, which Kokkos Kernels does not have.
namespace kufunc::detail {

/// The implicit QL iteration on a real tridiagonal matrix (Dubrulle, Martin and Wilkinson, 1968).
template <Real R>
class QlIteration {
 public:
  /// `storage` has room for 2n numbers.
  template <class Matrix>
  KOKKOS_FORCEINLINE_FUNCTION QlIteration(const Matrix& matrix, int n, R* storage)
      : d_(storage), e_(storage + n), n_(n) {
    for (int k = 0; k < n; ++k) {
      d_[k] = matrix.diagonal(k);
      e_[k] = matrix.off_diagonal(k);
    }
  }

  /// Calls `rotate(i, c, s)` for each rotation of columns i and i + 1. Returns whether it
  /// converged.
  template <class Rotate>
  KOKKOS_FORCEINLINE_FUNCTION bool run(const Rotate& rotate) const {
    // LAPACK's allowance; two sweeps for each eigenvalue are usual.
    int sweeps_left = 30 * n_;
    for (int first = 0; first < n_;) {
      int last = first;
      while (last + 1 < n_ && !is_negligible(last)) ++last;
      if (last == first) {
        ++first;
      } else {
        if (sweeps_left-- == 0) return false;
        sweep(first, last, rotate);
      }
    }
    return true;
  }

  KOKKOS_FUNCTION R eigenvalue(int k) const { return d_[k]; }

  /// Where eigenvalue k stands in rising order.
  KOKKOS_FUNCTION int place_of(int k) const {
    int place = 0;
    for (int i = 0; i < n_; ++i) place += d_[i] < d_[k] || (d_[i] == d_[k] && i < k) ? 1 : 0;
    return place;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool is_negligible(int k) const {
    constexpr R epsilon = Kokkos::Experimental::epsilon_v<R>;
    return Kokkos::abs(e_[k]) <=
           epsilon * (Kokkos::abs(d_[k]) / 2 + Kokkos::abs(d_[k + 1]) / 2 + epsilon);
  }

  /// `hypot`, which is slow, only where the squares would lose digits.
  KOKKOS_FORCEINLINE_FUNCTION static R length(R x, R y) {
    const R square = x * x + y * y;
    return square > R(1e-30) && square < R(1e30) ? Kokkos::sqrt(square) : Kokkos::hypot(x, y);
  }

  template <class Rotate>
  KOKKOS_FORCEINLINE_FUNCTION void sweep(int first, int last, const Rotate& rotate) const {
    const R gap = (d_[first + 1] - d_[first]) / (2 * e_[first]);
    R g = d_[last] - d_[first] + e_[first] / (gap + Kokkos::copysign(length(gap, 1), gap));
    R s = 1;
    R c = 1;
    R carried = 0;
    int i = last - 1;
    for (; i >= first; --i) {
      const R f = s * e_[i];
      const R b = c * e_[i];
      const R radius = e_[i + 1] = length(f, g);
      if (radius == 0) break;  // the matrix has split here
      s = f / radius;
      c = g / radius;
      g = d_[i + 1] - carried;
      const R r = (d_[i] - g) * s + 2 * c * b;
      carried = s * r;
      d_[i + 1] = g + carried;
      g = c * r - b;
      rotate(i, c, s);
    }
    d_[i + 1] -= carried;
    if (i < first) e_[first] = g;
    e_[last] = 0;
  }

  R* d_;
  R* e_;
  int n_;
};

/// The number of sweeps depends on the data, so the crew cannot meet at barriers during them.
/// Instead each thread runs the whole iteration, on its own line of `own`, and turns its own rows
/// of the eigenvectors.
template <class T>
struct Eigh {
  using R = RealOf<T>;

  template <class Crew, class A, class W, class V, class Work, class Own>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Crew& crew, const A& a, const W& w, const V& v,
                                              const Work& work, const Own& own,
                                              const Work& vectors) const {
    const int n = a.extent_int(0);
    const Tridiagonal<T, Crew> reduced(crew, a, lines_of(work));
    if (crew.rank >= n) return;
    const Lines<T> q = lines_of(vectors);
    reduced.form_q(q);

    const QlIteration<R> ql(reduced, n, lines_of(own)[crew.rank]);
    const bool is_solved = reduced.is_finite() && ql.run([&](int k, R c, R s) {
      for (int i = crew.rank; i < n; i += crew.size) {
        const T left = q[k][i];
        const T right = q[k + 1][i];
        q[k][i] = c * left - s * right;
        q[k + 1][i] = s * left + c * right;
      }
    });
    for (int k = 0; k < n; ++k) {
      const int place = is_solved ? ql.place_of(k) : k;
      if (crew.rank == 0)
        w(place) = is_solved ? scaled(ql.eigenvalue(k), reduced.exponent()) : no_answer<R>();
      for (int i = crew.rank; i < n; i += crew.size)
        v(i, place) = is_solved ? q[k][i] : no_answer<T>();
    }
  }

  /// The eigenvalues alone.
  template <class Crew, class A, class W, class Work, class Own>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Crew& crew, const A& a, const W& w,
                                              const Work& work, const Own& own) const {
    const int n = a.extent_int(0);
    const Tridiagonal<T, Crew> reduced(crew, a, lines_of(work));
    if (crew.rank > 0) return;
    const QlIteration<R> ql(reduced, n, own.data());
    const bool is_solved = reduced.is_finite() && ql.run([](int /*k*/, R /*c*/, R /*s*/) {});
    for (int k = 0; k < n; ++k) {
      w(is_solved ? ql.place_of(k) : k) =
          is_solved ? scaled(ql.eigenvalue(k), reduced.exponent()) : no_answer<R>();
    }
  }
};

}  // namespace kufunc::detail
