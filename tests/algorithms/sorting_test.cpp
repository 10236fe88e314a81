#include <kufunc/algorithms/detail/sorting_network.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

#include "algorithms/reals.hpp"
#include "support/errors.hpp"
#include "support/instruction_sets.hpp"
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

/// The reciprocals tell the zeros apart.
template <class Space, class A, class B>
bool are_same(const Space& exec, const A& a, const B& b) {
  return array_equal(exec, a, b, equal_nan) &&
         array_equal(exec, 1 / lazy(a), 1 / lazy(b), equal_nan);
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

    CHECK(are_same(exec, sort(exec, x), eval(exec, take_along_axis(x, order, 1))));
    sort(exec, columns, axis(0), descending, out(columns));
    CHECK(are_same(exec, eval(exec, transpose(lazy(columns).template astype<double>())),
                   eval(exec, take_along_axis(x, reverse, 1))));
  });
}

TEMPLATE_TEST_CASE("a device's merges agree with a stable sort", "", float, double) {
  using Space = Kokkos::DefaultExecutionSpace;
  using Key = detail::SortKey<TestType>;
  const Space exec;
  for_each_seed(30, [&](Random& random) {
    const std::int64_t length =
        random.between(1, random.pick(std::to_array({3, 20, 100, 1800, 2400, 20'000})));
    const std::int64_t rows = random.between(1, 9000 / length + 2);
    const bool descends = random.one_in(2);
    const Reals values = awkward_reals(random, rows * length);
    const auto x = eval(lazy(make_vector<Space>("x", values)).template astype<TestType>());
    auto* const bits = reinterpret_cast<Key*>(x.data());
    const auto coding = detail::coding_of<TestType>(descends);

    const auto order = make_filled<Space>("order", std::int64_t{-1}, rows, length);
    detail::merge_sort_rows<Key>(&exec, "sort",
                                 {bits, nullptr, order.data(), rows, length, coding});
    REQUIRE((read_back(order) == plain_order(values, length, descends)));
    const auto expected = eval(take_along_axis(reshape(x, rows, length), order, 1));
    detail::merge_sort_rows<Key>(&exec, "sort", {bits, bits, nullptr, rows, length, coding});
    CHECK(are_same(exec, reshape(x, rows, length), expected));
  });
}

TEMPLATE_TEST_CASE("a host's network agrees with a stable sort, in vectors of any size", "", float,
                   double) {
  using Key = detail::SortKey<TestType>;
  for_each_seed(60, [&](Random& random) {
    const std::int64_t length = random.between(
        1, random.pick(std::to_array<std::int64_t>({9, 70, 300, detail::max_network_keys<Key>})));
    const bool descends = random.one_in(2);
    const auto coding = detail::coding_of<TestType>(descends);
    const Reals values = awkward_reals(random, length);
    std::vector<Key> keys;
    for (const double value : values)
      keys.push_back(coding.key_of(std::bit_cast<Key>(static_cast<TestType>(value))));
    std::vector<Key> expected;
    for (const std::int64_t i : plain_order(values, length, descends))
      expected.push_back(coding.bits_of(*(keys.begin() + i)));

    for (const auto set : supported_sets()) {
      std::vector<Key> sorted = keys;
      detail::sort_by_network<Key>(sorted, sorted.data(), coding, set);
      REQUIRE((sorted == expected));
    }
  });
}

TEMPLATE_TEST_CASE("a long row is sorted into another, in place, or into part of itself", "", float,
                   double, std::int32_t, std::uint64_t) {
  using Space = Kokkos::DefaultExecutionSpace;
  constexpr std::int64_t length = 150'001;
  for_each_seed(2, [&](Random& random) {
    Reals values = awkward_reals(random, length);
    if constexpr (std::integral<TestType>) {
      // Most lie close together, so that one bucket of a host's sort is large.
      for (double& value : values) {
        value = std::isfinite(value) ? std::trunc(value) : 2e9;
        if (std::is_unsigned_v<TestType>) value = std::abs(value);
      }
    }
    const auto x = eval(lazy(make_vector<Space>("x", values)).template astype<TestType>());
    const auto check = [&](const auto&... options) {
      const auto order = argsort(x, options...);
      REQUIRE((read_back(order) == plain_order(values, length, sizeof...(options) > 0)));
      const auto expected = eval(take(x, order));
      CHECK(are_same(Space{}, sort(x, options...), expected));
      const auto longer = eval(pad(x, 0, 0, 1, TestType{0}));
      for (const int shift : {0, 1}) {
        const auto front = slice(longer, 0, 0, length);
        into(front) = x;
        sort(front, options..., out(slice(longer, 0, shift, length + shift)));
        CHECK(are_same(Space{}, slice(longer, 0, shift, length + shift), expected));
      }
    };
    check();
    check(descending);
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
