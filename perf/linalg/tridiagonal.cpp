#include <kufunc/linalg.hpp>

#include "support/arrays.hpp"
#include "support/compare.hpp"

namespace kufunc::perf {
namespace {

template <class Layout>
void solve_columns(benchmark::State& state) {
  constexpr std::size_t systems = side * side / 512;
  constexpr std::size_t levels = 72;
  using Columns = Matrix<double, Layout>;
  const auto lower = random_array<Columns>(systems, levels - 1);
  const auto diagonal = random_array<Columns>(systems, levels);
  const auto upper = random_array<Columns>(systems, levels - 1);
  const auto b = random_array<Columns>(systems, levels);
  const Columns x("x", systems, levels);
  into(diagonal) = abs.lazy(diagonal) + 101;
  const auto agrees = [&] {
    const auto part = [](const auto& array, std::int64_t from, std::int64_t to) {
      return lazy(slice(array, 1, from, to));
    };
    return allclose(part(lower, 0, 9) * part(x, 0, 9) + part(diagonal, 1, 10) * part(x, 1, 10) +
                        part(upper, 1, 10) * part(x, 2, 11),
                    part(b, 1, 10));
  };
  compare(state, {.bytes = bytes_of(lower, diagonal, upper, b, x),
                  .kufunc = [&] { linalg::solve_tridiagonal(lower, diagonal, upper, b, out(x)); },
                  .agree = agrees,
                  .times_plain = false});
}

[[maybe_unused]] const bool tridiagonal_cases =
    add_case("solve_tridiagonal, 72 levels", solve_columns<Kokkos::LayoutRight>) &&
    add_case("solve_tridiagonal, 72 levels, LayoutLeft", solve_columns<Kokkos::LayoutLeft>);

}  // namespace
}  // namespace kufunc::perf
