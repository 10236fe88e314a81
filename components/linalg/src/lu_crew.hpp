#pragma once

#include "crew.hpp"
#include "determinant.hpp"

// Gaussian elimination with partial pivoting, by a crew. Kokkos Kernels has no factorisation for
// several threads that pivots. The right-hand sides stand beside the matrix as more columns.
namespace kufunc::detail {

template <class T, class SubTeam>
class CrewLu {
 public:
  /// `work` has a line for each of `width` columns; the caller fills those beyond the matrix.
  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION CrewLu(const SubTeam& crew, const A& a, Lines<T> work, int width)
      : crew_(crew), columns_(work), n_(a.extent_int(0)), width_(width) {
    transfer(
        crew, a, [&](int i, int j) { return entry(a, i, j); },
        [&](int i, int j, const T& value) { work[j][i] = value; });
    crew.sync();
  }

  /// Each thread has whole columns, and finds the pivot for itself, so a step needs one barrier.
  /// Rows are not swapped in the pivot's own column; `on_pivot(value, swaps_rows)` sees it.
  template <class OnPivot>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(const OnPivot& on_pivot) {
    for (int k = 0; k < n_; ++k) {
      T* const leading = columns_[k];
      const int row = find_pivot(leading, k);
      const T pivot = leading[row];
      on_pivot(pivot, row != k);
      if (is_subnormal(rough_modulus(pivot))) [[unlikely]] {
        // Scaling both sides of each division by this pivot keeps its reciprocal finite.
        is_singular_ = is_singular_ || pivot == T{};
        has_subnormal_pivot_ = true;
        const T inverse = pivot == T{} ? T{} : inverse_of(scaled_up(pivot));
        step(k, row, inverse, [&](int i) { return scaled_up(leading[i]) * inverse; });
      } else if constexpr (std::same_as<SubTeam, LoneThread>) {
        // No other thread reads the column, so the multipliers can replace it.
        const T inverse = inverse_of(pivot);
        for (int i = k; i < n_; ++i) leading[i] *= inverse;
        step(k, row, inverse, [&](int i) { return leading[i]; });
      } else {
        const T inverse = inverse_of(pivot);
        step(k, row, inverse, [&](int i) { return leading[i] * inverse; });
      }
      crew_.sync();
    }
  }

  /// Threads take different right-hand sides, and if there are few, different rows of each.
  template <class X>
  KOKKOS_FORCEINLINE_FUNCTION void substitute(const X& x) const {
    const int across = Kokkos::max(Kokkos::min(width_ - n_, int{crew_.size}), 1);
    const int down = crew_.size / across;
    const int first_row = crew_.rank / across;
    const int first_column = first_row < down ? n_ + crew_.rank % across : width_;
    for (int k = n_ - 1; k >= 0; --k) {
      const T* const leading = columns_[k];
      // A subnormal pivot is still in its column, and is still the largest entry there.
      const bool is_scaled =
          has_subnormal_pivot_ && is_subnormal(rough_modulus(leading[find_pivot(leading, k)]));
      for (int j = first_column; j < width_; j += across) {
        const T solved = (is_scaled ? scaled_up(columns_[j][k]) : columns_[j][k]) * leading[n_];
        if (first_row == 0) set_result(entry(x, k, j - n_), solved, !is_singular_);
        update(columns_[j], first_row, k, down, [&](int i) { return leading[i]; }, solved);
      }
      crew_.sync();
    }
  }

