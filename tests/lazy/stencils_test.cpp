// Stencils of stencils, whose expressions name one array very many times.
#include "jobs/stencils.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <bit>
#include <limits>

#include "support/arrays.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

TEMPLATE_LIST_TEST_CASE("a step of the cavity neither allocates nor fences", "", ExecutionSpaces) {
  const TestType exec;
  const auto field = [] { return make_filled<TestType>("field", 0., 12, 12); };
  const auto u = field();
  const auto v = field();
  const auto p = field();
  into(exec, select(u, 0, -1)) = 1;
  const auto step = [&] { stencils::step_cavity(exec, u, v, p, 0.1, 1, 5); };
  step();
  step();
  const Events events = record(step);
  CHECK(events.allocations.empty());
  if constexpr (std::same_as<TestType, Kokkos::DefaultExecutionSpace> ||
                detail::RunsOnHost<Kokkos::DefaultExecutionSpace>)
    CHECK(events.fences.empty());
  CHECK(events.kernels.size() == 5 * 5 + 7);
}

TEMPLATE_LIST_TEST_CASE("the horizontal diffusion is one kernel, in any layout", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto numbers = reshape(arange(24 * 20 * 9) * arange(24 * 20 * 9) % 17, 24, 20, 9);
  const auto f = eval(exec, numbers.template astype<double>());
  const auto laplacian = eval(exec, 4 * lazy(stencils::at(f)) - stencils::ring(f));
  const auto outflow = [&](int axis) {
    const auto flux = diff(laplacian, axis);
    const auto limited = eval(exec, where(flux * diff(stencils::at(f), axis) > 0, 0, flux));
    return slice(diff(limited, axis), 1 - axis, 1, -1);
  };
  const auto expected = eval(exec, stencils::at(stencils::at(f)) - 0.5 * (outflow(0) + outflow(1)));

  const auto coefficient = make_filled<TestType>("coefficient", 0.5, 9);
  const auto result = make_filled<TestType>("result", 0., 20, 16, 9);
  CHECK(record([&] { stencils::diffuse(exec, f, coefficient, result); }).kernels.size() == 1);
  CHECK(array_equal(exec, result, expected));

  const auto left = make_filled<TestType, double, Kokkos::LayoutLeft>("left", 0., 20, 16, 9);
  stencils::diffuse(exec, f, coefficient, left);
  CHECK(array_equal(exec, left, expected));
}

// nvcc takes minutes over this for each execution space, so it has only the default one.
TEST_CASE("a reduction and a gather read more than 64 arrays") {
  const Kokkos::DefaultExecutionSpace exec;
  const auto x =
      eval(exec, arange(40) * arange(40) * arange(40) * arange(40) * arange(40) * arange(40));
  // The sixth differences of n^6 are 720, and name x 64 times.
  const auto many = diff(diff(diff(diff(diff(diff(x)))))) + slice(x, 0, 0, 34) - slice(x, 0, 0, 34);
  std::int64_t total = 0;
  sum(exec, many, out(total));
  CHECK(total == 34 * 720);
  CHECK(read_back(eval(exec, take(many, arange(3)))) == repeated<std::int64_t>(3, 720));
  CHECK_THROWS_AS(eval(exec, take(x, many)), IndexError);
}

TEMPLATE_LIST_TEST_CASE("where keeps every bit of the real that it chooses", "", ExecutionSpaces) {
  constexpr std::uint64_t nan_bits = 0xfff8'0000'0000'0123;
  const std::vector reals{std::bit_cast<double>(nan_bits), -0., 1., -0.};
  const auto x = make_vector<TestType>("x", reals);
  const auto chosen = read_back(
      eval(TestType{}, where(arange(4) != 2, x, std::numeric_limits<double>::infinity())));
  CHECK(std::bit_cast<std::uint64_t>(chosen[0]) == nan_bits);
  CHECK(std::bit_cast<std::uint64_t>(chosen[1]) == std::uint64_t{1} << 63);
  CHECK(chosen[2] == std::numeric_limits<double>::infinity());
}

}  // namespace
}  // namespace kufunc::test
