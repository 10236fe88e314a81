// The float64 functions that devices use, run here on the host's library.
#include <kufunc/math/detail/refined.hpp>
#include <kufunc/math/op/special.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

namespace kufunc::detail {
namespace {

std::vector<double> refinement_inputs() {
  using Limits = std::numeric_limits<double>;
  std::vector<double> sizes{0,
                            Limits::denorm_min(),
                            1e-300,
                            0.5,
                            1,
                            2,
                            3,
                            1e300,
                            Limits::max(),
                            Limits::infinity(),
                            Limits::quiet_NaN()};
  std::mt19937_64 random(1);
  for (int i = 0; i < 100; ++i) {
    const auto uniform = std::generate_canonical<double, 53>(random);
    const double spread = std::exp(-40 * uniform);
    sizes.insert(sizes.end(), {2 * uniform, spread, 1 / spread, 1 + spread, 1 - spread, 1. * i});
  }
  std::vector<double> inputs;
  for (const double size : sizes) inputs.insert(inputs.end(), {size, -size});
  return inputs;
}

/// Infinite for a wrong NaN, infinity or sign.
double refinement_error(double actual, long double exact) {
  const auto rounded = static_cast<double>(exact);
  if (std::isnan(actual) && std::isnan(rounded)) return 0;
  if (actual == rounded && std::signbit(actual) == std::signbit(rounded)) return 0;
  if (!std::isfinite(actual) || !std::isfinite(rounded) || actual == rounded) return HUGE_VAL;
  const double unit = std::nextafter(std::abs(rounded), HUGE_VAL) - std::abs(rounded);
  return static_cast<double>(std::abs(actual - exact) / unit);
}

TEST_CASE("a host's gamma of one number gives exact factorials") {
  std::int64_t factorial = 1;
  for (int n = 1; n <= 19; factorial *= n++)
    CHECK(op::gamma{}(static_cast<double>(n)) == static_cast<double>(factorial));
  CHECK(std::abs(op::gamma{}(2.5) - 1.329340388179137) < 1e-14);
}

TEST_CASE("the refined functions are never two steps from the rounded value") {
  for (const double x : refinement_inputs()) {
    CAPTURE(x);
    const long double wide = x;
    REQUIRE(refinement_error(refined::log2(x), std::log2(wide)) < 1.5);
    REQUIRE(refinement_error(refined::asin(x), std::asin(wide)) < 0.7);
    REQUIRE(refinement_error(refined::asinh(x), std::asinh(wide)) < 1.5);
    REQUIRE(refinement_error(refined::acosh(x), std::acosh(wide)) < 1.5);
    REQUIRE(refinement_error(refined::atanh(x), std::atanh(wide)) < 1.5);
  }
}

TEST_CASE("the refined power and hypot are all but correctly rounded") {
  const std::vector<double> inputs = refinement_inputs();
  for (const double x : inputs) {
    double power = 0;
    double hypot = 0;
    for (const long double y : inputs) {
      const auto narrow = static_cast<double>(y);
      power = std::max(power, refinement_error(refined::pow(x, narrow), std::pow(x, y)));
      hypot = std::max(hypot, refinement_error(refined::hypot(x, narrow), std::hypot(x, y)));
    }
    CAPTURE(x);
    REQUIRE(power < 0.6);
    REQUIRE(hypot < 0.8);
  }
}

TEST_CASE("the refined hypot reaches the largest number") {
  constexpr double largest = std::numeric_limits<double>::max();
  CHECK(refined::hypot(largest, 1) == largest);
  CHECK(refined::hypot(0x3p1020, 0x4p1020) == 0x5p1020);
  CHECK(std::isinf(refined::hypot(largest, largest)));
}

TEST_CASE("a host's scalar cube root is exact for cubes, and within an ULP elsewhere") {
  int inexact = 0;
  for (int root = -20'000; root <= 20'000; ++root)
    inexact += refined::cbrt(1. * root * root * root) == root ? 0 : 1;
  CHECK(inexact == 0);
  for (const double x : refinement_inputs()) {
    CAPTURE(x);
    CHECK(refinement_error(refined::cbrt(x), std::cbrt(static_cast<long double>(x))) <= 1);
  }
}

}  // namespace
}  // namespace kufunc::detail
