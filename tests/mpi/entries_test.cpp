#include <kufunc/kufunc.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "support/arrays.hpp"
#include "world.hpp"

namespace kufunc::test {
namespace {

TEST_CASE("the registry's statistics cross ranks") {
  constexpr double gap = std::numeric_limits<double>::quiet_NaN();
  const World world;
  const auto x = world.share_of(make_vector<Exec, double>("x", {1, gap, 3, 5, 7, 0, gap, 2}));
  const Options skipping{.all_axes = true, .over = world.ranks, .skip_nan = true};
  const auto statistic = [&](std::string_view name) {
    return builtins().at(name)({x}, skipping)[0];
  };
  CHECK(read_back<double>(statistic("mean")).at(0) == 3);
  CHECK(std::abs(read_back<double>(statistic("var")).at(0) - 34. / 6) < 1e-14);
  CHECK(read_back<std::int64_t>(statistic("count_nonzero")).at(0) == 5);
  CHECK(read_back<double>(builtins().at("add").reduce({x}, skipping)[0]).at(0) == 18);
  CHECK(read_back<double>(builtins().at("maximum").reduce({x}, skipping)[0]).at(0) == 7);

  const auto counts = builtins().at("histogram")({x, 2, 0, 8}, {.over = world.ranks})[0];
  CHECK(read_back<std::int64_t>(counts) == std::vector<std::int64_t>{4, 2});
}

TEST_CASE("no rank is left waiting for one whose routine has failed") {
  const World world;
  const auto x = make_vector<Exec, double>("x", {1, 2});
  const auto each = make_filled<Exec, double>("each", 1, world.is_last() ? 3 : 2);
  CHECK_THROWS_AS(builtins().at("mean")({x}, {.over = world.ranks, .weights = each}), Error);
}

}  // namespace
}  // namespace kufunc::test
