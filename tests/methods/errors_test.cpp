// Every fault is named, and found before anything is written.
#include "support/errors.hpp"

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <limits>

#include "subjects.hpp"
#include "support/arrays.hpp"

namespace kufunc::test {
namespace {

template <class Space, class T>
AnyOperand operand_of(const char* label, const std::vector<T>& values) {
  return make_vector<Space>(label, values);
}

TEMPLATE_LIST_TEST_CASE("a faulty reduction or scan writes nothing", "", ExecutionSpaces) {
  const auto tally = subject_on<TestType>(Subject::tally);
  const auto chain = subject_on<TestType>(Subject::chain);
  const AnyOperand x = make_filled<TestType>("x", 1, 2, 3);
  const AnyOperand none = make_filled<TestType>("none", 1, 0, 3);
  const AnyOperand mask = operand_of<TestType, bool>("mask", {true, false, true});
  const AnyOperand pair = operand_of<TestType, int>("pair", {1, 2});
  const auto kept = make_filled<TestType>("result", 7, 3);
  const AnyOperand result = kept;
  const auto reduce = [&](const AnyOperand& input, Options options) {
    options.out = {result};
    tally.reduce({input}, options);
  };

  CHECK_ERROR(ValueError,
              "tally.reduce: a reduction of no elements, as in shape (0, 3), needs ku::initial, "
              "since there is no identity",
              reduce(none, {}));
  CHECK_ERROR(ValueError,
              "tally.reduce: a reduction with a mask needs ku::initial, since there is no identity",
              reduce(x, {.where = mask}));
  CHECK_ERROR(ValueError,
              "tally.accumulate: include_initial needs ku::initial, since there is no identity",
              tally.accumulate({pair}, {.out = {result}, .include_initial = true}));

  CHECK_ERROR(ValueError, "tally.reduce: axis 2 is out of bounds for rank 2",
              reduce(x, {.axis = Shape{2}}));
  CHECK_ERROR(ValueError, "tally.reduce: axis -3 is out of bounds for rank 2",
              reduce(x, {.axis = Shape{-3}}));
  CHECK_ERROR(ValueError, "tally.reduce: axis 0 is repeated", reduce(x, {.axis = Shape{0, -2}}));
  CHECK_ERROR(ValueError, "chain.reduce: only a reorderable ufunc reduces 2 axes at once",
              chain.reduce({x}, {.all_axes = true}));
  CHECK_ERROR(ValueError, "tally.accumulate: works along one axis, not 2",
              tally.accumulate({x}, {.axis = Shape{0, 1}}));

  CHECK_ERROR(ShapeError,
              "tally.reduce: output 0 (\"result\") has shape (3), but the result has shape (2)",
              reduce(x, {.axis = Shape{1}}));
  CHECK_ERROR(ShapeError,
              "tally.reduce: the initial value (\"pair\") has shape (2), which does not broadcast "
              "to the result's (3)",
              reduce(x, {.initial = pair}));
  CHECK_ERROR(ShapeError,
              "tally.reduce: the mask (\"mask\") has shape (3), which does not broadcast to the "
              "input's (2)",
              reduce(pair, {.where = mask, .initial = 0}));
  CHECK_ERROR(ValueError,
              "tally.reduce: output 0 (\"result\") overlaps itself, so results would overwrite "
              "each other",
              tally.reduce({x}, {.out = {broadcast_to(slice(kept, 0, 0, 1, 1), 3)}}));
  CHECK_ERROR(ValueError,
              "tally.accumulate: argument 0 (\"result\") overlaps output 0 (\"result\"), and "
              "no_copy forbids a copy",
              tally.accumulate({flip(kept, 0)}, {.out = {result}, .no_copy = true}));

  CHECK_ERROR(TypeError, "tally.reduce: the mask (\"pair\") is int32, not bool",
              reduce(x, {.where = pair, .initial = 0}));
  CHECK_ERROR(TypeError,
              "tally.reduce: the initial value is float64, which casting::same_kind does not "
              "convert to the loop's int32",
              reduce(x, {.initial = 0.5}));
  CHECK_ERROR(OverflowError,
              "tally.reduce: the initial value is 4294967296, which does not fit the loop's int32",
              reduce(x, {.initial = std::int64_t{1} << 32}));
  CHECK_ERROR(TypeError,
              "tally.reduce: no loop takes (float32, float32) and gives the type that it takes",
              reduce(x, {.dtype = DType::float32}));
  CHECK_ERROR(TypeError, "tally.reduce: argument 0 must be an array, not a scalar",
              reduce(typed(1), {}));
  CHECK_ERROR(TypeError,
              "tally.reduce: a reduction or scan takes one input; name its axes with ku::axis. It "
              "was given 2 inputs.",
              tally.reduce({x, x}));
  CHECK_ERROR(
      TypeError,
      "tally.accumulate: accumulate takes only the options out, dtype, casting, no_copy, "
      "unchecked, axis, initial, include_initial and skip_nan. It was given 1 input, where.",
      tally.accumulate({x}, {.where = mask}));
  CHECK(read_back(kept) == Ints{7, 7, 7});
}

TEMPLATE_LIST_TEST_CASE("a faulty reduceat writes nothing", "", ExecutionSpaces) {
  const auto tally = subject_on<TestType>(Subject::tally);
  const AnyOperand x = operand_of<TestType, int>("x", {1, 2, 3});
  const auto result = make_filled<TestType>("result", 7, 2);
  const auto reduceat = [&](const AnyOperand& starts) {
    tally.reduceat({x, starts}, {.out = {result}});
  };
  CHECK_ERROR(IndexError,
              "tally.reduceat: argument 1 (\"starts\") holds the index 3, which is out of bounds "
              "for axis 0 of extent 3",
              reduceat(operand_of<TestType, int>("starts", {0, 3})));
  CHECK_ERROR(IndexError,
              "tally.reduceat: argument 1 (\"starts\") holds the index -1, which is out of bounds "
              "for axis 0 of extent 3",
              reduceat(operand_of<TestType, int>("starts", {0, -1})));
  CHECK_ERROR(TypeError,
              "tally.reduceat: argument 1 (\"starts\") is bool, but indices are integers",
              reduceat(operand_of<TestType, bool>("starts", {false, true})));
  CHECK_ERROR(ShapeError,
              "tally.reduceat: argument 1 (\"starts\") has shape (1, 2), but the indices need one "
              "axis",
              reduceat(make_filled<TestType>("starts", 0, 1, 2)));
  CHECK(read_back(result) == Ints{7, 7});
}

TEMPLATE_LIST_TEST_CASE("a faulty at leaves its target alone", "", ExecutionSpaces) {
  const auto total = subject_on<TestType>(Subject::total);
  const auto kept = make_filled<TestType>("target", 0.0F, 3);
  const AnyOperand target = kept;
  const AnyOperand values = operand_of<TestType, float>("values", {1, 2, 4});
  const auto indices = [](const Ints& list) { return operand_of<TestType>("indices", list); };
  total.at({target, indices({0, 0, -1}), values});
  REQUIRE(read_back(kept) == Floats{3, 0, 4});

  CHECK_ERROR(IndexError,
              "total.at: argument 1 (\"indices\") holds the index 3, which is out of bounds for "
              "axis 0 of extent 3",
              total.at({target, indices({0, 1, 3}), values}));
  CHECK_ERROR(IndexError,
              "total.at: argument 1 (\"indices\") holds the index -4, which is out of bounds for "
              "axis 0 of extent 3",
              total.at({target, indices({0, -4, 2}), values}));
  CHECK_ERROR(
      IndexError,
      "total.at: argument 1 holds the index 3, which is out of bounds for axis 0 of extent 3",
      total.at({target, 3, 1}, {.unchecked = true}));
  constexpr auto huge = std::numeric_limits<std::uint64_t>::max();
  CHECK_ERROR(IndexError,
              "total.at: argument 1 (\"huge\") holds the index 18446744073709551615, which is out "
              "of bounds for axis 0 of extent 3",
              total.at({target, operand_of<TestType, std::uint64_t>("huge", {0, huge}), 1}));
  CHECK_ERROR(IndexError,
              "total.at: the target (\"target\") has shape (3), and so cannot take 2 index arrays",
              total.at({target, 0, 0, 1}));
  CHECK_ERROR(ShapeError,
              "total.at: argument 2 (\"values\") has shape (3), which does not broadcast to the "
              "updates' (2)",
              total.at({target, indices({0, 1}), values}));
  CHECK_ERROR(TypeError, "total.at: argument 1 (\"values\") is float32, but indices are integers",
              total.at({target, values, values}));
  CHECK_ERROR(TypeError,
              "total.at: at takes only the options where, dtype, casting, no_copy, unchecked and "
              "reproducible. It was given 3 inputs, out.",
              total.at({target, 0, 1}, {.out = {target}}));
  CHECK(read_back(kept) == Floats{3, 0, 4});

  // Only the cell that is updated passes through the narrower loop.
  const auto precise = make_filled<TestType>("precise", 0.1, 2);
  total.at({precise, 0, 1}, {.dtype = DType::float32});
  CHECK(read_back(precise) == Doubles{1.1F, 0.1});

  // An index that the mask leaves out is neither checked nor used.
  total.at({target, indices({1, std::numeric_limits<int>::min(), 99}), values},
           {.where = operand_of<TestType, bool>("mask", {true, false, false})});
  CHECK(read_back(kept) == Floats{3, 1, 4});
}

TEMPLATE_LIST_TEST_CASE("a bad index is found wherever it lies", "", ExecutionSpaces) {
  const auto total = subject_on<TestType>(Subject::total);
  const auto target = make_filled<TestType>("target", 0.0F, 3);
  constexpr std::size_t width = 2100;
  // The last column is cut off, so that the rows stay apart.
  const auto bad_at = [](std::size_t position) -> AnyOperand {
    std::vector<int> indices(2 * width);
    indices[position] = 3;
    return slice(make_view<TestType, int>("indices", indices, 2, width), 1, 0, width - 1);
  };
  for (const std::size_t position : {0U, 1023U, 1024U, 2098U, 2100U, 4198U}) {
    CAPTURE(position);
    CHECK_THROWS_AS(total.at({target, bad_at(position), 1}), IndexError);
  }
  total.at({target, bad_at(width - 1), 1});
  CHECK(read_back(target) == Floats{4198, 0, 0});
}

}  // namespace
}  // namespace kufunc::test
