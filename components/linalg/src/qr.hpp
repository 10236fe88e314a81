#pragma once

#include <KokkosBatched_ApplyQ_Decl.hpp>
#include <KokkosBatched_QR_Decl.hpp>

#include "numbers.hpp"

// Kokkos Kernels' Householder QR, with LAPACK's signs. Like NumPy, it works in double.
namespace kufunc::detail {

using WorkMatrix = CoreView<double, 2>;
using WorkVector = SliceView<double*, Kokkos::LayoutRight>;

template <class Matrix, class Value>
KOKKOS_FORCEINLINE_FUNCTION void assign(const Matrix& matrix, const Value& value) {
  for (int i = 0; i < matrix.extent_int(0); ++i) {
    for (int j = 0; j < matrix.extent_int(1); ++j)
      matrix(i, j) = static_cast<Matrix::value_type>(value(i, j));
  }
}

KOKKOS_INLINE_FUNCTION void assign_identity(const WorkMatrix& matrix) {
  assign(matrix, [](int i, int j) { return i == j ? 1.0 : 0.0; });
}

/// The power of two that scales some columns to a largest entry near 1, so that Kokkos Kernels can
/// square them. Clears `is_finite` if an entry is not.
template <class A>
KOKKOS_FORCEINLINE_FUNCTION int exponent_of_columns(const A& a, int first, int last,
                                                    bool& is_finite) {
  double largest = 0;
  for (int i = 0; i < a.extent_int(0); ++i) {
    for (int j = first; j < last; ++j)
      largest = larger_or_nan<double>(largest, Kokkos::abs(a(i, j)));
  }
  is_finite = is_finite && Kokkos::isfinite(largest);
  return exponent_of(largest);
}

/// Leaves R in the upper triangle of `a`, and in `q` as many columns of Q as it has. `tau` is as
/// long as a row of `a`, and `spare` as a row of either.
[[gnu::noinline]] KOKKOS_INLINE_FUNCTION void factor_qr(const WorkMatrix& a, const WorkMatrix& q,
                                                        const WorkVector& tau,
                                                        const WorkVector& spare) {
  namespace batched = KokkosBatched;
  const int m = a.extent_int(0);
  const Kokkos::pair<int, int> steps(0, Kokkos::min(m, a.extent_int(1)));
  batched::SerialQR<batched::Algo::QR::Unblocked>::invoke(a, tau, spare);

  // In a matrix of low rank the squares behind tau can underflow, and Q would not be orthogonal.
  for (int k = 0; k < steps.second; ++k) {
    double square = 1;
    for (int i = k + 1; i < m; ++i) square += a(i, k) * a(i, k);
    tau(k) = square / 2;
  }
  assign_identity(q);
  batched::SerialApplyQ<batched::Side::Left, batched::Trans::NoTranspose,
                        batched::Algo::ApplyQ::Unblocked>::invoke(Kokkos::subview(a, Kokkos::ALL,
                                                                                  steps),
                                                                  Kokkos::subview(tau, steps), q,
                                                                  spare);

  // Kokkos Kernels reflects even a column that is already zero below the diagonal.
  for (int k = 0; k < steps.second; ++k) {
    bool was_done = true;
    for (int i = k + 1; i < m; ++i) was_done = was_done && a(i, k) == 0;
    if (!was_done) continue;
    for (int j = k; j < a.extent_int(1); ++j) a(k, j) = 0 - a(k, j);
    for (int i = 0; i < m; ++i) q(i, k) = 0 - q(i, k);
  }
}

struct Qr {
  template <class A, class Q, class R>
  KOKKOS_FUNCTION void operator()(const A& a, const Q& q, const R& r, const WorkMatrix& work,
                                  const WorkMatrix& basis, const WorkVector& exponents,
                                  const WorkVector& tau, const WorkVector& spare) const {
    // Scaling a column leaves Q as it is.
    bool is_finite = true;
    for (int j = 0; j < a.extent_int(1); ++j)
      exponents(j) = exponent_of_columns(a, j, j + 1, is_finite);
    const auto exponent = [&](int j) { return static_cast<int>(exponents(j)); };
    assign(work, [&](int i, int j) { return scaled<double>(a(i, j), -exponent(j)); });

    factor_qr(work, basis, tau, spare);
    assign(q, [&](int i, int j) { return is_finite ? basis(i, j) : no_answer<double>(); });
    assign(r, [&](int i, int j) {
      if (!is_finite) return no_answer<double>();
      return j < i ? 0.0 : scaled(work(i, j), exponent(j));
    });
  }
};

}  // namespace kufunc::detail
