// eval, to_host, to_device, into, concatenate and stack.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

using Ints = std::vector<int>;

TEMPLATE_LIST_TEST_CASE("any operand becomes a new, contiguous array", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_view<TestType>("x", counting<int>(4), 2, 2);
  const auto on_host = to_host(exec, flip(x, 1));
  STATIC_CHECK(std::same_as<decltype(on_host), const ViewIn<Kokkos::HostSpace, int, 2>>);
  CHECK(Ints(on_host.data(), on_host.data() + 4) == Ints{1, 0, 3, 2});
  const auto back = to_device(exec, on_host);
  STATIC_CHECK(std::same_as<decltype(back), decltype(x)>);
  CHECK(back.data() != on_host.data());
  CHECK(read_back(back) == Ints{1, 0, 3, 2});
  CHECK(to_host(exec, 7)() == 7);
  CHECK(eval(exec, AnyView(transpose(x))).strides() == Strides{1, 2});

  const auto both = divmod.lazy(x, 2);
  CHECK(record([&] { eval(exec, both); }).kernels.size() == 1);
  const auto [quotient, rest] = eval(exec, flip(both, 0));
  CHECK(read_back(quotient) == Ints{1, 1, 0, 0});
  CHECK(read_back(rest) == Ints{0, 1, 0, 1});
}

TEMPLATE_LIST_TEST_CASE("into assigns and updates", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType, float>("x", {1, 2, 3, 4});
  into(exec, slice(x, 0, 2, {})) = 8;
  into(exec, x) += flip(x, 0);
  into(exec, x, where(lazy(x) > 9)) -= 4;
  into(exec, x) *= arange(4);
  into(exec, x) /= 2;
  CHECK(read_back(x) == std::vector{0.F, 3.F, 6.F, 13.5F});
  CHECK_THROWS_AS(into(exec, x) = arange(5), ShapeError);
  CHECK_THROWS_AS(into(exec, AnyView(make_filled<TestType>("whole", 0, 4))) = x, TypeError);
}

TEMPLATE_LIST_TEST_CASE("a stencil in place costs one temporary", "", ExecutionSpaces) {
  const auto exec = new_instance_with_teams<TestType>();
  const auto p = make_view<TestType>("p", counting<int>(30'000), 100, 300);
  const auto near = [&](int i, int j) {
    return lazy(subview(p, range(1 + i, 99 + i), range(1 + j, 299 + j)));
  };
  const auto sweep = [&] {
    into(exec, subview(p, range(1, -1), range(1, -1)), where(near(0, 0) != 302)) =
        near(0, 1) + near(0, -1) + near(1, 0) + near(-1, 0);
  };
  release_workspace(exec);
  CHECK(record(sweep).allocations.size() == 1);
  Ints expected = counting<int>(30'000);
  for (int& value : expected) {
    const bool is_inside = value > 300 && value < 29'700 && (value + 1) % 300 > 1;
    if (is_inside && value != 302) value *= 4;
  }
  CHECK((read_back(p) == expected));
  const Events again = record(sweep);
  CHECK(again.allocations.empty());
  CHECK(again.fences.empty());

  const auto x = make_vector<TestType, int>("x", {1, 2, 3, 4});
  into(exec, x) = roll(x, 1, 0) * 10 + roll(x, -1, 0);
  CHECK(read_back(x) == Ints{42, 13, 24, 31});
}

TEMPLATE_LIST_TEST_CASE("concatenate and stack join in the common type", "", ExecutionSpaces) {
  const TestType exec;
  const auto a = make_view<TestType>("a", counting<int>(4), 2, 2);
  const auto b = make_view<TestType, float>("b", {0.5, 1.5}, 2, 1);
  CHECK(read_back(concatenate(exec, b, lazy(a) * 2, slice(a, 1, 0, 0), axis(-1))) ==
        std::vector{0.5, 0., 2., 1.5, 4., 6.});
  CHECK(read_back<double>(concatenate(exec, AnyView(a), transpose(b))) ==
        std::vector{0., 1., 2., 3., 0.5, 1.5});
  const auto stacked = stack(exec, a, flip(a, 0), axis(1));
  CHECK(detail::shape_of(stacked) == Shape{2, 2, 2});
  CHECK(read_back(stacked) == Ints{0, 1, 2, 3, 2, 3, 0, 1});

  CHECK_ERROR(ShapeError,
              "concatenate: argument 1 has shape (2, 1), which differs from (2, 2) other than "
              "along axis 0",
              concatenate(exec, a, b));
  CHECK_THROWS_AS(stack(exec, a, flip(a, 0), axis(3)), ValueError);
}

TEMPLATE_LIST_TEST_CASE("concatenate reads all its parts, and checks them, before it writes", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType>("x", counting<int>(4));
  const auto y = make_filled<TestType>("y", 9, 4);
  const auto head = slice(x, 0, 0, 1);
  const auto tail = slice(x, 0, 1, {});
  concatenate(exec, tail, lazy(head), out(y));
  concatenate(exec, tail, lazy(head), out(x));
  CHECK(read_back(y) == Ints{1, 2, 3, 0});
  CHECK(read_back(x) == Ints{1, 2, 3, 0});
  CHECK_THROWS_AS(concatenate(exec, tail, take(head, head), out(y)), IndexError);
  CHECK_THROWS_AS(concatenate(exec, tail, lazy(tail), out(y)), ShapeError);
  CHECK(read_back(y) == Ints{1, 2, 3, 0});
}

}  // namespace
}  // namespace kufunc::test
