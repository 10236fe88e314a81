// The NumPy tests check the routines' values. These check their operands, outputs and errors.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <cstdint>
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
  CHECK_THROWS_AS(all.at("add").reduce({x}, {.skip_nan = true}), TypeError);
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
