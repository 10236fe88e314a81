// The built-in reducers, with and without masks, on rows that are long enough for vectors.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "subjects.hpp"
#include "support/arrays.hpp"
#include "support/seeds.hpp"

namespace kufunc::test {
namespace {

constexpr double gap = std::numeric_limits<double>::quiet_NaN();

/// What the reducers should give for the selected elements of one row.
struct NaiveRow {
  double count = 0;
  double total = 0;
  double squares = 0;
  double largest = -HUGE_VAL;
  std::int64_t position = no_index;

  void add(double value, std::int64_t index) {
    if (count++ == 0 || value > largest || (std::isnan(value) && !std::isnan(largest))) {
      largest = value;
      position = index;
    }
    total += value;
    squares += value * value;
  }
  double mean() const { return total / count; }
  double variance() const { return (squares - total * mean()) / count; }
};

bool is_near(double actual, double expected) {
  return std::isnan(expected) ? std::isnan(actual)
                              : actual == expected || std::abs(actual - expected) < 1e-5;
}

/// The rows lie along axes 0 and 2.
template <class Space, class X, class... Mask>
void check_reducers(const X& x, const std::vector<NaiveRow>& rows, const Mask&... mask) {
  const Space exec;
  const auto axes = axis(0, 2);
  const auto totals = read_back(sum(exec, x, axes, mask...));
  const auto means = read_back(mean(exec, x, axes, mask...));
  const auto variances = read_back(var(exec, x, axes, mask...));
  const auto largest = read_back(kufunc::max(exec, x, axes, initial(-HUGE_VAL), mask...));
  const auto positions = read_back(argmax(exec, x, axes, mask...));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    CAPTURE(i, sizeof...(Mask));
    REQUIRE(is_near(totals[i], rows[i].total));
    REQUIRE(is_near(means[i], rows[i].mean()));
    REQUIRE(is_near(variances[i], rows[i].variance()));
    REQUIRE(is_near(largest[i], rows[i].largest));
    REQUIRE(positions[i] == rows[i].position);
  }
}

template <class Space, class T>
void check_random_array(Random& random) {
  constexpr std::array<std::int64_t, 8> extents{1, 1, 3, 17, 31, 70, 600, 5001};
  Shape shape;
  do {
    shape = {random.pick(extents), random.pick(extents), random.pick(extents)};
  } while (element_count(shape) > 200'000);
  CAPTURE(shape[0], shape[1], shape[2]);

  // There are many ties. A mask hides all but a few of the NaNs, and may hide whole rows.
  const int hidden_one_in = random.pick(std::to_array({2, 2, 50, 1}));
  const bool is_masked = random.one_in(2);
  std::vector<T> values;
  std::vector<bool> flags;
  std::vector<NaiveRow> rows(static_cast<std::size_t>(shape[1]));
  for (std::int64_t i = 0; i < element_count(shape); ++i) {
    flags.push_back(!is_masked || !random.one_in(hidden_one_in) || random.one_in(300));
    const bool is_gap = random.one_in(flags.back() ? 20'000 : 3);
    values.push_back(is_gap ? T(gap) : static_cast<T>(random.between(-3, 3)));
    const std::int64_t index = i / (shape[1] * shape[2]) * shape[2] + i % shape[2];
    if (flags.back())
      rows[static_cast<std::size_t>(i / shape[2] % shape[1])].add(values.back(), index);
  }

  const auto laid_out = [&]<class E>(const std::vector<E>& elements) {
    using Strided = StridedView<E, 3, typename Space::memory_space>;
    return random.one_in(2)
               ? Strided(make_view<Space, E>("x", elements, shape[0], shape[1], shape[2]))
               : Strided(make_view<Space, E, Kokkos::LayoutLeft>("x", elements, shape[0], shape[1],
                                                                 shape[2]));
  };
  if (!is_masked) return check_reducers<Space>(laid_out(values), rows);
  if constexpr (std::same_as<T, float>) {
    check_reducers<Space>(laid_out(values), rows, where(laid_out(flags)));
  } else {
    check_reducers<Space>(laid_out(values), rows, where(lazy(laid_out(flags))));
  }
}

TEST_CASE("the built-in reducers agree with a naive loop on long rows") {
  for_each_seed(150, check_random_array<Kokkos::DefaultExecutionSpace, float>);
  for_each_seed(150, check_random_array<Kokkos::DefaultExecutionSpace, double>);
}

TEST_CASE("a device's argmax counts over all axes when it takes the longest first") {
  using Space = Kokkos::DefaultExecutionSpace;
  constexpr std::size_t length = 2000;
  // Both rows have their largest twice, and the first one lies later along the longest axis.
  Ints values(3 * 2 * length, 0);
  const auto at = [&](std::size_t i, std::size_t row, std::size_t k) -> int& {
    return values[(i * 2 + row) * length + k];
  };
  at(1, 0, 1500) = at(2, 0, 3) = at(0, 1, 1999) = at(1, 1, 0) = 7;
  const auto largest = subject_on<Space>(Subject::largest, Kernels::of_device);
  const auto x = make_view<Space, int>("x", values, 3, 2, length);
  const auto found = largest.reduce({x}, {.axis = Shape{0, 2}}).at(0);
  CHECK(read_back(found.as<std::int64_t, 1>()) == Longs{length + 1500, 1999});
}

TEST_CASE("argmax counts over all axes when its fastest one is short") {
  using Space = Kokkos::DefaultExecutionSpace;
  constexpr std::size_t length = 2000;
  // Each row has its largest twice, and the first one lies later along the fastest axis.
  Ints values(length * 100 * 3, 0);
  Longs expected;
  for (std::size_t row = 0; row < 100; ++row) {
    const std::size_t first = row * 19;
    values[(first * 100 + row) * 3 + 2] = values[((first + 1) * 100 + row) * 3] = 7;
    expected.push_back(static_cast<std::int64_t>(first * 3 + 2));
  }
  const auto x = make_view<Space, int>("x", values, length, 100, 3);
  CHECK(read_back(argmax(x, axis(0, 2))) == expected);
  CHECK(read_back(argmax(x, axis(0, 2), where(eval(lazy(x) > 0)))) == expected);
}

TEST_CASE("a long row of huge equal values has no variance") {
  using Space = Kokkos::DefaultExecutionSpace;
  CHECK(read_back(var(make_filled<Space>("x", 1.7e308, 999))).at(0) == 0);
}

}  // namespace
}  // namespace kufunc::test
