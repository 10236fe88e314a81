#include <algorithm>

#include "algorithms/on_host.hpp"

namespace kufunc::perf {
namespace {

void searched(benchmark::State& state) {
  const auto table = kufunc::sort(random_array<Vector<float>>(4096));
  const auto x = random_array<Vector<float>>(element_total);
  const Vector<std::int64_t> result("result", element_total);
  const auto expected = to_host(result);
  compare_with(
      state, bytes_of(x, result), result, expected, [&] { searchsorted(table, x, out(result)); },
      [&] {
        const auto entries = to_host(table);
        const auto values = to_host(x);
        for_each_on_host(element_total, [&](std::size_t i) {
          expected(i) =
              std::lower_bound(entries.data(), entries.data() + entries.size(), values(i)) -
              entries.data();
        });
      });
}

/// A thread takes one column, and walks up its levels.
template <class Layout>
struct PlainInterpolation {
  Matrix<double, Layout> x;
  Matrix<double, Layout> xp;
  Matrix<double, Layout> fp;
  Matrix<double, Layout> result;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    std::size_t next = 1;
    for (std::size_t k = 0; k < x.extent(1); ++k) {
      while (next + 1 < xp.extent(1) && xp(i, next) < x(i, k)) ++next;
      const double part = (x(i, k) - xp(i, next - 1)) / (xp(i, next) - xp(i, next - 1));
      result(i, k) =
          fp(i, next - 1) + Kokkos::clamp(part, 0., 1.) * (fp(i, next) - fp(i, next - 1));
    }
  }
};

template <class Layout>
void interpolated(benchmark::State& state) {
  using Columns = Matrix<double, Layout>;
  constexpr std::size_t columns = element_total / 128;
  const PlainInterpolation<Layout> plain{
      random_array<Columns>(columns, 32), random_array<Columns>(columns, 72),
      random_array<Columns>(columns, 72), Columns("expected", columns, 32)};
  kufunc::sort(plain.x, out(plain.x));
  kufunc::sort(plain.xp, out(plain.xp));
  const Columns result("result", columns, 32);
  compare(state, {.bytes = bytes_of(plain.x, plain.xp, plain.fp, result),
                  .kufunc = [&] { interp(plain.x, plain.xp, plain.fp, out(result)); },
                  .plain = [&] { Kokkos::parallel_for("plain", columns, plain); },
                  .agree = [&] { return agree(result, plain.result, 1e-9); }});
}

void binned(benchmark::State& state) {
  constexpr int bins = 256;
  const auto x = random_array<Vector<float>>(element_total);
  const Vector<std::int64_t> result("result", bins);
  const auto expected = to_host(result);
  compare_with(
      state, bytes_of(x), result, expected, [&] { histogram(x, bins, -64, 64, out(result)); },
      [&] {
        const auto values = to_host(x);
        for (const float value : all_of_view(values))
          ++expected(static_cast<int>(std::floor(2 * value)) + bins / 2);
      });
}

void weighed(benchmark::State& state) {
  constexpr int cells = 4096;
  const auto draws = random::integers(random::Key(1), arange(element_total), 0, cells);
  const Vector<std::int64_t> x = eval(draws);
  // Whole numbers have the same sum in any order.
  const auto mass = floor(random_array<Vector<float>>(element_total));
  const Vector<double> result("result", cells);
  const auto expected = to_host(result);
  compare_with(
      state, bytes_of(x, mass), result, expected,
      [&] { bincount(x, cells, weights(mass), out(result)); },
      [&] {
        const auto positions = to_host(x);
        const auto values = to_host(mass);
        for (std::size_t i = 0; i < element_total; ++i) expected(positions(i)) += values(i);
      });
}

[[maybe_unused]] const bool searching_cases =
    add_case("searchsorted in 4096", searched) &&
    add_case("interp, 72 levels to 32", interpolated<Kokkos::LayoutRight>) &&
    add_case("interp, 72 levels to 32, LayoutLeft", interpolated<Kokkos::LayoutLeft>) &&
    add_case("histogram, 256 bins", binned) && add_case("bincount, weighted, 4096 bins", weighed);

}  // namespace
}  // namespace kufunc::perf
