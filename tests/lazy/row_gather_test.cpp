// Large gathers whose indices stay the same along a row, which a host copies whole.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <array>
#include <vector>

#include "support/arrays.hpp"
#include "support/recorder.hpp"
#include "support/seeds.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

/// Arithmetic on the gathered values makes the call take its elements one by one.
template <class T, class Space>
void check_gathered_rows(Random& random) {
  const Space exec;
  const std::int64_t width = random.between(2, random.pick(std::to_array({5, 20, 200})));
  const std::int64_t planes = random.between(1, 3);
  const std::int64_t rows = random.between(1, 90);
  const std::int64_t count = random.between(1, 40'000 / width) + 40'000 / width;
  const auto numbers = reshape(arange(planes * rows * (width + 1)), planes, rows, width + 1);
  const auto whole = eval(exec, (numbers % 101).template astype<T>());
  const auto table = slice(slice(whole, 2, 1, width + 1), 1, {}, {}, random.one_in(2) ? 1 : -1);
  std::vector<int> listed(static_cast<std::size_t>(count));
  for (int& index : listed) index = static_cast<int>(random.between(-rows, rows - 1));
  const auto chosen = make_vector<Space>("chosen", listed);

  const auto padded = make_filled<Space>("padded", T{-1}, planes, count, width + 1);
  const auto result = slice(padded, 2, 0, width);
  const Events events = record([&] { into(exec, result) = take(table, chosen, 1); });
  CHECK(array_equal(exec, result, take(table, chosen, 1) + 0));
  CHECK(array_equal(exec, select(padded, 2, width), take(select(table, 2, 0), chosen, 1) * 0 - 1));
  CHECK(events.kernels.back().label.ends_with("::gather") == is_host<Space>);
}

TEMPLATE_LIST_TEST_CASE("take copies rows of any width, and leaves their gaps alone", "",
                        ExecutionSpaces) {
  for_each_seed(20, [](Random& random) {
    check_gathered_rows<std::int8_t, TestType>(random);
    check_gathered_rows<double, TestType>(random);
  });
}

TEMPLATE_LIST_TEST_CASE("a large gather of rows checks its indices, and may work in place", "",
                        ExecutionSpaces) {
  const TestType exec;
  constexpr std::int64_t rows = 5000;
  const auto x = eval(exec, reshape(arange(rows * 4), rows, 4));
  const auto order = eval(exec, rows - arange(rows));
  CHECK_THROWS_AS(into(exec, x) = take(x, order, 0), IndexError);
  CHECK(array_equal(exec, x, reshape(arange(rows * 4), rows, 4)));
  into(exec, x) = take(x, lazy(order) - 1, 0);
  CHECK(array_equal(exec, x, flip(reshape(arange(rows * 4), rows, 4), 0)));
}

}  // namespace
}  // namespace kufunc::test
