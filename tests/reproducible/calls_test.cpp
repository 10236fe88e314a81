// ku::reproducible beside the other options, in typed calls.
#include <catch2/catch_test_macros.hpp>

#include <limits>

#include "binned.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"

namespace kufunc::test {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;

/// Added in this order, they come to 2.
auto cancelling() { return make_vector<Exec, double>("x", {1e16, 1, -1e16, 2}); }

TEST_CASE("sum, mean and add.reduce take reproducible") {
  const auto x = cancelling();
  const auto mask = make_vector<Exec, bool>("mask", {true, true, true, false});
  double total = 0;
  sum(x, reproducible, out(total));
  CHECK(total == 3);
  CHECK(read_back(add.reduce(x, initial(0.5), reproducible)).at(0) == 3.5);
  CHECK(read_back(mean(x, reproducible)).at(0) == 0.75);
  CHECK(read_back(mean(x, where(mask), reproducible)).at(0) == 1.0 / 3);
  CHECK(read_back(sum(slice(x, 0, 0, 0), reproducible)).at(0) == 0);
}

TEST_CASE("reproducible sums keep the loop's type") {
  const auto halves =
      make_vector<Exec, float16>("x", {float16(60000), float16(0x1p-20), float16(-60000)});
  CHECK(read_back(sum(halves, reproducible)).at(0) == float16(0x1p-20));
  const auto floats = make_vector<Exec, float>("x", {1, 0x1p-40F});
  CHECK(read_back(sum(floats, dtype<double>(), reproducible)).at(0) == 1 + 0x1p-40);
  using Complex64 = Kokkos::complex<float>;
  const auto numbers = make_vector<Exec, Complex64>("x", {{1e9F, 2}, {1, 1e9F}, {-1e9F, -1e9F}});
  CHECK(read_back(sum(numbers, reproducible)).at(0) == Complex64(1, 2));
  const auto integers = make_vector<Exec, std::int64_t>("x", {std::int64_t{1} << 60, 1});
  CHECK(read_back(sum(integers, reproducible)).at(0) == (std::int64_t{1} << 60) + 1);
}

TEST_CASE("lazy operands are summed and scattered reproducibly") {
  const auto x = cancelling();
  CHECK(read_back(sum(lazy(x) * 4.0, reproducible)).at(0) == 12);
  const auto [fractions, wholes] = sum(modf.lazy(lazy(x) + 0.25), reproducible);
  CHECK(read_back(fractions).at(0) == 0.5);
  CHECK(read_back(wholes).at(0) == 3);

  const auto cells = make_vector<Exec, double>("cells", {10, 20});
  add.at(cells, floor_divide.lazy(arange(4), 3), lazy(x) * 2.0, reproducible);
  CHECK(read_back(cells) == std::vector<double>{12, 24});
}

TEST_CASE("a reproducible scatter counts the target as a term, and leaves other cells alone") {
  const auto marked = std::bit_cast<float>(0x7fc0'1234);
  const auto cells = make_vector<Exec, float>("cells", {0x1p60F, marked, 5});
  const auto indices = make_vector<Exec, int>("indices", {0, -1, 0});
  add.at(cells, indices, make_vector<Exec, double>("values", {1, 2, -0x1p60}), reproducible);
  const auto found = read_back(cells);
  CHECK(found.at(0) == 1);
  CHECK(std::bit_cast<int>(found.at(1)) == std::bit_cast<int>(marked));
  CHECK(found.at(2) == 7);

  const auto beyond = make_vector<Exec, int>("indices", {0, 3, 0});
  CHECK_THROWS_AS(
      add.at(cells, beyond, make_vector<Exec, double>("values", {1, 2, 3}), reproducible),
      IndexError);
  CHECK(read_back(cells).at(0) == 1);
}

TEST_CASE("a reproducible scatter reaches more cells than a device's cache holds") {
  constexpr std::int64_t count = has_device ? 3'000'017 : 30'011;
  const auto cells = make_filled<Exec, double>("cells", 0x1p60, count);
  // The count is no multiple of 7, so each cell takes 1 and then -2^60.
  std::vector<std::int64_t> indices = counting<std::int64_t>(2 * count);
  for (std::int64_t& index : indices) index = 7 * index % count;
  std::vector<double> values = repeated<double>(2 * count, -0x1p60);
  std::fill_n(values.begin(), count, 1);
  add.at(cells, make_vector<Exec>("indices", indices), make_vector<Exec>("values", values),
         reproducible);
  CHECK((read_back(cells) == repeated<double>(count, 1)));
}

TEST_CASE("a reproducible sum refuses more terms than its bins hold") {
  const auto endless = broadcast_to(cancelling(), {std::int64_t{1} << 42, 4});
  CHECK_ERROR(ValueError, "sum: a reproducible sum has at most 2^43 terms, not 17592186044416",
              sum(endless, reproducible));
}

TEST_CASE("a repeated reproducible sum neither allocates nor fences") {
  const Exec exec;
  const auto x = make_filled<Exec, double>("x", 0.1, 1 << 20);
  const auto total = sum(exec, x, reproducible);
  const Events events = record([&] { sum(exec, x, reproducible, out(total)); });
  CHECK(events.allocations.empty());
  CHECK(events.fences.empty());
  CHECK(read_back(total).at(0) == 0.1 * (1 << 20));
}

}  // namespace
}  // namespace kufunc::test
