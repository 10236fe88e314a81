// The NumPy tests check the routines' values. These check their operands, outputs and errors.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

using Int32s = std::vector<int>;

TEST_CASE("a routine describes itself, and has no loops or methods") {
  const auto& entry = builtins().at("quantile");
  CHECK(entry.is_routine());
  CHECK_FALSE(builtins().at("copy").is_routine());
  CHECK(entry.signature() == "(x, q)");
  CHECK(entry.input_count() == 2);
  CHECK(entry.output_count() == 1);
  CHECK(entry.loops().empty());
  CHECK_ERROR(TypeError, "quantile: it is no ufunc, and so has no methods", entry.reduce({1, 1}));
  CHECK_ERROR(TypeError, "quantile: it is no ufunc, and so has no loops to choose from",
              entry.resolve({1, 1}));
  CHECK_ERROR(TypeError, "quantile: takes (x, q), not 1 input", entry({1}));
}

TEMPLATE_LIST_TEST_CASE("a routine reads any strides, and writes in place", "", ExecutionSpaces) {
  const auto& all = builtins<TestType>();
  const auto x = make_vector<TestType>("x", Int32s{3, 9, 1, 8, 2, 7});
  const auto odd = slice(x, 0, {}, {}, -2);
  CHECK(all.at("sort")({odd}, {.out = {odd}, .descending = true}).empty());
  CHECK(read_back(x) == Int32s{3, 7, 1, 8, 2, 9});

  std::vector order{1, 2, 0};
  all.at("permute")({order, odd, order});
  CHECK(read_back(x) == Int32s{3, 9, 1, 7, 2, 8});
  CHECK(order == Int32s{2, 0, 1});
  all.at("put")({x, order, 0});
  CHECK(read_back(x) == Int32s{0, 0, 0, 7, 2, 8});
  all.at("copy")({order}, {.out = {odd}});
  CHECK(read_back(x) == Int32s{0, 1, 0, 0, 2, 2});
}

TEMPLATE_LIST_TEST_CASE("the methods of a built-in's entry skip NaN", "", ExecutionSpaces) {
  using Doubles = std::vector<double>;
  constexpr double gap = std::numeric_limits<double>::quiet_NaN();
  const auto& all = builtins<TestType>();
  const auto x = make_vector<TestType>("x", Doubles{2, gap, 5, 3});
  const auto mask = make_vector<TestType, bool>("mask", {true, true, false, true});
  const auto reduced = [&](std::string_view name, Options options) {
    options.skip_nan = true;
    return read_back<double>(all.at(name).reduce({x}, options)[0])[0];
  };
  const auto scanned = [&](std::string_view name) {
    return read_back<double>(all.at(name).accumulate({x}, {.skip_nan = true})[0]);
  };
  CHECK(reduced("add", {}) == 10);
  CHECK(reduced("multiply", {.where = mask}) == 6);
  CHECK(reduced("maximum", {}) == 5);
  CHECK(reduced("minimum", {}) == 2);
  CHECK(reduced("subtract", {.where = mask, .initial = 20}) == 15);
  CHECK(scanned("add") == Doubles{2, 2, 7, 10});
  CHECK(scanned("maximum") == Doubles{2, 2, 5, 5});
  CHECK_THROWS_AS(scanned("subtract"), TypeError);
  const auto counts = make_vector<TestType>("counts", Int32s{1, 2});
  CHECK(read_back<std::int64_t>(all.at("add").reduce({counts}, {.skip_nan = true})[0])[0] == 3);
}

TEMPLATE_LIST_TEST_CASE("a routine refuses bad input, and writes nothing", "", ExecutionSpaces) {
  const auto& all = builtins<TestType>();
  const Int32s before{2, 2, 0};
  const auto x = make_vector<TestType>("x", before);
  const auto keep = make_filled<TestType>("keep", true, 3);
  const auto longer = make_filled<TestType>("longer", 0, 4);
  CHECK_THROWS_AS(all.at("permute")({x, x}), ValueError);
  CHECK_THROWS_AS(all.at("permute")({make_vector<TestType>("order", Int32s{2, 1, 0}), x, longer}),
                  ShapeError);
  const auto swapped = make_vector<TestType>("swapped", Int32s{1, 0});
  CHECK_THROWS_AS(all.at("permute")({swapped, slice(x, 0, 0, 2), slice(x, 0, 1, 3)}), ValueError);
  CHECK_THROWS_AS(all.at("compress")({keep, flip(x, 0), x}, {.out = {x, longer}}), ShapeError);
  CHECK_THROWS_AS(all.at("put")({x, 3, 1}), IndexError);
  CHECK_THROWS_AS(all.at("bincount")({x, 2}), IndexError);
  CHECK_THROWS_AS(all.at("unravel_index")({x, 1, 2}), IndexError);
  CHECK_THROWS_AS(all.at("quantile")({x, 1.5}), ValueError);
  CHECK_THROWS_AS(all.at("histogram")({x, x}), ValueError);
  CHECK_THROWS_AS(all.at("argmax")({slice(x, 0, 0, 0)}), ValueError);
  CHECK_THROWS_AS(all.at("mean")({x}, {.ddof = 1}), TypeError);
  CHECK_THROWS_AS(all.at("sort")({x}, {.keepdims = true}), TypeError);
  CHECK_THROWS_AS(all.at("add")({x, x}, {.skip_nan = true}), TypeError);
  CHECK_ERROR(TypeError,
              "argsort: output 0 is int32, which does not hold a result of int64 unless the "
              "casting is unsafe",
              all.at("argsort")({x}, {.out = {x}}));
  CHECK_ERROR(TypeError, "compress: the mask must be bool, not int32", all.at("compress")({x, x}));
  CHECK_ERROR(TypeError, "histogram: the number of bins must be of an integer type, not float64",
              all.at("histogram")({x, 2.5, 0, 1}));
  CHECK_ERROR(ValueError, "sort: works along one axis, not (0, 1)",
              all.at("sort")({x}, {.axis = Shape{0, 1}}));
  CHECK(read_back(x) == before);
}

}  // namespace
}  // namespace kufunc::test
