#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/reals.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/seeds.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

TEMPLATE_LIST_TEST_CASE("searchsorted agrees with the standard bounds", "", ExecutionSpaces) {
  const TestType exec;
  for_each_seed(60, [&](Random& random) {
    const std::int64_t length = random.between(0, 40);
    const auto tables =
        sort(exec, make_view<TestType>("tables", awkward_reals(random, 3 * length), 3, length));
    const Reals values = awkward_reals(random, 60);
    const auto x = make_view<TestType>("x", values, 3, 20);

    Indices lower;
    Indices upper;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Reals own = read_back(select(tables, 0, i / 20));
      const Reals first = read_back(select(tables, 0, 0));
      lower.push_back(std::ranges::lower_bound(own, values[i], comes_first) - own.begin());
      upper.push_back(std::ranges::upper_bound(first, values[i], comes_first) - first.begin());
    }
    CHECK(read_back(searchsorted(exec, tables, x)) == lower);
    CHECK(read_back(transpose(searchsorted(exec, transpose(tables), x, axes({{0}, {1}, {0}})))) ==
          lower);
    CHECK(read_back(eval(exec, searchsorted.lazy(select(tables, 0, 0), x, side::right))) == upper);
  });
}

TEMPLATE_LIST_TEST_CASE("many searches in one table agree with the standard bounds", "",
                        ExecutionSpaces) {
  const TestType exec;
  for_each_seed(12, [&](Random& random) {
    const std::int64_t length = random.pick(std::to_array({1, 2, 7, 8, 100, 1024}));
    const auto table = sort(exec, make_vector<TestType>("table", awkward_reals(random, length)));
    const Reals entries = read_back(table);
    const Reals values = awkward_reals(random, 20'000);
    const auto x = make_vector<TestType>("x", values);
    REQUIRE(detail::repays_tree(length, std::ssize(values)));

    Indices lower;
    Indices upper;
    for (const double value : values) {
      lower.push_back(std::ranges::lower_bound(entries, value, comes_first) - entries.begin());
      upper.push_back(std::ranges::upper_bound(entries, value, comes_first) - entries.begin());
    }
    CHECK((read_back(searchsorted(exec, table, x)) == lower));
    const auto narrow = [](const auto& reals) { return lazy(reals).template astype<float>(); };
    CHECK((read_back(searchsorted(exec, narrow(table), narrow(x), side::right)) == upper));
  });
}

// The expected values of the tests below are NumPy's.

TEST_CASE("a search compares in the common type") {
  CHECK(read_back(searchsorted(arange(5), 2.5)) == Indices{3});
  CHECK(read_back(searchsorted(std::array{0.1F}, 0.1, side::right)) == Indices{0});
}

TEMPLATE_LIST_TEST_CASE("interp follows NumPy at every edge", "", ExecutionSpaces) {
  const TestType exec;
  const auto of = [&](const Reals& x, const Reals& xp, const Reals& fp) {
    return interp(exec, make_vector<TestType>("x", x), make_vector<TestType>("xp", xp),
                  make_vector<TestType>("fp", fp));
  };
  CHECK(holds(
      of({-endless, 0, 1, 1.5, 2, 3.5, 4, endless, quiet_nan}, {1, 2, 2, 4}, {10, 20, 30, 50}),
      {10, 10, 10, 15, 30, 45, 50, 50, quiet_nan}));
  CHECK(holds(of({0.5, 1.5, 2}, {0, 1, 2, 3}, {endless, endless, 1, quiet_nan}),
              {endless, endless, 1}));
  CHECK(holds(of({0, quiet_nan}, {1}, {7}), {7, 7}));
  CHECK_ERROR(ValueError, "interp: the table is empty", of({1}, {}, {}));
  CHECK_ERROR(ShapeError, "interp: xp has 2 entries, but fp has 1", of({1}, {1, 2}, {1}));
}

struct InterpolateColumn {
  template <class Team, class X, class Table, class Y>
  KOKKOS_FUNCTION void operator()(const Team& team, X x, Table xp, Y y) const {
    interp(team, x, xp, lazy(xp) * xp, out(y));
  }
};

TEST_CASE("interp takes a table for each column, from the host or in a team") {
  using Space = Kokkos::DefaultExecutionSpace;
  const auto levels =
      make_view<Space, double, Kokkos::LayoutLeft>("levels", {0, 2, 4, 1, 2, 3}, 2, 3);
  const auto wanted = make_vector<Space, double>("wanted", {1, 2.5});
  const auto found = interp(wanted, levels, lazy(levels) * levels);
  static_assert(std::same_as<decltype(found)::array_layout, Kokkos::LayoutLeft>);
  CHECK(holds(found, {2, 7, 1, 6.5}));
  const auto in_teams = team_guvectorize<"(m),(n)->(m)", void(double, double, double&)>(
      "columns", InterpolateColumn{});
  CHECK(holds(in_teams(wanted, levels), {2, 7, 1, 6.5}));
  CHECK_THROWS_AS(interp(wanted, levels, levels, axes({{0}, {1}})), ValueError);
}

template <class Space, class T>
void check_beside_edges(Random& random) {
  const std::int64_t bins = random.pick(std::to_array({1, 7, 256, 5000}));
  const double width = static_cast<double>(random.between(1, 1000)) / 37;
  const double low = width * static_cast<double>(random.pick(std::to_array({0, -3, 100, -20'000})));
  const double high = low + width * static_cast<double>(bins);
  const double step = (high - low) / static_cast<double>(bins);
  CAPTURE(bins, low, high);
  // Each bin gets its lower edge, the number after that, its middle, and its last number.
  const auto edge = [&](std::int64_t i) {
    return static_cast<T>(i == bins ? high
                                    : low + detail::unfused_product(static_cast<double>(i), step));
  };
  std::vector<T> values;
  for (std::int64_t i = 0; i < bins; ++i) {
    values.insert(values.end(),
                  {edge(i), std::nextafter(edge(i), edge(i + 1)), (edge(i) + edge(i + 1)) / 2,
                   std::nextafter(edge(i + 1), edge(i))});
  }
  const auto x = make_view<Space, T>("x", values, values.size());
  CHECK(read_back(histogram(Space{}, x, bins, low, high)) ==
        Indices(static_cast<std::size_t>(bins), 4));
}

TEST_CASE("a histogram tells the numbers on the two sides of every edge apart") {
  for_each_seed(40, check_beside_edges<Kokkos::DefaultExecutionSpace, float>);
  for_each_seed(40, check_beside_edges<Kokkos::DefaultExecutionSpace, double>);
}

TEMPLATE_LIST_TEST_CASE("a histogram puts a value on an edge where NumPy does", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType, double>(
      "x", {0, 0.1, 0.2, 0.3, 0.6, 0.7, 1, 1.1, -1e-9, quiet_nan, endless});
  CHECK(read_back(histogram(exec, x, 10, 0, 1)) == Indices{1, 1, 2, 0, 0, 1, 1, 0, 0, 1});
  CHECK(read_back(histogram(exec, lazy(x).template astype<float>(), 10, 0, 1)) ==
        Indices{1, 1, 1, 1, 0, 0, 1, 1, 0, 1});
  CHECK(read_back(histogram(exec, x, 2, 1, 1)) == Indices{2, 2});
  CHECK(read_back(histogram(exec, x, std::array{0., 0.2, 0.2, 1.})) == Indices{2, 0, 5});
  CHECK(holds(histogram(exec, x, 2, 0, 1, weights(x), reproducible), {0.6, 2.3}));

  const auto counts = make_filled<TestType>("counts", -1, 2);
  CHECK(record([&] { histogram(exec, x, 2, 0, 1, out(counts)); }).fences.empty());
  CHECK_ERROR(ValueError, "histogram: the edges must rise, but edge 2 is 1",
              histogram(exec, x, std::array{0., 2., 1.}, out(counts)));
  CHECK_THROWS_AS(histogram(exec, x, 2, 1, 0, out(counts)), ValueError);
  CHECK_THROWS_AS(histogram(exec, x, 2, 0, endless, out(counts)), ValueError);
  CHECK_THROWS_AS(histogram(exec, x, 0, 0, 1), ValueError);
  CHECK_THROWS_AS(histogram(exec, x, 9, 1, 1 + 1e-15), ValueError);
  CHECK_THROWS_AS(histogram(exec, x, 3, 0, 1, out(counts)), ShapeError);
  CHECK(read_back(counts) == std::vector{4, 3});
}

TEMPLATE_LIST_TEST_CASE("bincount counts or weighs, and refuses any other integer", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto x = make_view<TestType, int>("x", {0, 3, 3, 1}, 2, 2);
  const auto counts = bincount(exec, x, 5);
  CHECK(holds(bincount(exec, x, 4, weights(std::array{1, 10})), {1, 10, 0, 11}));
  CHECK_THROWS_AS(bincount(exec, lazy(x) - 1, 5, out(counts)), IndexError);
  CHECK_ERROR(IndexError,
              "bincount: the input holds the index 3, which is out of bounds for axis 0, whose "
              "indices run from 0 to 2",
              bincount(exec, x, 3));
  CHECK(read_back(counts) == Indices{1, 1, 0, 2, 0});
}

}  // namespace
}  // namespace kufunc::test
