#pragma once

#include "qr.hpp"

// Hestenes' one-sided Jacobi method, which is slow but converges on every finite matrix. It turns
// pairs of columns until all are orthogonal; their lengths are then the singular values.
namespace kufunc::detail {

KOKKOS_INLINE_FUNCTION double dot_columns(const WorkMatrix& a, int p, int q) {
  double sum = 0;
  for (int i = 0; i < a.extent_int(0); ++i) sum += a(i, p) * a(i, q);
  return sum;
}

KOKKOS_INLINE_FUNCTION void rotate_columns(const WorkMatrix& a, int p, int q, double c, double s) {
  for (int i = 0; i < a.extent_int(0); ++i) {
    const double left = a(i, p);
    a(i, p) = c * left - s * a(i, q);
    a(i, q) = s * left + c * a(i, q);
  }
}

/// Returns whether it turned any pair.
KOKKOS_INLINE_FUNCTION bool jacobi_sweep(const WorkMatrix& a, const WorkMatrix& v) {
  constexpr double epsilon = Kokkos::Experimental::epsilon_v<double>;
  const double tolerance = epsilon * Kokkos::sqrt(static_cast<double>(a.extent(0)));
  bool has_turned = false;
  for (int p = 0; p < a.extent_int(1); ++p) {
    for (int q = p + 1; q < a.extent_int(1); ++q) {
      const double left = dot_columns(a, p, p);
      const double right = dot_columns(a, q, q);
      const double shared = dot_columns(a, p, q);
      // The matrix's norm is near 1, so a column this short is only rounding error.
      const bool is_noise = Kokkos::min(left, right) < epsilon * epsilon * epsilon;
      if (is_noise || Kokkos::abs(shared) <= tolerance * Kokkos::sqrt(left * right)) continue;
      const double gap = (right - left) / (2 * shared);
      const double tangent = 1 / (gap + Kokkos::copysign(Kokkos::hypot(1.0, gap), gap));
      const double cosine = 1 / Kokkos::hypot(1.0, tangent);
      rotate_columns(a, p, q, cosine, cosine * tangent);
      rotate_columns(v, p, q, cosine, cosine * tangent);
      has_turned = true;
    }
  }
  return has_turned;
}

/// `a` is no wider than it is tall, and is overwritten. `u` and `v` may both be empty.
KOKKOS_INLINE_FUNCTION bool jacobi_svd(const WorkMatrix& a, const WorkMatrix& u,
                                       const WorkVector& values, const WorkMatrix& v,
                                       const WorkVector& tau, const WorkVector& spare) {
  const int n = a.extent_int(1);
  assign_identity(v);
  // Ten sweeps are usual.
  for (int sweeps_left = 60; jacobi_sweep(a, v);) {
    if (--sweeps_left == 0) return false;
  }

  for (int k = 0; k < n; ++k) values(k) = Kokkos::sqrt(dot_columns(a, k, k));
  for (int k = 0; k < n; ++k) {
    int longest = k;
    for (int j = k + 1; j < n; ++j) longest = values(j) > values(longest) ? j : longest;
    if (longest == k) continue;
    Kokkos::kokkos_swap(values(k), values(longest));
    rotate_columns(a, k, longest, 0, 1);
    rotate_columns(v, k, longest, 0, 1);
  }
  if (u.extent(0) == 0) return true;

  // R is diagonal, and Q completes the columns to a basis whatever the rank.
  factor_qr(a, u, tau, spare);
  for (int k = 0; k < n; ++k) {
    if (a(k, k) >= 0) continue;
    for (int i = 0; i < u.extent_int(0); ++i) u(i, k) = -u(i, k);
  }
  return true;
}

}  // namespace kufunc::detail
