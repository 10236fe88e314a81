// `reduceat` with many segments, of very unequal lengths.
#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

#include "subjects.hpp"
#include "support/arrays.hpp"
#include "support/recorder.hpp"
#include "support/seeds.hpp"

namespace kufunc::test {
namespace {

/// Most segments have up to `usual` elements, or none. With `is_skewed` a few are long or go back.
Longs random_starts(Random& random, std::int64_t length, std::int64_t usual, bool is_skewed) {
  Longs starts;
  for (std::int64_t start = random.between(0, 3); start < length;
       start += random.between(0, usual)) {
    starts.push_back(start);
    if (is_skewed && random.one_in(100))
      start = std::max<std::int64_t>(start + random.between(-length / 64, length / 8), 0);
  }
  return starts;
}

/// The values are a row-major matrix, whose columns are reduced.
Ints naive_sums(const Ints& values, std::int64_t columns, const Longs& starts) {
  Ints sums;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::int64_t end = i + 1 < starts.size() ? starts[i + 1] : std::ssize(values) / columns;
    for (std::int64_t column = 0; column < columns; ++column) {
      int sum = 0;
      for (std::int64_t row = starts[i]; row < std::max(end, starts[i] + 1); ++row)
        sum += values[static_cast<std::size_t>(row * columns + column)];
      sums.push_back(sum);
    }
  }
  return sums;
}

Ints random_ints(Random& random, std::int64_t count) {
  Ints values = repeated(count, 0);
  std::ranges::generate(values, [&] { return static_cast<int>(random.between(-3, 3)); });
  return values;
}

TEMPLATE_LIST_TEST_CASE("reduceat takes segments of any lengths", "", ExecutionSpaces) {
  const TestType exec;
  for_each_seed(40, [&](Random& random) {
    const std::int64_t columns = random.pick(std::to_array({1, 1, 3, 20}));
    const std::int64_t rows = random.between(100, 100'000 / columns);
    const Ints values = random_ints(random, rows * columns);
    const Longs starts =
        random_starts(random, rows, random.pick(std::to_array({2, 40, 700})), true);
    const Ints expected = naive_sums(values, columns, starts);
    const auto on_device = make_vector<TestType>("starts", starts);
    const auto check = [&](const StridedView<int, 2, typename TestType::memory_space>& x) {
      CHECK(read_back(add.reduceat(exec, x, on_device, dtype<int>())) == expected);
      CHECK(read_back(add.reduceat(exec, -(-lazy(x)), on_device, dtype<int>())) == expected);
      for (const Kernels kernels : kernels_on<TestType>()) {
        const auto total = subject_on<TestType>(Subject::total, kernels);
        const auto sums = total.reduceat({x, on_device}, {.dtype = DType::float32})[0];
        CHECK(read_back<float>(sums) == Floats(expected.begin(), expected.end()));
      }
    };
    check(make_view<TestType, int>("x", values, rows, columns));
    check(make_view<TestType, int, Kokkos::LayoutLeft>("x", values, rows, columns));
  });
}

TEMPLATE_LIST_TEST_CASE("a device asks whether a large reduceat has a long segment", "",
                        ExecutionSpaces) {
  constexpr std::int64_t length = detail::DeviceTuning::Reduce::min_elements_to_spare_tree;
  Random random(1);
  const Ints values = random_ints(random, length);
  const auto x = make_vector<TestType>("x", Floats(values.begin(), values.end()));
  const auto total = subject_on<TestType>(Subject::total, Kernels::of_device);
  Longs starts = random_starts(random, length, 200, false);
  for (const std::int64_t dropped : {0, 1000}) {
    starts.erase(starts.end() - dropped, starts.end());
    const Ints expected = naive_sums(values, 1, starts);
    const Events events = record([&] {
      const auto sums = total.reduceat({x, make_vector<TestType>("starts", starts)})[0];
      CHECK(read_back<float>(sums) == Floats(expected.begin(), expected.end()));
    });
    CHECK(kernel_steps(events, "total.reduceat").contains("lengths"));
  }
}

TEMPLATE_LIST_TEST_CASE("a device finds a few long segments among many, in every line", "",
                        ExecutionSpaces) {
  constexpr std::int64_t columns = 3;
  constexpr std::int64_t rows = detail::DeviceTuning::Reduce::min_elements_to_spare_tree / 2;
  constexpr std::int64_t zone = 1 << detail::LongSegments::zone_bits;
  Random random(2);
  const Ints values = random_ints(random, rows * columns);
  const Floats reals(values.begin(), values.end());
  Longs starts;
  for (std::int64_t start = 0; start < rows; start += random.between(1, 40)) {
    const std::int64_t number = std::ssize(starts);
    starts.push_back(start);
    if (number == 0 || number == 5 * zone - 1 || number == 9 * zone) start += 3000;
  }
  const Ints expected = naive_sums(values, columns, starts);
  const auto total = subject_on<TestType>(Subject::total, Kernels::of_device);
  const auto check = [&](const auto& x) {
    const auto sums = total.reduceat({x, make_vector<TestType>("starts", starts)})[0];
    CHECK(std::ranges::equal(read_back<float>(sums), Floats(expected.begin(), expected.end())));
  };
  check(make_view<TestType>("x", reals, rows, columns));
  check(make_view<TestType, float, Kokkos::LayoutLeft>("x", reals, rows, columns));
}

}  // namespace
}  // namespace kufunc::test
