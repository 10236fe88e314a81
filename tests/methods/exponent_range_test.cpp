// Products whose partial products leave the range of their type, although the whole does not.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "subjects.hpp"
#include "support/arrays.hpp"
#include "support/random.hpp"

namespace kufunc::test {
namespace {

Floats alternating(int count, float first, float second) {
  Floats values = repeated(count, first);
  for (std::size_t i = 1; i < values.size(); i += 2) values[i] = second;
  return values;
}

TEMPLATE_LIST_TEST_CASE("a product overflows only if the whole does", "", ExecutionSpaces) {
  const auto product = [](const Floats& terms) {
    return read_back(
               multiply.reduce(TestType{}, make_view<TestType>("terms", terms, terms.size(), 1)))
        .at(0);
  };
  constexpr float infinity = std::numeric_limits<float>::infinity();
  CHECK(product(counting<float>(64)) == 0);
  CHECK(std::abs(product(alternating(32, 1000, 0.001F)) - 1) < 1e-5);
  CHECK(product(alternating(300'000, 0x1p100F, 0x1p-100F)) == 1);
  CHECK(product({0x1p-100F, 0x1p-100F, 3, 0x1p60F}) == 0x3p-140F);
  CHECK(product(repeated(1001, -2.F)) == -infinity);
  CHECK(std::signbit(product(repeated(1001, -0.5F))));
  CHECK(product(repeated(1001, -0.5F)) == 0);
  CHECK(product({0x1p-100F, 0x1p-100F, infinity}) == infinity);
  CHECK(std::isnan(product({0, 2, infinity})));

  const auto columns =
      make_view<TestType>("columns", alternating(600 * 301, 0x1p70F, 0x1p-70F), 600, 301);
  CHECK(read_back(multiply.reduce(TestType{}, columns)) == repeated(301, 1.F));
}

TEMPLATE_LIST_TEST_CASE("a running product overflows only if it is too large", "",
                        ExecutionSpaces) {
  const auto running = [](const Floats& terms) {
    return read_back(multiply.accumulate(TestType{}, make_vector<TestType>("terms", terms)));
  };
  CHECK(running(counting<float>(200)) == repeated(200, 0.F));

  // The exponent wanders at random, and so some ranges of terms span twice the range.
  Random random(3);
  Floats terms;
  Floats expected;
  for (int i = 0, exponent = 0; i < 300'000; ++i) {
    const auto next = static_cast<int>(
        random.between(std::max(exponent - 120, -120), std::min(exponent + 120, 120)));
    terms.push_back(std::ldexp(1.F, next - std::exchange(exponent, next)));
    expected.push_back(std::ldexp(1.F, next));
  }
  CHECK((running(terms) == expected));
}

TEST_CASE("a complex product, a masked one and multiply.at keep their range too") {
  using Exec = Kokkos::DefaultExecutionSpace;
  using Value = Kokkos::complex<double>;
  std::vector<Value> terms;
  terms.reserve(1000);
  for (int i = 0; i < 1000; ++i) terms.emplace_back(0, i % 2 == 0 ? 0x1p700 : -0x1p-700);
  CHECK(read_back(prod(make_vector<Exec>("terms", terms))).at(0) == Value(1, 0));

  const auto x = make_vector<Exec>("x", alternating(4000, 0x1p100F, 0x1p-100F));
  CHECK(read_back(prod(x, where(make_filled<Exec>("all", true, 4000)))).at(0) == 1);

  const auto cell = make_filled<Exec>("cell", 0x1p-100F, 1);
  multiply.at(cell, make_filled<Exec>("indices", 0, 2), 0x1p100);
  CHECK(read_back(cell).at(0) == 0x1p100F);
}

}  // namespace
}  // namespace kufunc::test
