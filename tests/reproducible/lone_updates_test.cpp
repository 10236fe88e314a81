// A cell with one update has to get the bits of the reproducible sum of its two terms.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <limits>
#include <span>

#include "binned.hpp"
#include "support/seeds.hpp"

namespace kufunc::test {
namespace {

/// Each pair is a cell's value and its update. The target is large, so that a host sorts them.
template <class Space, class T>
void check_lone_updates(const std::vector<T>& pairs) {
  const std::int64_t count = std::ssize(pairs) / 2;
  const auto x = make_view<Space>("x", pairs, count, 2);
  for (const Kernels kernels : kernels_on<Space>()) {
    const BinnedAdd<Space> add(kernels);
    const auto sums = add.template reduce<T>(x, {.axis = Shape{1}, .initial = -T{}});
    const auto target = make_filled<Space>("target", T{}, 5000 + count);
    const auto reached = slice(target, 0, 0, count, 1);
    copy(Space{}, select(x, 1, 0), out(reached));
    add.at({target, make_vector<Space>("indices", counting<int>(count)), select(x, 1, 1)});
    const std::vector<T> cells = read_back(reached);
    REQUIRE(std::ranges::equal(std::as_bytes(std::span(cells)), std::as_bytes(std::span(sums))));
  }
}

/// Often subnormal or about to overflow, and often of like size.
template <class T>
std::vector<T> random_pairs(Random& random) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> pairs;
  for (int i = 0; i < 500; ++i) {
    const auto exponent = random.pick(std::array{Limits::min_exponent, 0, Limits::max_exponent});
    for (int term = 0; term < 2; ++term) {
      const auto gap = static_cast<int>(random.between(0, random.one_in(2) ? 1 : 110));
      const auto digits = static_cast<T>(random.bits() >> (64 - Limits::digits));
      pairs.push_back(
          std::ldexp(random.one_in(2) ? digits : -digits, exponent - Limits::digits - gap));
    }
  }
  return pairs;
}

TEMPLATE_LIST_TEST_CASE("a lone update breaks a tie as bins do", "", ExecutionSpaces) {
  // Each second term is a tie but for its last bit, which bins drop if it lies low enough.
  std::vector<double> pairs;
  for (int exponent = 0; exponent < 100; ++exponent) {
    for (int gap = 40; gap <= 53; ++gap) {
      const double tie = std::ldexp(1.0, -gap) + (gap < 53 ? 0x1p-53 : 0);
      pairs.push_back(std::ldexp(1.0, exponent));
      pairs.push_back(std::ldexp(std::nextafter(tie, 1.0), exponent));
    }
  }
  constexpr double infinity = std::numeric_limits<double>::infinity();
  pairs.insert(pairs.end(), {-0.0, -0.0, -0.0, 0.0, 1, -1, infinity, -infinity, 1, -std::nan("7")});
  check_lone_updates<TestType>(pairs);

  std::vector<Complex128> in_one_part;
  for (std::size_t i = 0; i < 2 * pairs.size(); ++i) {
    const double part = pairs[i % pairs.size()];
    in_one_part.push_back(i < pairs.size() ? Complex128(part, 1) : Complex128(1, part));
  }
  check_lone_updates<TestType>(in_one_part);
}

TEMPLATE_LIST_TEST_CASE("random lone updates have the bits of their sums", "", ExecutionSpaces) {
  for_each_seed(10, [](Random& random) {
    check_lone_updates<TestType>(random_pairs<float>(random));
    check_lone_updates<TestType>(random_pairs<double>(random));
  });
}

}  // namespace
}  // namespace kufunc::test
