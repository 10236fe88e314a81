// From a signature and the operands' shapes to the results.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <concepts>
#include <tuple>
#include <vector>

#include "gufuncs.hpp"
#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

/// Shows the extents that it sees.
struct Measure {
  KOKKOS_FUNCTION void operator()(const CoreView<const int, 2>& a,
                                  const CoreView<int, 1>& seen) const {
    for (int i = 0; i < seen.extent_int(0); ++i) seen(i) = 10 * a.extent_int(0) + a.extent_int(1);
  }
};

constexpr auto measure = guvectorize<"(m?,n)->(m?)", void(int, int&)>("measure", Measure{});

TEMPLATE_LIST_TEST_CASE("outer axes broadcast", "", ExecutionSpaces) {
  const TestType exec;
  const auto a = make_view<TestType>("a", counting<int>(6), 3, 1, 2);
  const auto b = make_view<TestType>("b", counting<int>(8), 1, 4, 2);
  const auto dots = inner(exec, a, b);
  CHECK(detail::shape_of(dots) == Shape{3, 4});
  CHECK(read_back(dots) == Ints{1, 3, 5, 7, 3, 13, 23, 33, 5, 23, 41, 59});

  const auto entry = entry_of<TestType>(inner);
  const auto v = make_vector<TestType, int>("v", {1, 2});
  CHECK(entry({v, expand_dims(v, 0)})[0].shape() == Shape{1});

  // An output may enlarge the loop.
  const auto wide = make_filled<TestType>("wide", 7, 2, 3, 1);
  entry({a, v}, {.out = {wide}});
  CHECK(read_back(wide) == Ints{2, 8, 14, 2, 8, 14});
}

TEMPLATE_LIST_TEST_CASE("a result's type follows the inputs'", "", ExecutionSpaces) {
  using Left = Kokkos::LayoutLeft;
  const TestType exec;
  const auto left = make_view<TestType, int, Left>("left", {1, 0, 0, 0, 1, 0}, 2, 3);
  const auto right = make_view<TestType, int>("right", {1, 2, 3}, 1, 3);
  const auto host = make_vector<Kokkos::HostSpace, int>("host", {1, 2, 3});

  const std::same_as<ViewIn<TestType, int, 2, Left>> auto by_columns = cross(exec, left, host);
  const std::same_as<ViewIn<TestType, int, 2>> auto by_rows = cross(exec, left, right);
  const std::same_as<ViewIn<Kokkos::HostSpace, int, 0>> auto alone = inner(exec, host, host);
  CHECK(alone() == 14);
  CHECK(read_back(by_columns) == Ints{0, -3, 2, 3, 0, -1});
  CHECK(read_back(by_rows) == Ints{0, -3, 2, 3, 0, -1});
}

TEMPLATE_LIST_TEST_CASE("a call may lack an optional dimension", "", ExecutionSpaces) {
  const TestType exec;
  const auto stack = measure(exec, make_filled<TestType>("stack", 0, 2, 3, 4));
  const auto vector = measure(exec, make_filled<TestType>("vector", 0, 4));
  static_assert(decltype(stack)::rank() == 2 && decltype(vector)::rank() == 0);
  CHECK(read_back(stack) == repeated(6, 34));
  CHECK(read_back(vector) == Ints{14});
}

TEMPLATE_LIST_TEST_CASE("a scalar may stand for an optional core", "", ExecutionSpaces) {
  const auto entry =
      entry_of<TestType>(guvectorize<"(n?),(n?)->()", void(int, int, int&)>("loose", Dot{}));
  const auto v = make_vector<TestType, int>("v", {1, 2, 3});
  CHECK(read_back<int>(entry({v, v})[0]) == Ints{14});
  CHECK(read_back<int>(entry({v, 2})[0]) == Ints{2, 4, 6});
}

TEMPLATE_LIST_TEST_CASE("a dimension may have an offset", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType, int>("x", {1, 4, 9, 16});
  CHECK(read_back(differences(exec, x)) == Ints{3, 5, 7});
  CHECK(differences(exec, make_vector<TestType, int>("one", {1})).extent(0) == 0);

  const auto on_input = guvectorize<"(n+1)->(n)", void(int, int&)>("steps", Differences{});
  CHECK(read_back(on_input(exec, x)) == Ints{3, 5, 7});
}

