// clip, round and isclose with C++ types, and the comparisons of whole arrays. The NumPy tests
// cover their values in every dtype.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

using Pixels = std::vector<std::uint8_t>;

TEMPLATE_LIST_TEST_CASE("a bound of clip may lie beyond the type", "", ExecutionSpaces) {
  const TestType exec;
  const auto pixels = make_vector<TestType>("pixels", Pixels{0, 100, 255});
  CHECK(read_back(clip(exec, pixels, -1, 300)) == Pixels{0, 100, 255});
  CHECK(read_back(clip(exec, pixels, 50, 256)) == Pixels{50, 100, 255});
  CHECK(read_back(clip(exec, pixels, -257, 50)) == Pixels{0, 50, 50});
  CHECK(read_back(positive(exec, clip.lazy(pixels, lazy(-1), ~0ULL))) == Pixels{0, 100, 255});
  CHECK_ERROR(OverflowError, "clip: argument 1 is 256, which does not fit the loop's uint8",
              clip(exec, pixels, 256, 300));
  CHECK_ERROR(OverflowError, "clip: argument 2 is -1, which does not fit the loop's uint8",
              clip(exec, pixels, -2, -1));
}

template <class Space>
struct ParametersInKernel {
  ViewIn<Space, std::uint8_t, 1> pixels;
  ViewIn<Space, bool, 1> close;

  KOKKOS_FUNCTION void operator()(int /*index*/) const {
    clip(this_thread, pixels, -1, 200, out(pixels));
    kufunc::round(this_thread, pixels, out(pixels), decimals(-1));
    isclose(this_thread, pixels, 25, kufunc::atol(5), out(close));
  }
};

TEMPLATE_LIST_TEST_CASE("bounds and parameters work inside a kernel", "", ExecutionSpaces) {
  const ParametersInKernel<TestType> kernel{make_vector<TestType>("pixels", Pixels{5, 15, 255}),
                                            make_filled<TestType>("close", false, 3)};
  Kokkos::parallel_for(Kokkos::RangePolicy<TestType>(0, 1), kernel);
  CHECK(read_back(kernel.pixels) == Pixels{0, 20, 200});
  CHECK(read_back(kernel.close) == std::vector{false, true, false});
}

TEMPLATE_LIST_TEST_CASE("round takes decimals", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType, double>("x", {0.125, 2.5, -350, 1e308});
  CHECK(read_back(kufunc::round(exec, x)) == std::vector{0., 2., -350., 1e308});
  CHECK(read_back(kufunc::round(exec, x, decimals(2))) == std::vector{0.12, 2.5, -350., 1e308});
  CHECK(read_back(kufunc::round(exec, x, decimals(-400))) == repeated(4, 0.));
  CHECK(read_back(kufunc::round(exec, x, decimals(400))) == read_back(x));
  CHECK(kufunc::round.resolve(x, decimals(1)).output_dtypes == std::vector{DType::float64});
}

