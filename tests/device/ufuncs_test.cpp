// Ufuncs and reductions that are called inside a kernel.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <cmath>

#include "callers.hpp"
#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

struct ShiftAndScale {
  template <class T>
  KOKKOS_FUNCTION void operator()(T x, T by, T& shifted, T& scaled) const {
    shifted = x + by;
    scaled = x * by;
  }
};
KUFUNC_CONSTANT auto shift_and_scale =
    vectorize<void(float, float, float&, float&), void(double, double, double&, double&)>(
        "shift_and_scale", ShiftAndScale{});

struct Digits {
  KOKKOS_FUNCTION int operator()(int a, int b) const { return a % 1000 * 10 + b; }
};
KUFUNC_CONSTANT auto digits = vectorize("digits", Digits{});

template <class Space>
struct CallUfuncs {
  ViewIn<Space, float, 2> matrix = make_view<Space>("matrix", counting<float>(6), 2, 3);
  StridedView<int, 1, typename Space::memory_space> row =
      flip(make_vector<Space, int>("row", {30, 20, 10}), 0);
  ViewIn<Space, bool, 2> mask = make_view<Space, bool>("mask", {false, true}, 2, 1);
  ViewIn<Space, double, 2, Kokkos::LayoutLeft> shifted =
      make_filled<Space, double, Kokkos::LayoutLeft>("shifted", -1., 2, 3);
  ViewIn<Space, float, 2> scaled = make_filled<Space>("scaled", -1.F, 2, 3);
  ViewIn<Space, float, 1> angles = make_vector<Space>("angles", counting<float>(1000));
  ViewIn<Space, std::int8_t, 1> bytes = make_vector<Space, std::int8_t>("bytes", {100, -3});
  ViewIn<Space, int, 0> single = make_filled<Space>("single", 0);
  ViewIn<Space, float, 2> empty = make_filled<Space>("empty", 0.F, 0, 3);

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller) const {
    shift_and_scale(caller, matrix, row, out(shifted, scaled), where(mask));
    kufunc::sin(caller, angles, out(angles));
    add(caller, bytes, 100, out(bytes));
    divide(caller, typed(7), 2, out(single), dtype<float>(), casting::unsafe);
    add(caller, empty, row, out(empty));
  }
};

TEMPLATE_LIST_TEST_CASE("inside a kernel, ufuncs broadcast, convert and mask", "",
                        ExecutionSpaces) {
  for_each_caller<TestType>(
      [] { return CallUfuncs<TestType>{}; },
      [](const CallUfuncs<TestType>& work) {
        CHECK(read_back(work.shifted) == std::vector<double>{-1, -1, -1, 13, 24, 35});
        CHECK(read_back(work.scaled) == std::vector<float>{-1, -1, -1, 30, 80, 150});
        CHECK(read_back(work.bytes) == std::vector<std::int8_t>{-56, 97});
        CHECK(read_back(work.single)[0] == 3);
        double error = 0;
        for (double angle = 0; const float sine : read_back(work.angles))
          error = std::max(error, std::abs(sine - std::sin(angle++)));
        CHECK(error < 2e-7);
      });
}

template <class Space>
struct CopyInKernel {
  ViewIn<Space, double, 1> reals = make_vector<Space, double>("reals", {1.5, -2.5, 3.5});
  ViewIn<Space, int, 2, Kokkos::LayoutLeft> rows =
      make_filled<Space, int, Kokkos::LayoutLeft>("rows", 0, 2, 3);
  ViewIn<Space, std::uint64_t, 1> filled = make_filled<Space>("filled", std::uint64_t{0}, 70);

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller) const {
    kufunc::copy(caller, reals, out(rows));
    kufunc::copy(caller, ~std::uint64_t{0}, out(filled));
  }
};

TEMPLATE_LIST_TEST_CASE("inside a kernel, copy broadcasts, converts and fills", "",
                        ExecutionSpaces) {
  for_each_caller<TestType>([] { return CopyInKernel<TestType>{}; },
                            [](const CopyInKernel<TestType>& work) {
                              CHECK(read_back(work.rows) == std::vector{1, -2, 3, 1, -2, 3});
                              CHECK(read_back(work.filled) == std::vector(70, ~std::uint64_t{0}));
                            });
}