TEMPLATE_LIST_TEST_CASE("out or with_sizes gives the other dimensions", "", ExecutionSpaces) {
  const TestType exec;
  const auto bases = make_vector<TestType, int>("bases", {2, 3});
  const auto table = make_filled<TestType>("table", 7, 2, 3);
  powers(exec, bases, out(table));
  CHECK(read_back(table) == Ints{1, 2, 4, 1, 3, 9});

  const auto sized =
      guvectorize<"(n)->(p)", void(int, int&)>("first_steps", Differences{})
          .with_sizes([by = 2](CoreSizes& sizes) { sizes.set("p", sizes["n"] / by); });
  const auto x = make_vector<TestType, int>("x", {1, 4, 9, 16, 25});
  CHECK(read_back(sized(exec, x)) == Ints{3, 5});
  CHECK(read_back<int>(entry_of<TestType>(sized)({x})[0]) == Ints{3, 5});
}

TEMPLATE_LIST_TEST_CASE("several results come as a tuple", "", ExecutionSpaces) {
  const auto x = make_view<TestType, int>("x", {1, 2, 3, 6}, 2, 2);
  using Results = std::tuple<ViewIn<TestType, int, 1>, ViewIn<TestType, double, 1>>;
  const std::same_as<Results> auto results = count_and_mean(TestType{}, x);
  CHECK(read_back(std::get<0>(results)) == Ints{2, 2});
  CHECK(read_back(std::get<1>(results)) == Doubles{1.5, 4.5});
}

TEMPLATE_LIST_TEST_CASE("axis, axes and keepdims choose the cores' axes", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_view<TestType, int>("x", {1, 2, 3, 5, 7, 9}, 2, 3);
  CHECK(read_back(inner(exec, x, x, axes({{0}, {-2}, {}}))) == Ints{26, 53, 90});
  CHECK(read_back(inner(exec, x, x, axes({{1}, {1}}))) == Ints{14, 155});

  const auto kept = inner(exec, x, x, axis(0), keepdims);
  CHECK(detail::shape_of(kept) == Shape{1, 3});
  CHECK(read_back(kept) == Ints{26, 53, 90});

  const auto down = differences(exec, x, axis(-2));
  CHECK(detail::shape_of(down) == Shape{1, 3});
  CHECK(read_back(down) == Ints{4, 5, 6});

  const auto turned = entry_of<TestType>(differences)({x}, {.axes = Shapes{{1}, {0}}})[0];
  CHECK(read_back<int>(turned) == Ints{1, 2, 1, 2});

  const auto entry = entry_of<TestType>(inner);
  const auto column = make_filled<TestType>("column", 7, 2, 1);
  entry({x, x}, {.out = {column}, .keepdims = true});
  CHECK(read_back(column) == Ints{14, 155});
  CHECK(entry({x, x}, {.axis = Shape{0}})[0].shape() == Shape{3});
  CHECK(entry({x, x}, {.axes = Shapes{{1}, {1}, {0}}, .keepdims = true})[0].shape() == Shape{1, 2});
}

TEMPLATE_LIST_TEST_CASE("the functor runs on empty cores, not empty loops", "", ExecutionSpaces) {
  const auto entry = entry_of<TestType>(inner);
  const auto v = make_vector<TestType, int>("v", {1, 2, 3});
  CHECK(entry({make_filled<TestType>("none", 1, 0, 3), v})[0].shape() == Shape{0});

  const auto hollow = make_filled<TestType>("hollow", 1, 3, 0);
  entry({hollow, make_filled<RemoteMemory<TestType>, short>("remote", 1, 0)}, {.out = {v}});
  CHECK(read_back(v) == Ints{0, 0, 0});
}

TEMPLATE_LIST_TEST_CASE("resolve foretells a call", "", ExecutionSpaces) {
  const auto a = make_filled<TestType>("a", 1.F, 4, 1, 3);
  const auto b = make_filled<TestType>("b", 1, 5, 3);
  for (const Resolution& resolution :
       {inner.resolve(a, b, keepdims),
        entry_of<TestType>(inner).resolve({a, b}, {.keepdims = true})}) {
    CHECK(resolution.loop == 1);
    CHECK(resolution.input_dtypes == std::vector{DType::float64, DType::float64});
    CHECK(resolution.output_dtypes == std::vector{DType::float64});
    CHECK(resolution.output_shapes == Shapes{{4, 5, 1}});
  }
}

}  // namespace
}  // namespace kufunc::test
