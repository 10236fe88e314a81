#pragma once

#include <KokkosBatched_SVD_Decl.hpp>

#include "jacobi_svd.hpp"

// Kokkos Kernels' SVD, made safe. It never converges on NaN, nor where singular values agree to
// eight digits, as they do near the identity; and underflow can spoil its rotations unannounced.
// So its iterations are capped, its result is checked, and Jacobi's method takes what it fails on.
namespace kufunc::detail {

KOKKOS_INLINE_FUNCTION WorkMatrix transposed(const WorkMatrix& a) {
  return WorkMatrix(a.data(),
                    Kokkos::LayoutStride(a.extent(1), a.stride(1), a.extent(0), a.stride(0)));
}

/// Whether two sums of squares that come from this matrix differ by no more than rounding.
KOKKOS_INLINE_FUNCTION bool nearly_equal(const WorkMatrix& a, double found, double expected) {
  const double roundings = 8.0 * (a.extent_int(0) + a.extent_int(1));
  return Kokkos::abs(found - expected) <=
         roundings * Kokkos::Experimental::epsilon_v<double> * expected;
}

KOKKOS_INLINE_FUNCTION bool has_unit_columns(const WorkMatrix& a) {
  for (int j = 0; j < a.extent_int(1); ++j) {
    if (!nearly_equal(a, dot_columns(a, j, j), 1)) return false;
  }
  return true;
}

/// The scratch arrays. For the values alone, `u` and `vt` are empty.
struct SvdWork {
  WorkMatrix a;
  WorkMatrix u;
  WorkMatrix vt;
  WorkVector values;
  WorkVector tau;
  WorkVector spare;

  // Out of line, so that these are compiled once for all kernels.
  [[gnu::noinline]] KOKKOS_FUNCTION bool try_kokkos_kernels() const {
    // Two or three iterations for each value are usual.
    const int most_iterations = 8 + 8 * values.extent_int(0);
    const double negligible = Kokkos::Experimental::epsilon_v<double> / 16;
    for (int k = 0; k < values.extent_int(0); ++k) values(k) = 0;  // it sorts them even if it fails
    double square = 0;
    for (int j = 0; j < a.extent_int(1); ++j) square += dot_columns(a, j, j);

    using KokkosBatched::SerialSVD;
    const int status = u.extent(0) == 0
                           ? SerialSVD::invoke(KokkosBatched::SVD_S_Tag{}, a, values, spare,
                                               negligible, most_iterations)
                           : SerialSVD::invoke(KokkosBatched::SVD_USV_Tag{}, a, u, values, vt,
                                               spare, negligible, most_iterations);

    // Rotations that are not quite orthogonal change lengths.
    double found = 0;
    for (int k = 0; k < values.extent_int(0); ++k) found += values(k) * values(k);
    return status == 0 && nearly_equal(a, found, square) && has_unit_columns(u) &&
           has_unit_columns(transposed(vt));
  }

  [[gnu::noinline]] KOKKOS_FUNCTION bool try_jacobi() const {
    const bool is_tall = a.extent(0) >= a.extent(1);
    const WorkMatrix v = transposed(vt);
    return jacobi_svd(is_tall ? a : transposed(a), is_tall ? u : v, values, is_tall ? v : u, tau,
                      spare);
  }

  /// Returns whether there is an answer.
  template <class A, class S>
  KOKKOS_FUNCTION bool decompose(const A& matrix, const S& s) const {
    bool is_solved = true;
    const int exponent = exponent_of_columns(matrix, 0, matrix.extent_int(1), is_solved);
    const auto load = [&] {
      assign(a, [&](int i, int j) { return scaled<double>(matrix(i, j), -exponent); });
    };
    load();
    if (s.extent(0) == 0) {
      assign_identity(u);
      assign_identity(vt);
    } else if (is_solved && !try_kokkos_kernels()) {
      load();
      is_solved = try_jacobi();
    }
    for (int k = 0; k < s.extent_int(0); ++k) {
      s(k) = static_cast<S::value_type>(is_solved ? scaled(Kokkos::abs(values(k)), exponent)
                                                  : no_answer<double>());
    }
    return is_solved;
  }
};

struct Svd {
  template <class A, class U, class S, class... Scratch>
  KOKKOS_FUNCTION void operator()(const A& a, const U& u, const S& s, const U& vt,
                                  const Scratch&... scratch) const {
    const SvdWork work{scratch...};
    const bool is_solved = work.decompose(a, s);
    assign(u, [&](int i, int j) { return is_solved ? work.u(i, j) : no_answer<double>(); });
    assign(vt, [&](int i, int j) { return is_solved ? work.vt(i, j) : no_answer<double>(); });
  }
};

struct SingularValues {
  template <class A, class S, class... Scratch>
  KOKKOS_FUNCTION void operator()(const A& a, const S& s, const Scratch&... scratch) const {
    SvdWork{scratch...}.decompose(a, s);
  }
};

}  // namespace kufunc::detail
