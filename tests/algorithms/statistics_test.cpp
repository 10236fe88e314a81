#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <array>
#include <cmath>
#include <vector>

#include "algorithms/reals.hpp"
#include "support/recorder.hpp"
#include "support/seeds.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

struct Moments {
  double mean;
  double variance;
};

/// Two passes in long double, about an element, over those that are no NaN.
Moments plain_moments(const Reals& values, const Reals& weights) {
  long double weight = 0;
  long double total = 0;
  long double squares = 0;
  const long double origin = values.back();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    weight += weights[i];
    total += weights[i] * (values[i] - origin);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const long double deviation = values[i] - origin - total / weight;
    if (!std::isnan(values[i])) squares += weights[i] * deviation * deviation;
  }
  return {static_cast<double>(origin + total / weight), static_cast<double>(squares / weight)};
}

TEMPLATE_LIST_TEST_CASE("variances are accurate whatever the mean, the order and the weights", "",
                        ExecutionSpaces) {
  const TestType exec;
  for_each_seed(40, [&](Random& random) {
    const std::int64_t rows = random.pick(std::to_array({1, 3, 70}));
    const std::int64_t length = random.between(2, rows == 70 ? 300 : 30'000);
    const double offset = random.pick(std::to_array({10., 1e9, -1e13}));
    const kufunc::random::Key key(random.bits());
    const auto cells = reshape(arange(rows * length), rows, length);
    const bool is_transposed = random.one_in(2);
    const auto stored = [&](const auto& x) {
      return is_transposed ? transpose(eval(exec, transpose(x))) : transpose(eval(exec, x), 0, 1);
    };
    const auto x = stored(random::uniform(key, cells) + offset);
    const auto w = stored(random::uniform(key.fold(1), cells) + 0.01);
    // One pass is at its worst if it begins with an outlier.
    if (random.one_in(2)) into(exec, select(x, 1, 0)) += 1e6;
    const auto holed = stored(where(
        random::uniform(key.fold(2), cells) < 0.3 && arange(length) < length - 2, quiet_nan, x));

    const auto expected = [&](const auto& values, const auto& weights, double Moments::* which) {
      Reals results;
      for (std::int64_t row = 0; row < rows; ++row) {
        results.push_back(
            plain_moments(read_back(select(values, 0, row)), read_back(select(weights, 0, row))).*
            which);
      }
      return results;
    };
    const auto ones = broadcast_to(make_filled<TestType>("one", 1.), rows, length);
    CHECK(holds(var(exec, x, axis(1)), expected(x, ones, &Moments::variance), 1e-13));
    CHECK(holds(var(exec, holed, axis(1), skip_nan, weights(w)),
                expected(holed, w, &Moments::variance), 1e-13));
    CHECK(holds(mean(exec, holed, axis(1), skip_nan, weights(w)),
                expected(holed, w, &Moments::mean), 1e-13));
  });
}

TEMPLATE_LIST_TEST_CASE("a float32 variance loses no digit to an outlier or a large mean", "",
                        ExecutionSpaces) {
  const TestType exec;
  for (const std::int64_t length : {5, 4000, 300'000}) {
    for (const float first : {1e6F, 1e15F}) {
      const auto x = eval(exec, random::uniform<float>(random::Key(1), arange(length)) + 1e6F);
      into(exec, select(x, 0, 0)) = first;
      const auto stored = read_back(x);
      const double expected =
          plain_moments({stored.begin(), stored.end()}, repeated(length, 1.)).variance;
      CAPTURE(length, first);
      CHECK(std::abs(read_back(var(exec, x))[0] - expected) <= 6.1e-8 * expected);
    }
  }
}

// The expected values of the tests below are NumPy's.

TEST_CASE("a device's batches keep a variance's digits when the elements drift") {
  // An outlier is the first centre, and the rest step away from a large mean.
  constexpr std::size_t batch = 8;
  const detail::VarianceFold<double, detail::SpreadQuotient<double, false>> fold{{0, false}};
  detail::Deviations<double> total{0, 0};
  std::vector<long double> offsets;
  for (unsigned number = 0; number < 64; ++number) {
    const unsigned selected = number % 3 == 0 ? 0xFF : number;
    Kokkos::Array<double, batch> elements{};
    for (std::size_t i = 0; i < batch; ++i) {
      const double offset =
          number == 0 && i + 1 == batch ? -1e3 / 3 : number * 0.1 + 0.3 * double(i);
      elements[i] = (selected >> i & 1U) != 0 ? 1e9 + offset : HUGE_VAL;
      if ((selected >> i & 1U) != 0) offsets.push_back(elements[i] - 1e9);
    }
    REQUIRE(fold.try_accumulate_batch(total, elements, selected));
  }
  long double sum = 0;
  long double squares = 0;
  for (const long double offset : offsets) sum += offset, squares += offset * offset;
  const auto count = static_cast<long double>(offsets.size());
  const auto exact = static_cast<double>((squares - sum * sum / count) / count);
  CHECK(std::abs(fold.finish(total) - exact) < 8 * std::numeric_limits<double>::epsilon() * exact);
}

TEST_CASE("var and stddev have NumPy's types, and take ddof") {
  using Space = Kokkos::DefaultExecutionSpace;
  const auto x = make_view<Space, float>("x", {1, 2, 6, 4, 4, 4}, 2, 3);
  static_assert(std::same_as<ResultElement<decltype(var(x))>, float>);
  CHECK(holds(var(x, axis(0)), {2.25, 1, 1}));
  CHECK(holds(stddev(x, axis(1), ddof(1)), {std::sqrt(7.), 0}, 1e-7));
  CHECK(holds(var(x, where(lazy(x) < 3)), {0.25}));
  double wide = 0;
  var(x, out(wide));
  CHECK(std::abs(wide - 31. / 12) < 1e-15);

  const auto integers = make_vector<Space, int>("integers", {1, 2, 6});
  static_assert(std::same_as<ResultElement<decltype(var(integers))>, double>);
  CHECK(holds(var(integers), {14. / 3}));

  const auto z = make_vector<Space, Kokkos::complex<float>>("z", {{1, 2}, {3, -2}});
  static_assert(std::same_as<ResultElement<decltype(var(z))>, float>);
  CHECK(holds(var(z), {5}));
  CHECK(holds(var(z, weights(std::array{1, 3})), {3.75}));

  CHECK(read_back<double>(var(AnyView(integers), ddof(1))) == Reals{7});

  const auto halves = make_vector<Space, float16>("halves", {float16(2000), float16(2004)});
  CHECK(read_back(var(halves)).at(0) == float16(4));
}

TEST_CASE("a variance of too few elements, or of elements that are not finite") {
  const auto of = [](const Reals& values, double count = 0) {
    return var(make_vector<Kokkos::DefaultExecutionSpace>("x", values), ddof(count));
  };
  CHECK(holds(of({}), {quiet_nan}));
  CHECK(holds(of({3}), {0}));
  CHECK(holds(of({3}, 1), {quiet_nan}));
  CHECK(holds(of({3, 4}, 5), {endless}));
  CHECK(holds(of({endless}), {quiet_nan}));
  CHECK(holds(of({1, endless, 2}), {quiet_nan}));
  CHECK(holds(of({1, quiet_nan}), {quiet_nan}));
  CHECK(holds(of({1e200, -1e200, 0}), {endless}));
  CHECK(holds(of(repeated(1000, 1e300)), {0}));
}

struct Gap {
  KOKKOS_FUNCTION double operator()(double a, double b) const { return b - a; }
};

TEMPLATE_LIST_TEST_CASE("skip_nan gives what NumPy's nan functions do", "", ExecutionSpaces) {
  const TestType exec;
  const Reals values{quiet_nan, 2,         -4,        quiet_nan, 0.5,
                     quiet_nan, quiet_nan, quiet_nan, quiet_nan, quiet_nan};
  const auto x = make_view<TestType>("x", values, 2, 5);
  const auto rows = axis(1);
  CHECK(holds(sum(exec, x, rows, skip_nan), {-1.5, 0}));
  CHECK(holds(prod(exec, x, rows, skip_nan), {-4, 1}));
  CHECK(holds(min(exec, x, rows, skip_nan), {-4, quiet_nan}));
  CHECK(holds(max(exec, lazy(x) * 2, rows, skip_nan), {4, quiet_nan}));
  CHECK(holds(mean(exec, x, rows, skip_nan), {-0.5, quiet_nan}));
  CHECK(holds(var(exec, x, rows, skip_nan), {6.5, quiet_nan}));
  CHECK(holds(var(exec, x, rows, skip_nan, ddof(3)), {quiet_nan, quiet_nan}));
  CHECK(holds(add.accumulate(exec, x, rows, skip_nan), {0, 2, -2, -2, -1.5, 0, 0, 0, 0, 0}));
  CHECK(read_back(argmin(exec, x, rows, skip_nan)) == std::vector<std::int64_t>{2, no_index});
  CHECK(read_back(any(exec, x, rows, skip_nan)) == std::vector{true, false});

  const auto low = where(!(lazy(x) > 1));
  CHECK(holds(mean(exec, x, skip_nan, low), {-1.75}));
  CHECK(read_back(argmax(exec, x, skip_nan, low)).at(0) == 4);
  CHECK(holds(vectorize("gap", Gap{}).reduce(exec, x, rows, skip_nan, initial(1.)), {5.5, 1}));

  // A NaN that arises on the way is no element.
  const auto opposed = make_vector<TestType, double>("opposed", {endless, quiet_nan, -endless});
  CHECK(holds(sum(exec, opposed, skip_nan), {quiet_nan}));
  CHECK(read_back(sum(exec, arange(4), skip_nan)).at(0) == 6);
}

TEMPLATE_LIST_TEST_CASE("weights broadcast, may be lazy, and cost no pass", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_view<TestType, float>("x", {1, 2, 3, 4, 5, 1e36F}, 2, 3);
  const auto area = make_vector<TestType, float>("area", {3, 1, 0});
  static_assert(std::same_as<ResultElement<decltype(mean(exec, x, weights(area)))>, float>);
  static_assert(std::same_as<ResultElement<decltype(mean(exec, x, weights(arange(3))))>, double>);
  CHECK(holds(mean(exec, x, weights(area), axis(1)), {1.25, 4.25}));
  CHECK(holds(var(exec, flip(x, 1), weights(flip(area, 0)), axis(1)), {0.1875, 0.1875}));
  CHECK(holds(var(exec, x, weights(lazy(area) * 2), axis(1), ddof(2)), {0.25, 0.25}));
  CHECK(holds(mean(exec, x, weights(0)), {quiet_nan}));
  CHECK_THROWS_AS(mean(exec, x, weights(arange(2))), ShapeError);

  const auto result = make_filled<TestType>("result", 0.F, 2);
  const Events events =
      record([&] { stddev(exec, x, weights(area), skip_nan, axis(1), out(result)); });
  CHECK(events.kernels.size() == 1);
  CHECK(events.fences.empty());
}

TEST_CASE("reproducible statistics have the same bits in any order, and on any space") {
  const auto cells = arange(6000);
  const random::Key key(5);
  const auto x = eval(where(cells % 7 == 0, quiet_nan, random::uniform(key, cells) + 1e6));
  const auto w = eval(random::uniform(key.fold(1), cells));
  const auto statistics = [](const auto& exec, const auto& values, const auto& how_much) {
    return Reals{
        read_back(mean(exec, values, weights(how_much), skip_nan, reproducible)).at(0),
        read_back(stddev(exec, values, weights(how_much), skip_nan, ddof(1), reproducible)).at(0)};
  };
  const auto mixed = [](const auto& v) { return to_host(transpose(reshape(flip(v, 0), 60, 100))); };
  const Reals first = statistics(Kokkos::DefaultExecutionSpace{}, x, w);
  CHECK(statistics(Kokkos::DefaultHostExecutionSpace{}, mixed(x), mixed(w)) == first);
  CHECK(holds(stddev(x, weights(w), skip_nan, ddof(1)), {first[1]}, 1e-14));

  const auto small =
      make_view<Kokkos::DefaultExecutionSpace, int>("small", {1, 2, 6, 4, 4, 4}, 2, 3);
  CHECK(holds(var(small, axis(1), reproducible), {14. / 3, 0}));
}

struct SpreadOfRow {
  template <class Team, class X>
  KOKKOS_FUNCTION void operator()(const Team& team, X x, double& spread) const {
    double own = 0;
    stddev(team, x, ddof(1), out(own));
    Kokkos::single(Kokkos::PerTeam(team), [&] { spread = own; });
  }
};

TEST_CASE("a team takes a standard deviation") {
  const auto spread = team_guvectorize<"(n)->()", void(double, double&)>("spread", SpreadOfRow{});
  const auto x = make_view<Kokkos::DefaultExecutionSpace, double>("x", {1, 3, 5, 4, 4, 4}, 2, 3);
  CHECK(holds(spread(x), {2, 0}));
}

}  // namespace
}  // namespace kufunc::test