template <class Space>
struct Reduce {
  static constexpr int length = 700;
  ViewIn<Space, std::int16_t, 3> cube =
      make_view<Space>("cube", counting<std::int16_t>(2L * 3 * length), 2, 3, length);
  ViewIn<Space, bool, 2> rows = make_view<Space, bool>("rows", {true, false, true}, 3, 1);
  ViewIn<Space, int, 2> small = make_view<Space>("small", counting<int>(6, 1), 2, 3);
  StridedView<const float, 1, typename Space::memory_space> tenths =
      broadcast_to(make_filled<Space>("tenth", 0.1F), 1 << 20);
  ViewIn<Space, std::int64_t, 1> sums = make_filled<Space>("sums", std::int64_t{0}, 3);
  ViewIn<Space, int, 3> largest = make_filled<Space>("largest", 0, 1, 1, length);
  ViewIn<Space, int, 1> numbers = make_filled<Space>("numbers", 0, 2);
  ViewIn<Space, double, 1> singles = make_filled<Space>("singles", 0., 4);
  ViewIn<Space, int, 1> disagreements = make_filled<Space>("disagreements", 0, 1);

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller) const {
    add.reduce(caller, cube, axis(0, -1), where(rows), initial(5), out(sums));
    kufunc::max(caller, cube, axis(0, 1), keepdims, out(largest));
    digits.reduce(caller, small, axis(1), out(numbers));
    kufunc::sum(caller, tenths, out(Kokkos::subview(singles, 0)));
    kufunc::mean(caller, cube, out(Kokkos::subview(singles, 1)));
    kufunc::argmax(caller, cube, out(Kokkos::subview(singles, 2)));
    multiply.reduce(caller, Kokkos::subview(numbers, Kokkos::pair(0, 0)),
                    out(Kokkos::subview(singles, 3)));
    int total = 0;
    kufunc::sum(caller, cube, out(total));
    if (total != 4199 * 2100) atomic::add(disagreements, 0, 1);
  }
};

TEMPLATE_LIST_TEST_CASE("inside a kernel, reductions take axes, masks and variables", "",
                        ExecutionSpaces) {
  for_each_caller<TestType>(
      [] { return Reduce<TestType>{}; },
      [](const Reduce<TestType>& work) {
        constexpr std::int64_t first_rows = 699 * 700 + 2100 * 700;
        CHECK(read_back(work.sums) ==
              std::vector<std::int64_t>{5 + first_rows, 5, 5 + first_rows + 1400 * 1400});
        CHECK(read_back(work.largest) == counting<int>(700, 3500));
        CHECK(read_back(work.numbers) == std::vector{123, 456});
        const auto singles = read_back(work.singles);
        // Added one after another, the tenths would be 1% out.
        CHECK(std::abs(singles[0] / (double{0.1F} * (1 << 20)) - 1) < 2e-6);
        CHECK(std::vector(singles.begin() + 1, singles.end()) == std::vector{2099.5, 4199., 1.});
        CHECK(read_back(work.disagreements)[0] == 0);
      });
}

/// Subtracts from each element the largest, and takes its exponential over their sum.
struct Softmax {
  template <class Team, class X, class Y>
  KOKKOS_FUNCTION void operator()(const Team& team, const X& x, const Y& y) const {
    double largest = 0;
    double total = 0;
    kufunc::max(team, x, out(largest));
    subtract(team, x, largest, out(y));
    team.team_barrier();
    kufunc::exp(team, y, out(y));
    team.team_barrier();
    kufunc::sum(team, y, out(total));
    team.team_barrier();
    divide(team, y, total, out(y));
  }
};
KUFUNC_CONSTANT auto softmax =
    team_guvectorize<"(n)->(n)", void(double, double&)>("softmax", Softmax{});

TEMPLATE_LIST_TEST_CASE("a team gufunc calls ufuncs on its slices", "", ExecutionSpaces) {
  const auto x = make_view<TestType>("x", counting<double>(3L * 500, 1000), 3, 500);
  const auto y = read_back(softmax(TestType{}, x, team_size(64, 2)));
  double error = 0;
  for (std::size_t i = 0; i < y.size(); ++i)
    error = std::max(
        error,
        std::abs(y[i] / ((1 - std::exp(-1.)) * std::exp(static_cast<double>(i % 500) - 499)) - 1));
  CHECK(error < 1e-14);
}

}  // namespace
}  // namespace kufunc::test
