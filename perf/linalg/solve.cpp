#include <kufunc/linalg.hpp>

#include <KokkosBatched_Getrf.hpp>
#include <KokkosBatched_Getrs.hpp>

#include "support/arrays.hpp"
#include "support/compare.hpp"

namespace kufunc::perf {
namespace {

/// Makes each matrix well conditioned, with its largest entries on a diagonal of its own, so that
/// neighbouring slices pivot differently.
struct Condition {
  Stack<double> a;
  KOKKOS_FUNCTION void operator()(std::size_t slice) const {
    const std::size_t n = a.extent(1);
    const auto shift = static_cast<std::size_t>(a(slice, 0, 0) * 1e3 + 1e6);
    for (std::size_t i = 0; i < n; ++i)
      a(slice, i, (i + shift) % n) += 100.0 * static_cast<double>(n);
  }
};

/// Kokkos Kernels' factorisation and substitution on a copy, one index for each slice.
struct KernelsSolve {
  Stack<double> a;
  Matrix<double> b;
  Matrix<double> x;
  Stack<double> factors;
  Matrix<int> pivots;

  KOKKOS_FUNCTION void operator()(std::size_t slice) const {
    namespace batched = KokkosBatched;
    for (std::size_t i = 0; i < a.extent(1); ++i) {
      x(slice, i) = b(slice, i);
      for (std::size_t j = 0; j < a.extent(2); ++j) factors(slice, i, j) = a(slice, i, j);
    }
    const auto lu = Kokkos::subview(factors, slice, Kokkos::ALL, Kokkos::ALL);
    const auto rows = Kokkos::subview(pivots, slice, Kokkos::ALL);
    batched::SerialGetrf<batched::Algo::Getrf::Unblocked>::invoke(lu, rows);
    batched::SerialGetrs<batched::Trans::NoTranspose, batched::Algo::Getrs::Unblocked>::invoke(
        lu, rows, Kokkos::subview(x, slice, Kokkos::ALL));
  }
};

void solve_stack(benchmark::State& state, std::size_t slices, std::size_t n) {
  const auto a = random_array<Stack<double>>(slices, n, n);
  Kokkos::parallel_for("condition", slices, Condition{a});
  const auto b = random_array<Matrix<double>>(slices, n);
  const Matrix<double> x("x", slices, n);
  const KernelsSolve plain{a, b, Matrix<double>("expected", slices, n),
                           Stack<double>("factors", slices, n, n),
                           Matrix<int>("pivots", slices, n)};
  compare(state, {.bytes = bytes_of(a, b, x),
                  .kufunc = [&] { linalg::solve1(a, b, out(x)); },
                  .plain = [&] { Kokkos::parallel_for("plain", slices, plain); },
                  .agree = [&] { return agree(x, plain.x, 1e-13); }});
}

void solve_step(benchmark::State& state, std::size_t n) {
  solve_stack(state, sweep_slices(n * n + 2 * n), n);
}

[[maybe_unused]] const bool solve_cases =
    add_case("solve 5x5",
             [](benchmark::State& state) { solve_stack(state, side * side / 64, 5); }) &&
    add_sweep("solve", solve_step);

}  // namespace
}  // namespace kufunc::perf
