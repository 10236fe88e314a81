#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/tuning/linalg_tuning.hpp>
#include <kufunc/core/word.hpp>
#include <kufunc/engine/slices/run_slices.hpp>

#include "determinant.hpp"
#include "lu.hpp"
#include "sub_team.hpp"

// Gaussian elimination with partial pivoting, on one thread and in registers. Rows are swapped by
// selects, because an index known only at run time would move the matrix to memory.
namespace kufunc::detail {

/// Selects by a mask, since a host makes `?:` a branch, and mispredicts it.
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
  using Column = Kokkos::Array<T, N>;

  KOKKOS_FORCEINLINE_FUNCTION explicit UnrolledLu(const MatrixRef& a) {
    a.with_reader<T>([&](const auto& read) {
      KUFUNC_UNROLL
      for (int j = 0; j < N; ++j) {
        KUFUNC_UNROLL
        for (int i = 0; i < N; ++i) columns_[j][i] = read(i, j);
      }
    });
    eliminate<0>();
  }

  /// Solves for column j of `b`, or of the identity, and writes that column of `x`.
  KOKKOS_FORCEINLINE_FUNCTION void solve(bool of_identity, const MatrixRef& b, const MatrixRef& x,
                                         int j) const {
    Column column;
    if (of_identity) {
      KUFUNC_UNROLL
      for (int i = 0; i < N; ++i) column[i] = T(i == j ? 1 : 0);
    } else {
      b.with_reader<T>([&](const auto& read) {
        KUFUNC_UNROLL
        for (int i = 0; i < N; ++i) column[i] = read(i, j);
      });
    }
    substitute<0>(column);
    x.with_writer<T>([&](const auto& write) {
      KUFUNC_UNROLL
      for (int i = 0; i < N; ++i) write(i, j, column[i], subnormal_pivots_ != singular);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION Determinant<T> determinant() const {
    Determinant<T> product;
    KUFUNC_UNROLL
    for (int k = 0; k < N; ++k) product.multiply(columns_[k][k], pivots_[k] != k);
    return product;
  }

 private:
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

  /// Substitutes forward on the way into the recursion, and backward on the way out.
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

// Below, `T` is `double` or `Kokkos::complex<double>`, and `Stored` is the operands' type.

/// For complex types, which are rarer, this also serves `inv`.
template <class T, int N>
struct UnrolledSolve {
  bool inverts;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const MatrixRef& a, const MatrixRef& b,
                                              const MatrixRef& x) const {
    const UnrolledLu<T, N> lu(a);
    KUFUNC_DO_NOT_UNROLL
    for (int j = 0; j < x.columns(); ++j) lu.solve(Complex<T> && inverts, b, x, j);
  }
};

template <class T, int N>
struct UnrolledInverse {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const MatrixRef& a, const MatrixRef& x) const {
    const UnrolledLu<T, N> lu(a);
    KUFUNC_UNROLL
    for (int j = 0; j < N; ++j) lu.solve(true, x, x, j);
  }
};

/// `det`, or `slogdet`, for which `value` gets the sign.
template <class T, int N>
struct UnrolledDeterminant {
  bool gives_logarithm;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(const MatrixRef& a, const MatrixRef& value,
                                              const MatrixRef& logarithm) const {
    UnrolledLu<T, N>(a).determinant().write(gives_logarithm, value, logarithm);
  }
};

template <class Stored, int N>
using SolveCores = TypeList<Core<const Stored, N, N>, MatrixCore<const Stored>, MatrixCore<Stored>>;

template <class Space, class Stored, int N>
void run_unrolled_solve(const SliceCall& call, bool is_single, bool inverts) {
  using Solve = UnrolledSolve<InDouble<Stored>, N>;
  if constexpr (RunsOnHost<Space> && Real<Stored>) {
    // The commonest call has a loop for each precision. A shared one is 5% slower at order 5.
    const OnMatrices<Solve> solve{{inverts}};
    is_single ? run_slices<Space, SolveCores<float, N>>(call, solve)
              : run_slices<Space, SolveCores<double, N>>(call, solve);
  } else {
    run_thread_each<Space, SolveCores<Stored, N>>(call, is_single, Solve{inverts});
  }
}

template <class Space, class Stored>
bool run_unrolled_lu(Lu routine, bool is_single, const SliceCall& call) {
  using Tuning = std::conditional_t<RunsOnHost<Space>, HostLinalgTuning, DeviceLinalgTuning>;
  using T = InDouble<Stored>;
  const std::int64_t order = call.layouts[0].extents[0];

  if (routine == Lu::det || routine == Lu::slogdet) {
    return with_static_extent<Tuning::max_unrolled_order>(
        order, [&]<int N>(std::integral_constant<int, N>) {
          run_thread_each<Space, TypeList<Core<const Stored, N, N>, MatrixCore<Stored>,
                                          MatrixCore<RealOf<Stored>>>>(
              lu_call(routine, call).call(), is_single,
              UnrolledDeterminant<T, N>{routine == Lu::slogdet});
        });
  }
  if constexpr (Real<T>) {
    if (routine == Lu::inv) {
      return with_static_extent<Tuning::max_unrolled_order>(
          order, [&]<int N>(std::integral_constant<int, N>) {
            run_thread_each<Space, TypeList<Core<const Stored, N, N>, Core<Stored, N, N>>>(
                call, is_single, UnrolledInverse<T, N>{});
          });
    }
  }
  if (right_sides(routine, call) > Tuning::max_unrolled_right_sides) return false;
  constexpr int max_order = Real<T> ? Tuning::max_unrolled_solve_order : Tuning::max_unrolled_order;
  return with_static_extent<max_order>(order, [&]<int N>(std::integral_constant<int, N>) {
    run_unrolled_solve<Space, Stored, N>(lu_call(routine, call).call(), is_single,
                                         routine == Lu::inv);
  });
}

template <class T>
bool unrolled_lu_on_host(Lu routine, bool is_single, const SliceCall& call) {
  return run_unrolled_lu<Kokkos::DefaultHostExecutionSpace, T>(routine, is_single, call);
}

template <class Stored>
bool unrolled_lu_on_device([[maybe_unused]] Lu routine, [[maybe_unused]] const SliceCall& call) {
  using Device = Kokkos::DefaultExecutionSpace;
  if constexpr (RunsOnHost<Device>) {
    return false;
  } else {
    return run_unrolled_lu<Device, Stored>(routine, std::same_as<RealOf<Stored>, float>, call);
  }
}

}  // namespace kufunc::detail
