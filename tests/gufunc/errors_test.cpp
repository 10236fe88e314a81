// Bad input gets its exception and message, and nothing is written.
#include "support/errors.hpp"

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <functional>
#include <string>

#include "gufuncs.hpp"
#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

struct Negate {
  KOKKOS_FUNCTION void operator()(int x, int& y) const { y = -x; }
};

TEMPLATE_LIST_TEST_CASE("shapes that do not fit a signature are refused", "", ExecutionSpaces) {
  const auto dot = entry_of<TestType>(inner);
  const auto steps = entry_of<TestType>(differences);
  const auto a = make_filled<TestType>("a", 1, 2, 3);
  const auto b = make_filled<TestType>("b", 1, 2, 1);
  const auto c = make_filled<TestType>("c", 1, 4, 3);
  const auto result = make_filled<TestType>("result", 7, 2);

  const std::string unequal =
      "inner: argument 1 (\"b\") has shape (2, 1), so its dimension n is 1, but in (n),(n)->() it "
      "must be 3";
  CHECK_ERROR(ShapeError, unequal, inner(TestType{}, a, b, out(result)));
  CHECK_ERROR(ShapeError, unequal, dot.resolve({a, b}));
  CHECK_ERROR(ShapeError,
              "cross: argument 0 (\"b\") has shape (2, 1), so its extent along axis 1 is 1, but in "
              "(3),(3)->(3) it must be 3",
              cross.resolve(b, a));
  CHECK_ERROR(ShapeError,
              "inner: argument 1 has shape (), but (n),(n)->() needs at least 1 axis there",
              dot({a, 1}, {.out = {result}}));
  CHECK_ERROR(ShapeError,
              "inner: argument 1 (\"c\") has shape (4, 3), whose outer axes (4) do not broadcast "
              "with (2)",
              dot({a, c}, {.out = {result}}));
  CHECK_ERROR(ShapeError,
              "inner: output 0 (\"result\") has shape (1), but the result has shape (2)",
              dot({a, a}, {.out = {slice(result, 0, 0, 1)}}));
  CHECK_ERROR(ShapeError,
              "differences: output 0 (\"result\") has shape (2), so its dimension n-1 is 2, but "
              "in (n)->(n-1) it must be 0",
              steps({b}, {.out = {result}}));
  CHECK_ERROR(ShapeError, "differences: dimension n-1 of output 0 would be -1",
              steps({slice(a, 1, 0, 0)}));
  CHECK_ERROR(ShapeError,
              "powers: dimension p of output 0 is in no input, so it needs ku::out or with_sizes",
              powers.resolve(2));
  CHECK(read_back(result) == Ints{7, 7});
}

TEST_CASE("sizes that no array can have are refused") {
  const auto x = make_filled<Kokkos::HostSpace>("x", 1, 1);
  const auto shifted = guvectorize<"(n+2)->(n)", void(int, int&)>("shifted", Differences{});
  CHECK_ERROR(ShapeError,
              "shifted: argument 0 (\"x\") has shape (1), so its dimension n+2 is 1, but in "
              "(n+2)->(n) it must be at least 2",
              shifted.resolve(x));
  CHECK_ERROR(ShapeError,
              "differences: dimension k of scratch array 0 is in no input, so it needs with_sizes",
              differences.with_scratch<"(k)", int>().resolve(x));

  const auto sized = [](const std::function<void(CoreSizes&)>& rule) {
    return powers.with_sizes(rule);
  };
  const auto with_extent = [&](const char* name, std::int64_t extent) {
    return sized([=](CoreSizes& sizes) { sizes.set(name, extent); });
  };
  const std::string gives = "powers: with_sizes gives dimension p the extent ";
  CHECK_ERROR(ShapeError, gives + "-1, which is negative", with_extent("p", -1).resolve(x));
  CHECK_ERROR(ShapeError, gives + "562949953421312, which is beyond 2^48",
              with_extent("p", std::int64_t{1} << 49).resolve(x));
  const auto twice = sized([](CoreSizes& sizes) {
    sizes.set("p", 1);
    sizes.set("p", 2);
  });
  CHECK_ERROR(ShapeError, gives + "2, but it is 1", twice.resolve(x));
  CHECK_ERROR(ValueError, "powers: with_sizes names dimension q, which ()->(p) does not have",
              with_extent("q", 1).resolve(x));
  CHECK_ERROR(ValueError, "powers: with_sizes reads dimension p, which no input has",
              sized([](CoreSizes& sizes) { sizes.set("p", sizes["p"]); }).resolve(x));
  CHECK_ERROR(ShapeError,
              "powers: output 0 (\"x\") has shape (1), so its dimension p is 1, but in ()->(p) it "
              "must be 4",
              with_extent("p", 4).resolve(2, out(x)));
  CHECK_ERROR(ShapeError, "powers: output 0 would have more than 8 axes",
              with_extent("p", 4).resolve(broadcast_to(x, 1, 1, 1, 1, 1, 1, 1, 1)));
}

