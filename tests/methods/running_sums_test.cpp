// Each running sum differs from the one before only by its own term, however the work is shared.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "subjects.hpp"
#include "support/arrays.hpp"
#include "support/random.hpp"
#include "support/recorder.hpp"

namespace kufunc::test {
namespace {

/// How often a running sum along an axis of a row-major matrix moves against its term.
int count_wrong_steps(const Floats& terms, const Floats& sums, std::size_t columns, int along) {
  const std::size_t step = along == 0 ? columns : 1;
  int wrong = 0;
  for (std::size_t i = step; i < terms.size(); ++i) {
    if (along == 1 && i % columns == 0) continue;
    const bool is_right =
        (terms[i] < 0 || sums[i] >= sums[i - step]) && (terms[i] > 0 || sums[i] <= sums[i - step]);
    wrong += is_right ? 0 : 1;
  }
  return wrong;
}

TEMPLATE_LIST_TEST_CASE("a zero leaves a running sum unchanged", "", ExecutionSpaces) {
  Floats terms = repeated(768, 1.F / 3);
  terms.push_back(0);
  const Floats sums = read_back(add.accumulate(TestType{}, make_vector<TestType>("terms", terms)));
  CHECK(sums[768] == sums[767]);
  CHECK(std::abs(sums[768] - 256) < 1e-3);
}

TEMPLATE_LIST_TEST_CASE("a running sum never moves against its term", "", ExecutionSpaces) {
  // These reach every level of carries, in parts and in strips.
  constexpr std::array<std::array<std::int64_t, 2>, 6> shapes{
      {{1, 1'100'000}, {300'000, 3}, {5, 70'000}, {9000, 40}, {600, 1000}, {70, 9000}}};
  Random random(7);
  for (const auto [rows, columns] : shapes) {
    // Most terms are zero or too small to count, so that any other rounding at a seam would show.
    Floats terms(static_cast<std::size_t>(rows * columns));
    for (float& term : terms)
      term = random.pick(std::array{0.F, 0.F, 1e-9F, -1e-9F, 1.F / 3, -0.1F});
    const auto x = make_view<TestType>("x", terms, rows, columns);
    const auto wide = make_filled<TestType>("wide", 0.0, rows, columns);
    const int along = rows > columns || columns == 1000 ? 0 : 1;
    for (const Kernels kernels : kernels_on<TestType>()) {
      CAPTURE(rows, columns, kernels);
      const auto total = subject_on<TestType>(Subject::total, kernels);
      const Floats sums =
          read_back<float>(total.accumulate({x}, {.axis = Shape{along}, .initial = 0.7}).at(0));
      CHECK(count_wrong_steps(terms, sums, static_cast<std::size_t>(columns), along) == 0);

      // Results of another type take another path, which may use other blocks.
      total.accumulate({x}, {.out = {wide}, .dtype = DType::float32, .axis = Shape{along}});
      const Doubles converted = read_back(wide);
      const Floats narrowed(converted.begin(), converted.end());
      CHECK(count_wrong_steps(terms, narrowed, static_cast<std::size_t>(columns), along) == 0);
      CHECK(std::abs(sums.back() - 0.7F - narrowed.back()) < 1e-5F * (1 + std::abs(sums.back())));
    }
  }
}

TEMPLATE_LIST_TEST_CASE("a device sums long rows in one pass", "", ExecutionSpaces) {
  // The first has three levels of carries, and the second's rows end a group of chunks.
  constexpr std::array<std::array<std::int64_t, 2>, 3> shapes{
      {{1, 8'500'001}, {3, std::int64_t{32} * 31 * detail::team_threads}, {7, 100'003}}};
  const auto total = subject_on<TestType>(Subject::total, Kernels::of_device);
  Random random(3);
  for (const auto [rows, columns] : shapes) {
    Floats terms(static_cast<std::size_t>(rows * columns));
    for (float& term : terms) term = static_cast<float>(random.between(-1, 2));
    const auto x = make_view<TestType>("x", terms, rows, columns);
    const Events events =
        record([&] { total.accumulate({x}, {.out = {x}, .axis = Shape{1}, .initial = 5}); });
    for (auto row = terms.begin(); row != terms.end(); row += columns)
      std::inclusive_scan(row, row + columns, row, std::plus{}, 5.F);
    CAPTURE(rows, columns);
    CHECK(std::ranges::equal(read_back(x), terms));
    CHECK(kernel_steps(events, "total.accumulate").contains("look-back"));
  }
}

}  // namespace
}  // namespace kufunc::test