TEST_CASE("integers round exactly, to even") {
  constexpr auto most = std::numeric_limits<std::uint64_t>::max();
  CHECK(op::round_to(-1)(std::int64_t{9'007'199'254'740'995}) == 9'007'199'254'741'000);
  CHECK(op::round_to(-1)(std::int64_t{-9'007'199'254'740'985}) == -9'007'199'254'740'980);
  CHECK(op::round_to(-19)(most / 2) == 10'000'000'000'000'000'000U);
  CHECK(op::round_to(-20)(most) == 0);
  CHECK(op::round_to(std::numeric_limits<std::int64_t>::min())(7) == 0);
  CHECK(op::round_to(3)(most) == most);
}

TEMPLATE_LIST_TEST_CASE("isclose takes tolerances, in any order", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType, double>("x", {89, 91, 111, NAN});
  const auto close = make_filled<TestType>("close", false, 4);
  isclose(exec, x, 100, kufunc::atol(0), out(close), rtol(0.1));
  CHECK(read_back(close) == std::vector{false, true, false, false});
  isclose(exec, AnyView(x), 100, kufunc::atol(1), rtol(0.1), out(close));
  CHECK(read_back(close) == std::vector{true, true, true, false});
  CHECK(read_back<bool>(isclose.outer(exec, AnyView(x), NAN, equal_nan)) ==
        std::vector{false, false, false, true});
}

TEMPLATE_LIST_TEST_CASE("allclose compares in one pass", "", ExecutionSpaces) {
  const auto exec = new_instance<TestType>();
  const auto a = make_vector<TestType, double>("a", {1, 100, INFINITY});
  const auto b = make_vector<TestType, double>("b", {1 + 1e-6, 100.1, INFINITY});
  const auto nans = make_vector<TestType, double>("nans", {1, NAN});
  CHECK(allclose(exec, a, a));
  CHECK(!allclose(exec, a, b));
  CHECK(!allclose(exec, nans, nans));
  CHECK(allclose(exec, nans, nans, equal_nan));
  CHECK(allclose(exec, lazy(a) * 1.001, b, rtol(1e-3)));
  CHECK(allclose(exec, AnyView(a), b, kufunc::atol(0.1)));
  CHECK(!allclose(exec, AnyView(a), b, kufunc::atol(0.09)));
  CHECK(allclose(1, 1 + 1e-9));
  CHECK(allclose(exec, a, std::vector<double>{1, 100.0001, INFINITY}));
  CHECK(allclose(exec, make_vector<TestType, double>("empty", {}),
                 make_filled<TestType>("one", 1., 1)));
  CHECK_THROWS_AS(allclose(exec, a, nans), ShapeError);

  constexpr std::size_t count = 1 << 20;
  const auto large = make_filled<TestType>("large", 1., count);
  release_workspace(exec);
  const Events events = record([&] { CHECK(allclose(exec, large, large)); });
  for (const Allocation& made : events.allocations) CHECK(made.bytes < count);
  REQUIRE(!events.kernels.empty());
  for (const Launch& kernel : events.kernels) {
    CHECK(kernel.label.starts_with("kufunc::allclose"));
    CHECK(kernel.device_id == device_id(exec));
  }
}

TEMPLATE_LIST_TEST_CASE("array_equal needs equal shapes and values", "", ExecutionSpaces) {
  const TestType exec;
  const auto vector = [](const std::vector<double>& values) {
    return make_vector<TestType>("vector", values);
  };
  const auto ones = vector({1, 1});
  const auto nans = vector({1, NAN});
  CHECK(array_equal(exec, ones, ones));
  CHECK(array_equal(exec, vector({}), vector({})));
  CHECK(!array_equal(exec, ones, vector({1, 2})));
  CHECK(!array_equal(exec, ones, vector({1})));
  CHECK(!array_equal(exec, ones, vector({1, 1, 1})));
  CHECK(!array_equal(exec, nans, nans));
  CHECK(array_equal(exec, nans, nans, equal_nan));
  CHECK(!array_equal(exec, nans, ones, equal_nan));
  CHECK(array_equal(exec, arange(2), vector({-0., 1})));

  const AnyView any(nans);
  CHECK(!array_equal(exec, any, any));
  CHECK(array_equal(exec, any, any, equal_nan));
  CHECK(!array_equal(exec, AnyView(ones), 1));
  CHECK(array_equal(exec, AnyView(select(ones, 0, 0)), 1));
}

TEST_CASE("lgamma leaves the C library's global sign alone") {
  signgam = 7;
  volatile double x = -2.5;  // This keeps the compiler from computing the answer itself.
  const double expected = std::log(0.9453087204829419);
  CHECK(std::abs(op::lgamma{}(double{x}) - expected) < 1e-15);
  const auto values = make_vector<Kokkos::HostSpace, double>("values", {-2.5});
  CHECK(std::abs(kufunc::lgamma(Kokkos::DefaultHostExecutionSpace{}, values)(0) - expected) <
        1e-15);
  CHECK(signgam == 7);
}

}  // namespace
}  // namespace kufunc::test
