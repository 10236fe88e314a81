#pragma once

#include "dense_stack.hpp"

// These kernels mark the matrices that a vendor's library gets wrong without reporting a failure.
namespace kufunc::detail {

/// A library may multiply by a pivot's reciprocal, or square its parts, and either can overflow.
struct CheckPivots {
  DenseStack<int> faults;

  template <class T>
  KOKKOS_FUNCTION void operator()(const ColumnShare<T>& share) const {
    if (share.first != 0) return;
    const double size = larger_part(share.data[share.column]);
    const bool is_safe = size == 0 || (size >= 0x1p-500 && size <= 0x1p500);
    if (!is_safe) Kokkos::atomic_store(&faults.of(share), 1);
  }
};

template <class T>
KOKKOS_FUNCTION double sum_of_squares(const T* column, int rows) {
  double sum = 0;
  for (int i = 0; i < rows; ++i) sum += squared_modulus(column[i]);
  return sum;
}

/// Sets `*fault` unless two sums of `terms` agree to their rounding. NaN does not.
KOKKOS_INLINE_FUNCTION void compare_sums(double found, double expected, int terms, int* fault) {
  constexpr double rounding = 4 * Kokkos::Experimental::epsilon_v<double>;
  const bool agrees = Kokkos::abs(found - expected) <= rounding * terms * expected;
  if (!agrees) Kokkos::atomic_store(fault, 1);
}

/// cuSOLVER's reflectors lose their length when the squares of a column underflow, as happens
/// within a matrix of equal entries.
struct CheckUnitColumns {
  DenseStack<int> faults;

  template <class T>
  KOKKOS_FUNCTION void operator()(const ColumnShare<T>& share) const {
    if (share.first == 0)
      compare_sums(sum_of_squares(share.data, share.rows), 1, share.rows, &faults.of(share));
  }
};

/// Fills a row with the squared lengths of the columns. A lower triangle stands for its mirror too.
template <class T>
struct SquareColumns {
  DenseStack<T> source;
  Part part;

  KOKKOS_FUNCTION void operator()(const ColumnShare<double>& share) const {
    const T* const column = source.column(share.matrix, share.column);
    const double sum = sum_of_squares(column, source.rows);
    *share.data = part == Part::hermitian ? 2 * sum - squared_modulus(column[share.column]) : sum;
  }
};

/// The iteration must have converged, and the squares of the eigenvalues, or of the singular
/// values, must add up to those of the entries. cuSOLVER may leave values out of order if they
/// differ only by rounding, and those are made equal.
struct CheckSpectrum {
  DenseStack<int> info;
  DenseStack<double> squares;
  int terms;
  bool is_rising;
  DenseStack<int> faults;

  KOKKOS_FUNCTION void operator()(const ColumnShare<double>& values) const {
    if (values.first != 0) return;
    int* const fault = &faults.of(values);
    if (info.of(values) != 0) Kokkos::atomic_store(fault, 1);
    for (int i = 1; i < values.rows; ++i) {
      const double step = values.data[i] - values.data[i - 1];
      if (!(is_rising ? step < 0 : step > 0)) continue;
      compare_sums(values.data[i] / values.data[i - 1], 1, terms, fault);
      values.data[i] = values.data[i - 1];
    }
    double expected = 0;
    for (int j = 0; j < squares.columns; ++j) expected += *squares.column(values.matrix, j);
    compare_sums(sum_of_squares(values.data, values.rows), expected, terms, fault);
  }
};

}  // namespace kufunc::detail
