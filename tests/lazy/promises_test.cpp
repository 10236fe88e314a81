// Staging, overlap, lifetimes and errors see through an expression.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <cmath>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

using Ints = std::vector<int>;

template <class Action>
void check_fused(std::size_t max_kernels, const Action& action) {
  action();  // the workspace may grow
  const Events events = record(action);
  CHECK(!events.kernels.empty());
  CHECK(events.kernels.size() <= max_kernels);
  CHECK(events.allocations.empty());
  CHECK(events.fences.empty());
}

TEMPLATE_LIST_TEST_CASE("a chain is one kernel, with no allocation and no fence", "",
                        ExecutionSpaces) {
  const auto exec = new_instance_with_teams<TestType>();
  const auto a = make_filled<TestType>("a", 2, 300, 400);
  const auto b = make_filled<TestType>("b", 0, 300, 400);
  const auto sums = make_filled<TestType>("sums", 0, 300);
  check_fused(1, [&] { subtract(exec, lazy(a) * a + lazy(a) * 3, a, out(b), no_copy); });
  check_fused(1, [&] { sum(exec, lazy(a) * b, axis(1), out(sums)); });
  CHECK(read_back(sums) == repeated(300, 6400));
  check_fused(1, [&] { copy(exec, take(sums, a) + b, out(b), unchecked, no_copy); });
  CHECK(read_back(b) == repeated(120'000, 12'808));
  // Scalars need no kernel to check them.
  check_fused(1, [&] { copy(exec, power.lazy(take(a, -1, 0), 3), out(b)); });
  CHECK(read_back(b) == repeated(120'000, 8));
}

TEMPLATE_LIST_TEST_CASE("leaves that overlap an output are read first", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType>("x", counting<int>(20'000));
  const auto flipped = lazy(flip(x, 0));
  release_workspace(exec);
  CHECK(record([&] { copy(exec, flipped + flipped - x, out(x)); }).allocations.size() == 1);
  CHECK(read_back(x) == counting<int>(20'000, 39'998, -3));

  const auto order = make_vector<TestType, int>("order", {2, 0, 1});
  const auto rotated = take(order, order);
  CHECK_ERROR(
      ValueError,
      R"(copy: an array in the expression ("order") overlaps output 0 ("order"), and no_copy forbids a copy)",
      copy(exec, rotated + 0, out(order), no_copy, unchecked));
  copy(exec, rotated + 0, out(order), unchecked);
  CHECK(read_back(order) == Ints{1, 2, 0});
  add.at(exec, order, order, lazy(order) * 10);
  CHECK(read_back(order) == Ints{1, 12, 20});
  add.accumulate(exec, lazy(flip(order, 0)) * 1, out(order));
  CHECK(read_back(order) == Ints{20, 32, 33});
}

TEMPLATE_LIST_TEST_CASE("leaves and tables out of reach are staged, each once", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto remote =
      slice(make_view<RemoteMemory<TestType>>("remote", counting<int>(8), 4, 2), 0, 3, 0, -2);
  const auto rows = make_vector<TestType, int>("rows", {1, 0});
  const auto result = make_filled<TestType>("result", 0, 2, 2);
  const Events events =
      record([&] { copy(exec, take(remote, rows, 0) * remote + remote, out(result), unchecked); });
  CHECK(read_back(result) == Ints{18, 28, 14, 24});
  CHECK(events.deep_copies.size() == (has_device ? 1 : 0));
  int total = 0;
  sum(exec, remote, where(lazy(rows) > 0), out(total));
  CHECK(total == 8);
}

TEMPLATE_LIST_TEST_CASE("an expression keeps its leaves alive, and reads them when it is used", "",
                        ExecutionSpaces) {
  auto x = make_vector<TestType, int>("x", {1, 2});
  const auto expression = take(make_vector<TestType, int>("table", {5, 6, 7}), x) * x;
  CHECK(x.use_count() == 3);
  Kokkos::deep_copy(x, 2);
  x = {};
  CHECK(read_back(positive(TestType{}, expression)) == Ints{14, 14});
}

TEMPLATE_LIST_TEST_CASE("a fused sum keeps its accuracy, past 2^32 terms too", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto tenths = broadcast_to(make_filled<TestType>("tenth", 0.1F), 1 << 20, 4);
  for (const float total : read_back(sum(exec, lazy(tenths) * 2, axis(0))))
    CHECK(std::abs(total / (0.2F * (1 << 20)) - 1) < 2e-6);
  if constexpr (!is_host<TestType>) {
    constexpr std::int64_t count = (std::int64_t{1} << 32) + 5;
    CHECK(read_back(argmax(exec, arange(count)))[0] == count - 1);
  }
}

TEMPLATE_LIST_TEST_CASE("an error names the step that fails", "", ExecutionSpaces) {
  const TestType exec;
  const auto two = make_vector<TestType, int>("two", {1, 2});
  const auto three = make_vector<TestType, int>("three", {0, -4, 1});
  const auto bytes = make_vector<TestType, std::int8_t>("bytes", {1});
  CHECK_ERROR(ShapeError,
              R"(multiply: argument 1 ("three") has shape (3), which does not broadcast with (2))",
              (lazy(two) + 1) * three - 1);
  CHECK_ERROR(ShapeError,
              "subtract: argument 1 (a lazy add) has shape (2), which does not broadcast with (3)",
              three - (lazy(two) + 1));
  CHECK_ERROR(ShapeError,
              "add: argument 1 (a lazy arange) has shape (5), which does not broadcast with (2)",
              add(exec, two, arange(5)));
  CHECK_ERROR(
      ShapeError,
      "sum: the mask (a lazy greater) has shape (3), which does not broadcast to the input's (2)",
      sum(exec, two, where(lazy(three) > 0)));
  CHECK_THROWS_AS(lazy(bytes) + 300, OverflowError);
  CHECK_THROWS_AS(take(two, three, 1), ValueError);
  CHECK_THROWS_AS(lazy(Kokkos::View<int, TestType>()), ValueError);
  CHECK_ERROR(ValueError, "arange: the step is 0", arange(0, 1, 0));
  CHECK_THROWS_AS(arange(std::numeric_limits<std::int64_t>::min(), 5), ShapeError);
}

TEMPLATE_LIST_TEST_CASE("indices and exponents are checked where they are used, before any write",
                        "", ExecutionSpaces) {
  const TestType exec;
  const auto two = make_vector<TestType, int>("two", {1, 2});
  const auto three = make_vector<TestType, int>("three", {0, -4, 1});
  const auto result = make_filled<TestType>("result", 9, 3);
  const auto is_valid = lazy(three) >= 0;

  CHECK_ERROR(
      IndexError,
      R"(copy: take from "two" holds the index -4, which is out of bounds for axis 0 of extent 2)",
      copy(exec, take(three, take(two, three)), out(result)));
  CHECK_ERROR(
      IndexError,
      R"(sum: take from "two" holds the index 18446744073709551615, which is out of bounds for axis 0 of extent 2)",
      sum(exec, take(two, typed(~std::uint64_t{0}))));
  CHECK_ERROR(
      IndexError,
      "add.at: argument 1 holds the index -4, which is out of bounds for axis 0 of extent 3",
      add.at(exec, result, lazy(three), 1));
  CHECK_ERROR(
      ValueError,
      "add: power has the exponent -4, and integers to negative integer powers are not allowed",
      add(exec, power.lazy(2, three), 0, out(result)));
  CHECK_THROWS_AS(power(exec, lazy(three), -1, out(result)), ValueError);
  CHECK_THROWS_AS(add.at(exec, result, 3, lazy(typed(1)), unchecked), IndexError);
  CHECK(read_back(result) == Ints{9, 9, 9});

  copy(exec, take(two, three), where(is_valid), out(result));
  CHECK(read_back(result) == Ints{1, 9, 2});
  copy(exec, where(is_valid, power.lazy(take(two, three), three), -1), out(result));
  CHECK(read_back(result) == Ints{1, -1, 2});
  CHECK(read_back(positive(exec, take(slice(two, 0, 0, 0), arange(0)))).empty());
}

}  // namespace
}  // namespace kufunc::test