TEMPLATE_LIST_TEST_CASE("core axes that cannot be are refused", "", ExecutionSpaces) {
  const auto dot = entry_of<TestType>(inner);
  const auto a = make_filled<TestType>("a", 1, 2, 2);
  const std::string of_a = "inner: the core axes of argument 0 (\"a\") cannot be ";
  CHECK_ERROR(ValueError, of_a + "(2): its rank is 2", dot({a, a}, {.axis = Shape{2}}));
  CHECK_ERROR(ValueError, of_a + "(-3): its rank is 2", dot({a, a}, {.axes = Shapes{{-3}, {0}}}));
  CHECK_ERROR(ValueError, of_a + "(0, 1): it has 1", dot({a, a}, {.axes = Shapes{{0, 1}, {0}}}));
  CHECK_ERROR(ValueError, "inner: axis must name one axis, not (0, 1)",
              dot({a, a}, {.axis = Shape{0, 1}}));
  CHECK_ERROR(
      TypeError,
      "inner: a gufunc takes ku::axis or ku::axes, not both. It was given 2 inputs, axis, axes.",
      dot({a, a}, {.axis = Shape{0}, .axes = Shapes{{0}, {0}}}));
  CHECK_ERROR(ValueError, "differences: axes has 1 list, but (n)->(n-1) has 2 operands",
              entry_of<TestType>(differences)({a}, {.axes = Shapes{{0}}}));

  const auto square = guvectorize<"(n,n)->()", void(int, int&)>("square", Negate{});
  CHECK_ERROR(ValueError,
              "square: the core axes of argument 0 (\"a\") cannot be (0, -2): axis 0 is repeated",
              square.resolve(a, axes({{0, -2}})));

  const auto unshared =
      entry_of<TestType>(guvectorize<"(n)->(p)", void(int, int&)>("unshared", Differences{}));
  CHECK_ERROR(TypeError,
              "unshared: ku::axis needs a signature with one shared core dimension; use ku::axes. "
              "It was given 1 input, axis.",
              unshared({a}, {.axis = Shape{0}}));
  CHECK_ERROR(TypeError,
              "unshared: ku::keepdims needs inputs of one core rank, and outputs with no core "
              "axes. It was given 1 input, keepdims.",
              unshared({a}, {.keepdims = true}));
}

TEST_CASE("an elementwise entry refuses the options of a gufunc") {
  const auto entry = entry_of<Kokkos::DefaultExecutionSpace>(
      guvectorize<"()->()", void(int, int&)>("negate", Negate{}));
  const std::string refusal =
      "negate: an elementwise call takes only the options out, where, dtype, casting, no_copy and "
      "unchecked. It was given 1 input, ";
  CHECK_ERROR(TypeError, refusal + "axis.", entry({1}, {.axis = Shape{0}}));
  CHECK_ERROR(TypeError, refusal + "axes.", entry({1}, {.axes = Shapes{{}, {}}}));
  CHECK_ERROR(TypeError, refusal + "keepdims.", entry.resolve({1}, {.keepdims = true}));
}

TEMPLATE_LIST_TEST_CASE("operands that a gufunc cannot use are refused", "", ExecutionSpaces) {
  const auto dot = entry_of<TestType>(inner);
  const auto steps = entry_of<TestType>(differences);
  const auto a = make_filled<TestType>("a", 1, 3);
  const auto reals = make_filled<TestType>("reals", 1.5, 3);
  const auto result = make_filled<TestType>("result", 7, 2);
  const auto one = select(result, 0, 0);

  CHECK_ERROR(TypeError, "inner: takes 2 inputs, not 1", dot({a}));
  CHECK_ERROR(TypeError,
              "inner: a gufunc takes only the options out, dtype, casting, no_copy, unchecked, "
              "axis, axes, keepdims, team_size and upper. It was given 2 inputs, out, where.",
              dot({a, a}, {.out = {one}, .where = a}));
  CHECK_ERROR(TypeError, "differences: no loop takes (float64); its loops are (int32) -> int32",
              steps({reals}, {.out = {result}}));
  CHECK_ERROR(TypeError,
              "inner: output 0 (\"result\") is int32, to which casting::same_kind does not convert "
              "the loop's float64",
              dot({a, reals}, {.out = {one}}));
  CHECK_ERROR(TypeError, "add_to: it updates an output, so the call needs out",
              entry_of<TestType>(add_to)({a}));
  CHECK_ERROR(OverflowError,
              "powers: argument 0 is 4294967296, which does not fit the loop's int32",
              powers.resolve(std::int64_t{1} << 32, out(result)));
  CHECK_ERROR(
      ValueError,
      "differences: output 0 (\"result\") overlaps itself, so results would overwrite each other",
      steps({a}, {.out = {broadcast_to(one, 2)}}));
  const StridedView<const int, 1, typename TestType::memory_space> constant(result);
  CHECK_ERROR(ValueError, "differences: output 0 (\"result\") is read-only",
              steps({a}, {.out = {constant}}));
  CHECK(read_back(result) == Ints{7, 7});
}

TEMPLATE_LIST_TEST_CASE("no_copy says why a gufunc would copy", "", ExecutionSpaces) {
  const auto x = make_filled<TestType>("x", 7, 3);
  const auto result = make_filled<TestType>("result", 7, 2);
  const auto check = [](const std::string& reason, const AnyOperand& from, const AnyOperand& to) {
    CHECK_ERROR(ValueError, "differences: " + reason + ", and no_copy forbids a copy",
                entry_of<TestType>(differences)({from}, {.out = {to}, .no_copy = true}));
  };
  const std::string backward = " does not run forward along its core axis 0";
  check("argument 0 (\"x\")" + backward, flip(x, 0), result);
  check("argument 0 (\"x\")" + backward, broadcast_to(select(x, 0, 0), 3), result);
  check("output 0 (\"result\")" + backward, x, flip(result, 0));
  check(R"(argument 0 ("x") overlaps output 0 ("x"))", x, slice(x, 0, 0, 2));
  check("argument 0 (\"bytes\") is int8, not the loop's int32",
        make_filled<TestType, std::int8_t>("bytes", 1, 3), result);
  if (has_device) {
    check("argument 0 (\"remote\") is in memory that the execution space cannot reach",
          make_filled<RemoteMemory<TestType>>("remote", 1, 3), result);
  }
  CHECK(read_back(x) == Ints{7, 7, 7});
  CHECK(read_back(result) == Ints{7, 7});
}

}  // namespace
}  // namespace kufunc::test
