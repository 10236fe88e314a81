#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <numeric>

#include "algorithms/reals.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/seeds.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

/// The stable order of each row.
Indices plain_order(const Reals& values, std::int64_t length, bool descends) {
  Indices order(values.size());
  for (std::int64_t first = 0; first < std::ssize(values); first += length) {
    const auto row = order.begin() + first;
    std::iota(row, row + length, 0);
    std::sort(row, row + length, [&](std::int64_t i, std::int64_t j) {
      const auto key = [&](std::int64_t k) {
        return *(values.begin() + first + k) * (descends ? -1 : 1);
      };
      return comes_first(key(i), key(j)) || (!comes_first(key(j), key(i)) && i < j);
    });
  }
  return order;
}

TEMPLATE_LIST_TEST_CASE("sort and argsort agree with a stable sort, along any axis", "",
                        ExecutionSpaces) {
  const TestType exec;
  for_each_seed(40, [&](Random& random) {
    const std::int64_t length =
        random.between(0, random.pick(std::to_array({3, 60, 3000, 70'000})));
    const std::int64_t rows = random.between(length > 3000 ? 1 : 0, length > 3000 ? 2 : 9);
    const Reals values = awkward_reals(random, rows * length);
    const auto x = make_view<TestType>("x", values, rows, length);
    const auto columns = eval(exec, transpose(lazy(x).template astype<float>()));

    const auto order = argsort(exec, x);
    REQUIRE((read_back(order) == plain_order(values, length, false)));
    const auto reverse = eval(exec, transpose(argsort(exec, columns, axis(0), descending)));
    REQUIRE((read_back(reverse) == plain_order(values, length, true)));

    // The reciprocals tell the zeros apart.
    const auto are_same = [&](const auto& a, const auto& b) {
      return array_equal(exec, a, b, equal_nan) &&
             array_equal(exec, 1 / lazy(a), 1 / lazy(b), equal_nan);
    };
    CHECK(are_same(sort(exec, x), eval(exec, take_along_axis(x, order, 1))));
    sort(exec, columns, axis(0), descending, out(columns));
    CHECK(are_same(eval(exec, transpose(lazy(columns).template astype<double>())),
                   eval(exec, take_along_axis(x, reverse, 1))));
  });
}

TEMPLATE_TEST_CASE("a device's sort agrees with a stable sort", "", float, double) {
  using Space = Kokkos::DefaultExecutionSpace;
  using Key = detail::SortKey<TestType>;
  const Space exec;
  for_each_seed(20, [&](Random& random) {
    const std::int64_t length =
        random.between(1, random.pick(std::to_array({3, 100, 1024, 1030, 9000})));
    const std::int64_t rows = random.between(1, 9000 / length + 1);
    const Reals values = awkward_reals(random, rows * length);
    std::vector<Key> keys;
    keys.reserve(values.size());
    for (const double value : values)
      keys.push_back(detail::KeyCoding<TestType>{0}.key_of(static_cast<TestType>(value)));
    const auto sorted = make_vector<Space>("keys", keys);
    const auto order = make_filled<Space>("order", std::int64_t{-1}, rows * length);
    detail::merge_sort_rows<Key>(&exec, "sort", {sorted.data(), order.data(), rows, length, true});

    const Indices expected = plain_order(values, length, false);
    REQUIRE((read_back(order) == expected));
    std::vector<Key> in_order;
    in_order.reserve(keys.size());
    for (std::int64_t i = 0; i < rows * length; ++i)
      in_order.push_back(*(keys.begin() + i / length * length + *(expected.begin() + i)));
    CHECK((read_back(sorted) == in_order));
  });
}

TEMPLATE_TEST_CASE("the extremes of integers are sorted", "", std::int8_t, std::uint32_t,
                   std::int64_t) {
  using Limits = std::numeric_limits<TestType>;
  using Values = std::vector<TestType>;
  const Values values{1, Limits::max(), Limits::min(), 2, Limits::max() - 1};
  CHECK(read_back(sort(values)) == Values{Limits::min(), 1, 2, Limits::max() - 1, Limits::max()});
  CHECK(read_back(argsort(values, descending)) == Indices{1, 4, 3, 0, 2});
}

TEST_CASE("a sort refuses a wrong axis or output, and writes nothing") {
  using Space = Kokkos::DefaultExecutionSpace;
  const auto narrow = make_filled<Space>("narrow", std::int8_t{7}, 200);
  CHECK_THROWS_AS(sort(narrow, axis(1)), ValueError);
  CHECK_THROWS_AS(argsort(arange(201), out(narrow)), ShapeError);
  CHECK_ERROR(OverflowError, "argsort: the output's type cannot hold indices up to 199",
              argsort(arange(200), out(narrow)));
  CHECK(read_back(narrow) == repeated(200, std::int8_t{7}));
}

TEST_CASE("unique gives what NumPy's unique_counts does") {
  const auto x = make_view<Kokkos::DefaultExecutionSpace, double>(
      "x", {3, quiet_nan, 0, -0., 3, quiet_nan, -1, 3}, 2, 4);
  const auto [values, counts] = unique(x);
  CHECK(holds(values, {-1, 0, 3, quiet_nan, quiet_nan}));
  CHECK(read_back(counts) == Indices{1, 2, 3, 1, 1});
  CHECK(std::get<0>(unique(slice(x, 0, 0, 0))).extent(0) == 0);
  CHECK(read_back(std::get<1>(unique(slice(x, 1, 0, 1)))) == Indices{2});
}

struct SortColumn {
  template <class Team, class X, class Y>
  KOKKOS_FUNCTION void operator()(const Team& team, X x, Y y) const {
    kufunc::sort(team, x, descending, out(y));
  }
};

TEST_CASE("a team sorts a vector, with any number of threads") {
  const auto sort_columns =
      team_guvectorize<"(n)->(n)", void(double, double&)>("columns", SortColumn{});
  Random random(1);
  const auto x = make_view<Kokkos::DefaultExecutionSpace>("x", awkward_reals(random, 105), 3, 35);
  for (const int threads : {1, 2, 32})
    CHECK(array_equal(sort_columns(x, team_size(threads)), sort(x, descending), equal_nan));
}

// The expected values are NumPy's.
TEMPLATE_LIST_TEST_CASE("median and quantile take the options of a reduction", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto x = make_view<TestType, double>("x", {7, 1, 4, 2, 9, quiet_nan, 3, 5}, 2, 4);
  CHECK(holds(median(exec, x, axis(1)), {3, quiet_nan}));
  CHECK(holds(median(exec, x, axis(1), skip_nan), {3, 5}));
  CHECK(holds(median(exec, x, axis(1), where(lazy(x) > 8)), {quiet_nan, 9}));
  CHECK(holds(median(exec, slice(x, 1, 0, 0), axis(1)), {quiet_nan, quiet_nan}));
  double middle = 0;
  median(exec, x, skip_nan, out(middle));
  CHECK(middle == 4);

  const auto several =
      quantile(exec, x, std::array{0., 0.3, 0.9, 1.}, axis(-1), keepdims, skip_nan);
  CHECK(broadcast_shapes(several) == Shape{4, 2, 1});
  CHECK(holds(several, {1, 3, 1.9, 4.2, 6.1, 8.2, 7, 9}));
  CHECK(holds(quantile(exec, reshape(arange(24), 2, 3, 4), 0.25, axis(2, 0)), {1.75, 5.75, 9.75}));

  const auto narrow = lazy(x).template astype<float>();
  static_assert(std::same_as<ResultElement<decltype(quantile(exec, narrow, 0.5))>, float>);
  CHECK_ERROR(ValueError, "quantile: 1.5 is not within [0, 1]",
              quantile(exec, x, 1.5, out(middle)));
  CHECK_THROWS_AS(quantile(exec, x, quiet_nan, out(middle)), ValueError);
  CHECK_THROWS_AS(median(exec, x, axis(1, -1)), ValueError);
  CHECK(middle == 4);
}

}  // namespace
}  // namespace kufunc::test
