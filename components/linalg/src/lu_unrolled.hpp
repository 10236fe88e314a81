#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/core/word.hpp>

#include "determinant.hpp"

// Gaussian elimination with partial pivoting, on one thread and in registers. Rows are swapped by
// selects, because an index known only at run time would move the matrix to memory.
namespace kufunc::detail {

/// By a mask, since a host makes `?:` a branch, and mispredicts it.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T choose(bool takes_first, T first, T second) {
  if constexpr (Complex<T>) {
    return {choose(takes_first, first.real(), second.real()),
            choose(takes_first, first.imag(), second.imag())};
  } else {
    using Bits = UnsignedOfSize<sizeof(T)>;
    const auto other = Kokkos::bit_cast<Bits>(second);
    return Kokkos::bit_cast<T>(other ^
                               ((Kokkos::bit_cast<Bits>(first) ^ other) & (Bits{0} - takes_first)));
  }
}

template <class T, int N>
class UnrolledLu {
 public:
  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION explicit UnrolledLu(const A& a) {
    KUFUNC_UNROLL
    for (int j = 0; j < N; ++j) {
      KUFUNC_UNROLL
      for (int i = 0; i < N; ++i) columns_[j][i] = a(i, j);
    }
    eliminate<0>();
  }

  /// Takes the right-hand side from `read(i)`, and writes the solution to `output(i)`.
  template <class Read, class Output>
  KOKKOS_FORCEINLINE_FUNCTION void solve(const Read& read, const Output& output) const {
    Column b;
    KUFUNC_UNROLL
    for (int i = 0; i < N; ++i) b[i] = read(i);
    substitute<0>(b);
    KUFUNC_UNROLL
    for (int i = 0; i < N; ++i) set_result(output(i), b[i], subnormal_pivots_ != singular);
  }

  KOKKOS_FORCEINLINE_FUNCTION Determinant<T> determinant() const {
    Determinant<T> product;
    KUFUNC_UNROLL
    for (int k = 0; k < N; ++k) product.multiply(columns_[k][k], pivots_[k] != k);
    return product;
  }

 private:
  using Column = Kokkos::Array<T, N>;

  /// A flag of its own for a zero pivot would cost a device many registers.
  static constexpr unsigned singular = ~0U;

  template <int K>
  KOKKOS_FORCEINLINE_FUNCTION void swap_rows(Column& column) const {
    const T top = column[K];
    KUFUNC_UNROLL
    for (int i = K + 1; i < N; ++i) {
      column[K] = choose(i == pivots_[K], column[i], column[K]);
      column[i] = choose(i == pivots_[K], top, column[i]);
    }
  }

  /// Does to a later column, or a right-hand side, what step K did to its own.
  template <int K>
  KOKKOS_FORCEINLINE_FUNCTION void repeat_step(Column& column) const {
    swap_rows<K>(column);
    KUFUNC_UNROLL
    for (int i = K + 1; i < N; ++i) column[i] -= columns_[K][i] * column[K];
  }

  template <int K>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate() {
    Column& column = columns_[K];
    int pivot = K;
    double largest = rough_modulus(column[K]);
    KUFUNC_UNROLL
    for (int i = K + 1; i < N; ++i) {
      const double modulus = rough_modulus(column[i]);
      pivot += (i - pivot) * int{modulus > largest};
      largest = modulus > largest ? modulus : largest;
    }
    pivots_[K] = pivot;
    swap_rows<K>(column);

    T divisor = column[K];
    if (is_subnormal(largest)) [[unlikely]] {
      // Scaling both sides of each division by this pivot keeps its reciprocal finite.
      subnormal_pivots_ |= largest == 0 ? singular : 1U << K;
      divisor = largest == 0 ? T(1) : scaled_up(divisor);
      KUFUNC_UNROLL
      for (int i = K + 1; i < N; ++i) column[i] = scaled_up(column[i]);
    }
    inverses_[K] = inverse_of(divisor);
    KUFUNC_UNROLL
    for (int i = K + 1; i < N; ++i) column[i] *= inverses_[K];
    KUFUNC_UNROLL
    for (int j = K + 1; j < N; ++j) repeat_step<K>(columns_[j]);
    if constexpr (K + 1 < N) eliminate<K + 1>();
  }

  /// Forward on the way in, and backward on the way out.
  template <int K>
  KOKKOS_FORCEINLINE_FUNCTION void substitute(Column& b) const {
    repeat_step<K>(b);
    if constexpr (K + 1 < N) substitute<K + 1>(b);
    if ((subnormal_pivots_ & 1U << K) != 0) [[unlikely]]
      b[K] = scaled_up(b[K]);
    b[K] *= inverses_[K];
    KUFUNC_UNROLL
    for (int i = 0; i != K; ++i) b[i] -= columns_[K][i] * b[K];
  }

  Kokkos::Array<Column, N> columns_;
  Column inverses_;
  Kokkos::Array<int, N> pivots_;
  unsigned subnormal_pivots_ = 0;  ///< a bit for each step, or `singular`
};

template <class T, int N>
struct UnrolledSolve {
  template <class A, class B, class X>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const A& a, const B& b, const X& x) const {
    const UnrolledLu<InDouble<T>, N> lu(a);
    KUFUNC_DO_NOT_UNROLL
    for (int j = 0; j < b.extent_int(1); ++j) {
      lu.solve([&](int i) { return entry(b, i, j); }, [&](int i) -> T& { return entry(x, i, j); });
    }
  }
};

template <class T, int N>
struct UnrolledInverse {
  template <class A, class X>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const A& a, const X& x) const {
    const UnrolledLu<InDouble<T>, N> lu(a);
    KUFUNC_UNROLL
    for (int j = 0; j < N; ++j) {
      lu.solve([&](int i) { return i == j ? 1.0 : 0.0; }, [&](int i) -> T& { return x(i, j); });
    }
  }
};

template <class T, int N>
struct UnrolledDeterminant {
  template <class A, class... Results>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const A& a, Results&... results) const {
    UnrolledLu<InDouble<T>, N>(a).determinant().give(results...);
  }
};

}  // namespace kufunc::detail
