// Products that are called inside a kernel.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <array>
#include <cmath>
#include <vector>

#include "callers.hpp"
#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

std::vector<int> small_numbers(int count, int seed) {
  std::vector<int> numbers = counting<int>(count, seed, seed);
  for (int& number : numbers) number = number % 19 - 9;
  return numbers;
}

/// Two matrices times one, and products of their first rows and columns.
template <class Space>
struct MultiplyStacks {
  ViewIn<Space, int, 3> a;
  ViewIn<Space, int, 3, Kokkos::LayoutLeft> b;
  ViewIn<Space, double, 3, Kokkos::LayoutLeft> matrices;
  ViewIn<Space, int, 2> columns;
  ViewIn<Space, int, 1> row;
  ViewIn<Space, int, 1> dots;

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller) const {
    const auto first_row = Kokkos::subview(a, 0, 0, Kokkos::ALL);
    const auto first_column = Kokkos::subview(b, 0, Kokkos::ALL, 0);
    matmul(caller, a, b, out(matrices));
    matvec(caller, a, first_column, out(columns));
    vecmat(caller, first_row, Kokkos::subview(b, 0, Kokkos::ALL, Kokkos::ALL), out(row));
    int dot = -1;
    vecdot(caller, first_row, first_column, out(dot));
    atomic::min(dots, 0, dot);
    atomic::max(dots, 1, dot);
  }
};

TEMPLATE_LIST_TEST_CASE("inside a kernel, products broadcast their stacks", "", ExecutionSpaces) {
  using Work = MultiplyStacks<TestType>;
  using Left = Kokkos::LayoutLeft;
  for (const std::array<int, 3>& sizes :
       {std::array{3, 3, 3}, {70, 70, 2}, {1, 70, 1}, {1, 701, 2}, {2, 0, 3}, {5, 1, 4}}) {
    const int n = sizes[0];
    const int depth = sizes[1];
    const int m = sizes[2];
    CAPTURE(n, depth, m);
    const auto a = small_numbers(2 * n * depth, 7);
    const auto b = small_numbers(depth * m, 11);
    std::vector<int> c;
    std::vector<int> columns;
    for (int i = 0; i < 2 * n; ++i) {
      for (int j = 0; j < m; ++j) {
        int& sum = c.emplace_back(0);
        for (int k = 0; k < depth; ++k) sum += a.begin()[i * depth + k] * b.begin()[k * m + j];
        if (j == 0) columns.push_back(sum);
      }
    }
    for_each_caller<TestType>(
        [&] {
          return Work{make_view<TestType>("a", a, 2, n, depth),
                      make_view<TestType, int, Left>("b", b, 1, depth, m),
                      make_filled<TestType, double, Left>("matrices", -1, 2, n, m),
                      make_filled<TestType>("columns", -1, 2, n),
                      make_filled<TestType>("row", -1, m),
                      make_vector<TestType, int>("dots", {1 << 30, -(1 << 30)})};
        },
        [&](const Work& work) {
          CHECK(read_back(work.matrices) == std::vector<double>(c.begin(), c.end()));
          CHECK(read_back(work.columns) == columns);
          CHECK(read_back(work.row) == std::vector(c.begin(), c.begin() + m));
          CHECK(read_back(work.dots) == std::vector{c[0], c[0]});
        });
  }
}

template <class Space>
struct MultiplyTypes {
  using Complex = Kokkos::complex<float>;
  ViewIn<Space, Complex, 1> z = make_vector<Space, Complex>("z", {{1, 2}, {0, 3}});
  ViewIn<Space, Complex, 1> squares = make_filled<Space>("squares", Complex(), 2);
  ViewIn<Space, std::int8_t, 1> bytes = make_vector<Space, std::int8_t>("bytes", {100, -3});
  ViewIn<Space, float16, 1> ones = make_filled<Space>("ones", float16(1), 4100);
  StridedView<const float, 1, typename Space::memory_space> tenths =
      broadcast_to(make_filled<Space>("tenth", 0.1F), 1 << 18);
  ViewIn<Space, double, 2> dots = make_filled<Space>("dots", 0., 4, 1);

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller) const {
    vecdot(caller, z, z, out(Kokkos::subview(squares, 0)));
    matmul(caller, z, z, out(Kokkos::subview(squares, 1)));
    vecdot(caller, bytes, bytes, out(Kokkos::subview(dots, 0, Kokkos::ALL)));
    vecdot(caller, bytes, bytes, dtype<int>(), out(Kokkos::subview(dots, 1, 0)));
    vecdot(caller, ones, ones, out(Kokkos::subview(dots, 2, 0)));
    vecdot(caller, tenths, tenths, out(Kokkos::subview(dots, 3, 0)));
  }
};

TEMPLATE_LIST_TEST_CASE("inside a kernel, products conjugate, wrap and round as outside", "",
                        ExecutionSpaces) {
  using Work = MultiplyTypes<TestType>;
  for_each_caller<TestType>(
      [] { return Work{}; },
      [](const Work& work) {
        CHECK(read_back(work.squares) == std::vector<typename Work::Complex>{{14, 0}, {-12, 4}});
        const auto dots = read_back(work.dots);
        // A sum in float16 would stop at 2048.
        CHECK(std::vector(dots.begin(), dots.end() - 1) ==
              std::vector{10009. - 39 * 256, 10009., 4100.});
        // Added one after another, the terms would be 0.1% out.
        CHECK(std::abs(dots[3] / (double{0.1F} * 0.1F * (1 << 18)) - 1) < 2e-6);
      });
}

}  // namespace
}  // namespace kufunc::test
