// A user's reduction with an accumulator of its own type.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cstdint>

#include "subjects.hpp"
#include "support/arrays.hpp"
#include "support/errors.hpp"

namespace kufunc::test {

/// The largest element minus the smallest, and -1 for no elements. It updates in place.
struct PeakToPeak {
  template <class T>
  struct Interval {
    T low;
    T high;
    bool is_empty;
  };

  template <class T>
  KOKKOS_FUNCTION Interval<T> start() const {
    return {0, 0, true};
  }
  template <class T>
  KOKKOS_FUNCTION void add(Interval<T>& seen, T x) const {
    merge(seen, {x, x, false});
  }
  template <class T>
  KOKKOS_FUNCTION void merge(Interval<T>& seen, const Interval<T>& other) const {
    if (other.is_empty) return;
    if (seen.is_empty) seen = other;
    seen = {Kokkos::min(seen.low, other.low), Kokkos::max(seen.high, other.high), false};
  }
  template <class T>
  KOKKOS_FUNCTION T finish(const Interval<T>& seen) const {
    return seen.is_empty ? T{-1} : seen.high - seen.low;
  }
};

/// The sum of `scale * index * element`. It has state, takes indices, and returns its accumulators.
struct FirstMoment {
  std::int64_t scale;

  KOKKOS_FUNCTION static std::int64_t start() { return 0; }
  KOKKOS_FUNCTION static std::int64_t add(std::int64_t sum, int x, std::int64_t index) {
    return sum + index * x;
  }
  KOKKOS_FUNCTION static std::int64_t merge(std::int64_t sum, std::int64_t other) {
    return sum + other;
  }
  KOKKOS_FUNCTION std::int64_t finish(std::int64_t sum) const { return scale * sum; }
};

struct Parities {
  int even;
  int odd;

  friend bool operator==(const Parities&, const Parities&) = default;
};

/// Its result is a user's type.
struct CountParities {
  KOKKOS_FUNCTION static Parities start() { return {0, 0}; }
  KOKKOS_FUNCTION static void add(Parities& counts, int x) {
    ++(x % 2 == 0 ? counts.even : counts.odd);
  }
  KOKKOS_FUNCTION static void merge(Parities& counts, const Parities& other) {
    counts = {counts.even + other.even, counts.odd + other.odd};
  }
  KOKKOS_FUNCTION static Parities finish(const Parities& counts) { return counts; }
};

KUFUNC_CONSTANT auto peak_to_peak = reducer("peak_to_peak", PeakToPeak{});

template <class Space>
struct PeakToPeakOfRows {
  ViewIn<Space, int, 2> x;
  ViewIn<Space, int, 1> results;

  KOKKOS_FUNCTION void operator()(
      const typename Kokkos::TeamPolicy<Space>::member_type& team) const {
    const int row = team.league_rank();
    int result = 0;
    peak_to_peak(team, Kokkos::subview(x, row, Kokkos::ALL), out(result));
    Kokkos::single(Kokkos::PerTeam(team), [&] { results(row) = result; });
  }
};

namespace {

TEMPLATE_LIST_TEST_CASE("a reducer takes the options and operands of reduce", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_view<TestType, int>("x", {1, 5, 2, 7, -4, 3}, 2, 3);
  CHECK(read_back(peak_to_peak(exec, x)) == Ints{11});
  CHECK(read_back(peak_to_peak(exec, x, axis(0))) == Ints{6, 9, 1});
  CHECK(detail::shape_of(peak_to_peak(exec, x, axis(1), keepdims)) == Shape{2, 1});
  CHECK(read_back(peak_to_peak(exec, lazy(x) * 2, axis(1))) == Ints{8, 22});

  // A row without elements gives `finish(start())`.
  const auto mask = make_view<TestType, bool>("mask", {false, true}, 2, 1);
  CHECK(read_back(peak_to_peak(exec, x, axis(1), where(mask))) == Ints{-1, 11});
  CHECK(read_back(peak_to_peak(exec, make_view<TestType, int>("none", {}, 0))) == Ints{-1});

  const auto in_kernel = make_filled<TestType>("in_kernel", 0, 2);
  Kokkos::parallel_for(Kokkos::TeamPolicy<TestType>(exec, 2, Kokkos::AUTO),
                       PeakToPeakOfRows<TestType>{x, in_kernel});
  CHECK(read_back(in_kernel) == Ints{4, 11});

  Parities counts{};
  reducer("parities", CountParities{})(exec, x, out(counts));
  CHECK(counts == Parities{2, 4});
}

TEMPLATE_LIST_TEST_CASE("a reducer's indices count through its axes in row-major order", "",
                        ExecutionSpaces) {
  const TestType exec;
  constexpr auto moment = reducer<std::int64_t(int)>("moment", FirstMoment{3});
  // It is long enough to be reduced in parts, and column-major, so memory is in another order.
  constexpr std::int64_t n = 300 * std::int64_t{400};
  const auto x = make_view<TestType, int, Kokkos::LayoutLeft>("x", counting<int>(n), 300, 400);
  CHECK(read_back(moment(exec, x)) == Longs{(n - 1) * n * (2 * n - 1) / 2});

  const AnyView<typename TestType::memory_space> narrow(
      make_vector<TestType, std::int8_t>("narrow", {9, 1, 2}));
  CHECK(read_back<std::int64_t>(moment(exec, narrow)) == Longs{15});
  const AnyView<typename TestType::memory_space> reals(make_vector<TestType, float>("reals", {1}));
  CHECK_ERROR(TypeError, "moment: no loop takes float32", moment(exec, reals));
}

}  // namespace
}  // namespace kufunc::test