 private:
  /// Swaps rows k and `row` of the later columns, and subtracts multiples of the pivot's row.
  template <class Multiplier>
  KOKKOS_FORCEINLINE_FUNCTION void step(int k, int row, const T& inverse,
                                        const Multiplier& multiplier) const {
    // The entry below the matrix, which no step reads.
    if (crew_.rank == 0) columns_[k][n_] = inverse;
    for (int j = k + 1 + crew_.rank; j < width_; j += crew_.size) {
      T* const column = columns_[j];
      const T top = column[k];
      const T chosen = column[row];
      update(column, k + 1, n_, 1, multiplier, chosen);
      column[row] = top - multiplier(k) * chosen;
      column[k] = chosen;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int find_pivot(const T* column, int k) const {
    int row = k;
    double largest = rough_modulus(column[k]);
    KUFUNC_UNROLL_BY(4)
    for (int i = k + 1; i < n_; ++i) {
      const double modulus = rough_modulus(column[i]);
      row = modulus > largest ? i : row;
      largest = modulus > largest ? modulus : largest;
    }
    return row;
  }

  /// `column[i] -= multiplier(i) * factor`. Several loads precede their stores, which the compiler
  /// cannot tell do not overlap them.
  template <class Multiplier>
  KOKKOS_FORCEINLINE_FUNCTION static void update(T* column, int i, int end, int stride,
                                                 const Multiplier& multiplier, T factor) {
    constexpr int batch = 4;
    for (; i + (batch - 1) * stride < end; i += batch * stride) {
      Kokkos::Array<T, batch> values;
      KUFUNC_UNROLL
      for (int k = 0; k < batch; ++k)
        values[k] = column[i + k * stride] - multiplier(i + k * stride) * factor;
      KUFUNC_UNROLL
      for (int k = 0; k < batch; ++k) column[i + k * stride] = values[k];
    }
    KUFUNC_DO_NOT_UNROLL
    for (; i < end; i += stride) column[i] -= multiplier(i) * factor;
  }

  const SubTeam& crew_;
  Lines<T> columns_;
  int n_;
  int width_;
  bool is_singular_ = false;
  bool has_subnormal_pivot_ = false;
};

/// The scratch for a matrix and its right-hand sides.
inline Shape lu_scratch(std::int64_t n, std::int64_t sides) {
  return lines_shape(n + sides, n + 1);
}

/// Here and below, `T` is the type of the scratch, which may be wider than the operands'.
template <class T>
struct CrewSolve {
  template <class SubTeam, class A, class B, class X, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const SubTeam& crew, const A& a, const B& b,
                                              const X& x, const Work& work) const {
    solve(crew, a, b, [&](int i, int j) { return entry(b, i, j); }, x, work);
  }

  /// The inverse.
  template <class SubTeam, class A, class X, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const SubTeam& crew, const A& a, const X& x,
                                              const Work& work) const {
    solve(crew, a, a, [](int i, int j) { return T(i == j ? 1 : 0); }, x, work);
  }

  template <class SubTeam, class A, class B, class Read, class X, class Work>
  KOKKOS_FORCEINLINE_FUNCTION static void solve(const SubTeam& crew, const A& a, const B& like,
                                                const Read& read, const X& x, const Work& work) {
    const Lines<T> columns = lines_of(work);
    const int n = a.extent_int(0);
    transfer(crew, like, read, [&](int i, int j, const T& value) { columns[n + j][i] = value; });
    CrewLu<T, SubTeam> lu(crew, a, columns, work.extent_int(0));
    lu.eliminate([](const T& /*pivot*/, bool /*swaps_rows*/) {});
    lu.substitute(x);
  }
};

template <class T>
struct CrewDeterminant {
  template <class SubTeam, class A, class Out, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const SubTeam& crew, const A& a, Out& value,
                                              const Work& work) const {
    const Determinant<T> product = of(crew, a, work);
    if (crew.rank == 0) product.give(value);
  }

  template <class SubTeam, class A, class Out, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const SubTeam& crew, const A& a, Out& sign,
                                              RealOf<Out>& logarithm, const Work& work) const {
    const Determinant<T> product = of(crew, a, work);
    if (crew.rank == 0) product.give(sign, logarithm);
  }

  template <class SubTeam, class A, class Work>
  KOKKOS_FORCEINLINE_FUNCTION static Determinant<T> of(const SubTeam& crew, const A& a,
                                                       const Work& work) {
    Determinant<T> product;
    CrewLu<T, SubTeam>(crew, a, lines_of(work), a.extent_int(0))
        .eliminate([&](const T& pivot, bool swaps_rows) { product.multiply(pivot, swaps_rows); });
    return product;
  }
};

}  // namespace kufunc::detail
