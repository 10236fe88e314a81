// Rows that a team reduces and scales, at the lengths around a host's lanes and a batch of loads.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <limits>

#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

struct SummariseRow {
  template <class Team, class X, class Y>
  KOKKOS_FUNCTION void operator()(const Team& team, X x, Y y, double& total,
                                  double& largest) const {
    double own_total = 0;
    double own_largest = 0;
    sum(team, lazy(x) * 2, initial(7), out(own_total));
    kufunc::max(team, x, out(own_largest));
    copy(team, x, out(y));
    team.team_barrier();
    subtract(team, y, own_total, out(y));
    Kokkos::single(Kokkos::PerTeam(team), [&] { total = own_total, largest = own_largest; });
  }
};

TEMPLATE_LIST_TEST_CASE("a team takes each element of a row once, at any length", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto summarise =
      team_guvectorize<"(n)->(n),(),()", void(double, double&, double&, double&)>("summarise",
                                                                                  SummariseRow{});
  for (const std::int64_t length :
       {1, 15, 16, 17, 31, 48, 225, 255, 511, 512, 1023, 1024, 1041, 17'000}) {
    CAPTURE(length);
    // The largest element of each row is in another place, and the last row has a NaN.
    constexpr std::int64_t rows = 40;
    const auto memory =
        eval(exec, (reshape(arange(rows * length * 2), rows, length * 2) * 7919 % 100'003)
                       .template astype<double>());
    for (const std::int64_t step : {length % 2 == 0 ? 2 : -2, 1}) {
      CAPTURE(step);
      const auto x = slice(slice(memory, 1, {}, {}, step), 1, 0, length);
      into(exec, subview(x, rows - 1, length / 2)) = std::numeric_limits<double>::quiet_NaN();
      const auto expected = eval(exec, lazy(sum(exec, x, axis(1))) * 2 + 7);
      const auto check = [&](const auto&... options) {
        const auto [y, totals, largest] = summarise(exec, x, options...);
        CHECK(array_equal(exec, totals, expected, equal_nan));
        CHECK(array_equal(exec, largest, kufunc::max(exec, x, axis(1)), equal_nan));
        CHECK(array_equal(exec, y, lazy(x) - expand_dims(expected, 1), equal_nan));
      };
      check();
      // A host's team of several threads loads in batches too.
      check(team_size(48));
      check(team_size(1 << 20));
    }
  }
}

struct Blend {
  KOKKOS_FUNCTION double operator()(double a, double b) const { return 2 * a + b; }
};
KUFUNC_CONSTANT auto blend = vectorize("blend", Blend{});

/// The calls convert, broadcast and work in place. All of their results are exact.
struct MapMatrix {
  template <class Team, class X, class Row, class Y>
  KOKKOS_FUNCTION void operator()(const Team& team, X x, Row row, Y y) const {
    multiply(team, x, x, out(y));
    team.team_barrier();
    kufunc::sqrt(team, y, out(y));
    team.team_barrier();
    blend(team, y, row, out(y));
    team.team_barrier();
    subtract(team, y, 3, out(y));
  }
};

TEMPLATE_LIST_TEST_CASE("a team maps a matrix of any width, in any layout", "", ExecutionSpaces) {
  const TestType exec;
  const auto map_matrix =
      team_guvectorize<"(m,n),(n)->(m,n)", void(int, float, double&)>("map_matrix", MapMatrix{});
  constexpr std::int64_t slices = 70;
  constexpr std::int64_t height = 17;
  for (const std::int64_t width : {1, 15, 16, 256, 257, 600}) {
    const std::int64_t size = height * width;
    const auto numbers = eval(exec, (arange(slices * size) % 1009).template astype<int>());
    const auto x = reshape(numbers, slices, height, width);
    const auto row = flip(eval(exec, arange(width).template astype<float>()), 0);
    for (const Strides& strides : {Strides{width, 1}, Strides{1, height}, Strides{2 * width, 2}}) {
      CAPTURE(width, strides[1]);
      const auto memory = make_filled<TestType>("memory", 0., 2 * slices * size);
      const StridedView<double, 3, typename TestType::memory_space> y(
          memory.data(), {slices, height, width}, {2 * size, strides[0], strides[1]});
      map_matrix(exec, x, row, out(y));
      CHECK(array_equal(exec, y, lazy(x) * 2. + row - 3));
      into(exec, y) = 0;
      CHECK(array_equal(exec, memory, lazy(memory) * 0));
    }
  }
}

/// Every thread reads what another has written, to the scratch and to the output.
struct AddReversed {
  template <class Team, class X, class Total, class Y, class Work>
  KOKKOS_FUNCTION void operator()(const Team& team, X x, Total total, Y y, Work work) const {
    const int n = x.extent_int(0);
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n), [&](int i) { work(i) = y(i) = x(i); });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n),
                         [&](int i) { total(i) += work(n - 1 - i) + y(n - 1 - i); });
  }
};

TEMPLATE_LIST_TEST_CASE("a team takes many short rows in any layout", "", ExecutionSpaces) {
  const TestType exec;
  const auto add_reversed =
      team_guvectorize<"(n)->(n),(n)", void(int, inout<int>, int&)>("add_reversed", AddReversed{})
          .template with_scratch<"(n)", int>();
  // A device's teams take these in groups, of which the last is incomplete.
  constexpr std::int64_t rows = 70'003;
  for (const std::int64_t length : {2, 5, 40}) {
    const auto numbers = eval(exec, arange(rows * (length + 1)).template astype<int>());
    for (const Strides& strides : {Strides{length, 1}, Strides{length + 1, 1}, Strides{1, rows}}) {
      CAPTURE(length, strides[0]);
      using Stack = StridedView<int, 2, typename TestType::memory_space>;
      const auto totals = eval(exec, numbers);
      const auto copies = eval(exec, numbers);
      const Stack x(numbers.data(), {rows, length}, {strides[0], strides[1]});
      const Stack total(totals.data(), {rows, length}, {strides[0], strides[1]});
      const Stack y(copies.data(), {rows, length}, {strides[0], strides[1]});
      into(exec, y) = -1;
      add_reversed(exec, x, out(total, y));
      CHECK(array_equal(exec, total, lazy(flip(x, 1)) * 2 + x));
      CHECK(array_equal(exec, copies, numbers));
    }
  }
}

}  // namespace
}  // namespace kufunc::test
