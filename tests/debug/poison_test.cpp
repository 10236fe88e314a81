// This folder is compiled with Kokkos's bounds checks on.
#include <kufunc/ufunc/guvectorize.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "gufunc/device_kernel.hpp"
#include "gufunc/gufuncs.hpp"
#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

struct ReadsItsResults {
  template <class X>
  KOKKOS_FUNCTION void operator()(const X& x, int& count, double& total,
                                  const CoreView<double, 1>& copied,
                                  const CoreView<double, 1>& scratch) const {
    count += 1;
    total += x(0);
    for (int i = 0; i < x.extent_int(0); ++i) copied(i) = scratch(i);
  }
};

struct TeamAddsTo {
  template <class Team, class X, class Total>
  KOKKOS_FUNCTION void operator()(const Team& team, const X& x, const Total& total) const {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, x.extent_int(0)),
                         [&](int i) { total(i) += x(i); });
  }
};

bool are_all_nan(const Doubles& values) {
  return !values.empty() && std::ranges::all_of(values, [](double x) { return std::isnan(x); });
}

/// `is_right` gets the outputs of calls that add ones to zeros, on several layouts.
template <class Space>
void for_each_layout(const AnyUfunc<Space>& entry, std::size_t length,
                     bool (*is_right)(const Doubles&)) {
  const auto on = [&]<class Layout>(Layout, bool is_flipped) {
    const auto x = make_filled<Space, double, Layout>("x", 1.0, std::size_t{64}, length);
    const auto y = make_filled<Space, double, Layout>("y", 0.0, std::size_t{64}, length);
    entry({x}, {.out = {is_flipped ? flip(y, 1) : StridedView(y)}});
    CHECK(is_right(read_back(y)));
  };
  on(Kokkos::LayoutRight{}, false);
  on(Kokkos::LayoutRight{}, true);
  on(Kokkos::LayoutLeft{}, false);
}

TEMPLATE_LIST_TEST_CASE("an output starts poisoned on every layout", "", ExecutionSpaces) {
  using Loop = void(double, double&);
  const auto any_length = guvectorize<"(n)->(n)", Loop>("mistake", AddTo{});
  const auto frozen = guvectorize<"(3)->(3)", Loop>("mistake", AddTo{});
  const auto teams = team_guvectorize<"(n)->(n)", Loop>("mistake", TeamAddsTo{});
  for_each_layout(entry_of<TestType>(any_length), 20, are_all_nan);
  for_each_layout(entry_of<TestType>(as_on_device(any_length)), 20, are_all_nan);
  for_each_layout(entry_of<TestType>(frozen), 3, are_all_nan);
  for_each_layout(entry_of<TestType>(teams), 20, are_all_nan);
}

TEMPLATE_LIST_TEST_CASE("an inout is not poisoned", "", ExecutionSpaces) {
  for_each_layout(entry_of<TestType>(add_to), 20,
                  [](const Doubles& y) { return y == Doubles(y.size(), 1); });
}

TEMPLATE_LIST_TEST_CASE("scalar outputs and scratch start poisoned", "", ExecutionSpaces) {
  const auto entry =
      entry_of<TestType>(guvectorize<"(n)->(),(),(n)", void(double, int&, double&, double&)>(
                             "mistake", ReadsItsResults{})
                             .with_scratch<"(n)", double>());
  const auto x = make_filled<TestType>("x", 1.0, 4);
  const auto count = make_filled<TestType>("count", 0);
  const auto total = make_filled<TestType>("total", 0.0);
  const auto copied = make_filled<TestType>("copied", 0.0, 4);
  entry({x}, {.out = {count, total, copied}});
  CHECK(read_back(count) == Ints{0x5A5A5A5A + 1});
  CHECK(are_all_nan(read_back(total)));
  CHECK(are_all_nan(read_back(copied)));
}

}  // namespace
}  // namespace kufunc::test
