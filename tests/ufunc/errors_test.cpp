// Bad input gets its exception and message, and nothing is written.
#include "support/errors.hpp"

#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "support/arrays.hpp"
#include "support/spaces.hpp"
#include "ufuncs.hpp"

namespace kufunc::test {
namespace {

TEMPLATE_LIST_TEST_CASE("shapes that do not fit are refused", "", ExecutionSpaces) {
  const TestType exec;
  const auto a = make_filled<TestType>("a", 1, 2, 3);
  const auto result = make_filled<TestType>("result", 7, 2, 3);
  const auto mask = make_filled<TestType>("mask", true, 2);
  const ViewIn<TestType, int, 2> unlabelled(a.data(), 3, 2);

  const std::string unfit =
      "plus: argument 1 has shape (3, 2), which does not broadcast with (2, 3)";
  CHECK_ERROR(ShapeError, unfit, plus(exec, a, unlabelled, out(result)));
  CHECK_ERROR(ShapeError, unfit, plus(exec, AnyView(a), unlabelled, out(result)));
  CHECK_ERROR(ShapeError, unfit, plus.resolve(a, unlabelled));
  CHECK_ERROR(ShapeError,
              "plus: the mask (\"mask\") has shape (2), which does not broadcast with (2, 3)",
              plus(exec, a, a, out(result), where(mask)));
  CHECK_ERROR(ShapeError,
              "plus: output 0 (\"result\") has shape (3, 2), but the result has shape (2, 3)",
              plus(exec, a, a, out(transpose(result))));
  CHECK_ERROR(ShapeError,
              "plus: output 0 (\"result\") has shape (3), but the result has shape (2, 3)",
              plus(exec, a, a, out(select(result, 0, 0))));
  CHECK_ERROR(ShapeError,
              "div_mod: output 1 (\"a\") has shape (1, 3), but the result has shape (2, 3)",
              div_mod(exec, a, a, out(result, slice(a, 0, 0, 1))));

  const auto tall = broadcast_to(select(slice(a, 1, 0, 1), 0, 0), 1 << 30, 1);
  CHECK_ERROR(ShapeError, "plus: shape (1073741824, 1073741824) has more than 2^48 elements",
              plus(exec, tall, transpose(tall)));
  CHECK(read_back(result) == repeated(6, 7));
  CHECK(read_back(a) == repeated(6, 1));
}

TEMPLATE_LIST_TEST_CASE("arrays that cannot be used are refused", "", ExecutionSpaces) {
  const TestType exec;
  const auto a = make_filled<TestType>("a", 1, 3);
  const auto result = make_filled<TestType>("result", 7, 4);
  const auto head = slice(result, 0, 0, 3);
  const ViewIn<TestType, int, 0> unallocated;

  CHECK_ERROR(ValueError, "div_mod: output 1 (\"result\") overlaps output 0 (\"result\")",
              div_mod(exec, a, a, out(head, slice(result, 0, 1, 4))));
  CHECK_ERROR(ValueError, "div_mod: output 1 (\"result\") overlaps output 0 (\"result\")",
              div_mod(exec, a, a, out(head, head)));
  using Windows = StridedView<int, 2, typename TestType::memory_space>;
  CHECK_ERROR(ValueError, "plus: output 0 overlaps itself, so results would overwrite each other",
              plus(exec, a, a, out(Windows(result.data(), {2, 3}, {1, 1}))));
  CHECK_ERROR(ValueError, "plus: output 0 (\"result\") is read-only",
              plus(exec, a, a,
                   out(AnyView(StridedView<const int, 1, typename TestType::memory_space>(head)))));
  CHECK_ERROR(ValueError, "plus: argument 1 has shape () but no memory; it was never allocated",
              plus(exec, a, unallocated, out(head)));
  CHECK_ERROR(ValueError, "plus: output 0 has shape () but no memory; it was never allocated",
              plus(exec, select(a, 0, 0), select(a, 0, 1), out(unallocated)));
  CHECK_ERROR(
      ValueError,
      "plus: argument 1 (\"result\") overlaps output 0 (\"result\"), and no_copy forbids a copy",
      plus(exec, a, flip(head, 0), out(head), no_copy));
  CHECK(read_back(result) == repeated(4, 7));
}

TEMPLATE_LIST_TEST_CASE("an integer that does not fit is refused", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_filled<TestType, std::int8_t>("x", 0, 2);
  const std::string overflow = ", which does not fit the loop's int8";
  CHECK_ERROR(OverflowError, "plus: argument 1 is 128" + overflow, plus(exec, x, 128, out(x)));
  CHECK_ERROR(OverflowError, "plus: argument 0 is -129" + overflow,
              plus(exec, -129, AnyView(x), out(x)));
  CHECK_ERROR(OverflowError, "plus: argument 1 is 18446744073709551615" + overflow,
              plus(exec, x, std::numeric_limits<std::uint64_t>::max(), out(x)));
  CHECK_ERROR(OverflowError, "plus: argument 1 is 300" + overflow, plus.resolve(x, 300));
  CHECK_ERROR(OverflowError, "copy: argument 0 is 300" + overflow, ku::copy(exec, 300, out(x)));
  CHECK_ERROR(OverflowError, "copy: argument 0 is 300" + overflow,
              ku::copy(exec, 300, out(AnyView(x))));
  CHECK(read_back(x) == std::vector<std::int8_t>{0, 0});

  plus(exec, x, -128, out(x));
  CHECK(read_back(x) == std::vector<std::int8_t>{-128, -128});
}

TEMPLATE_LIST_TEST_CASE("run-time types that do not fit are refused", "", ExecutionSpaces) {
  const TestType exec;
  const auto reals = make_filled<TestType>("reals", 1.5, 2);
  const auto shorts = make_filled<TestType, std::int16_t>("shorts", 1, 2);
  const auto result = make_filled<TestType>("result", 7, 2);

  const std::string no_loop =
      "div_mod: no loop takes (float64, an integer scalar); its loops are "
      "(int32, int32) -> (int32, int32)";
  CHECK_ERROR(TypeError, no_loop, div_mod(exec, AnyView(reals), 2));
  CHECK_ERROR(TypeError, no_loop, div_mod.resolve(reals, 2));
  CHECK_ERROR(TypeError,
              "div_mod: no loop takes (int16, an integer scalar) and gives int8; its loops are "
              "(int32, int32) -> (int32, int32)",
              div_mod(exec, shorts, 2, dtype(DType::int8)));

  const std::string narrows =
      "plus: output 0 (\"result\") is int32, to which casting::same_kind "
      "does not convert the loop's float64";
  CHECK_ERROR(TypeError, narrows, plus(exec, AnyView(reals), 1, out(result)));
  CHECK_ERROR(TypeError, narrows, plus(exec, reals, 1, out(result), Casting::same_kind));

  const std::string widens =
      "plus: argument 1 (\"shorts\") is int16, which casting::no does not "
      "convert to the loop's int32";
  CHECK_ERROR(TypeError, widens, plus(exec, result, AnyView(shorts), out(result), casting::no));
  CHECK_ERROR(TypeError, widens, plus(exec, result, shorts, out(result), Casting::no));
  CHECK_ERROR(TypeError,
              "plus: argument 1 is a real scalar, which casting::same_kind does not convert to "
              "the loop's int32",
              plus(exec, result, 2.7, out(result), dtype(DType::int32)));
  CHECK_ERROR(TypeError, "plus: the mask (\"shorts\") is int16, not bool",
              plus(exec, result, 1, out(result), where(AnyView(shorts))));
  CHECK_ERROR(TypeError,
              "copy: output 0 (\"result\") is int32, to which casting::safe does not convert the "
              "loop's float64",
              ku::copy(exec, AnyView(reals), out(result), casting::safe));
  CHECK(read_back(result) == Ints{7, 7});
}

TEST_CASE("a name that is too long is refused") {
  const std::string name(64, 'n');
  CHECK_ERROR(ValueError, "the name \"" + name + "\" is longer than 63 bytes",
              vectorize(name, Plus{}));
}

}  // namespace
}  // namespace kufunc::test
