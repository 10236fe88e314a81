// Calls from inside a host's parallel region.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <functional>
#include <vector>

#include "functions.hpp"
#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {

struct MeanOfRow {
  template <class Team, class X>
  KOKKOS_FUNCTION void operator()(const Team& team, X x, double& mean) const {
    double total = 0;
    sum(team, x, out(total));
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] { mean = total / x.extent_int(0); });
  }
};

namespace {

constexpr int nested_rows = 4;

/// Calls that are large enough for threads, and that between them need a workspace, a temporary,
/// a check of indices, scratch and a team.
template <class Space>
class NestedCalls {
 public:
  void operator()(int row) const {
    const Space exec;
    const auto x = select(x_, 0, row);
    const auto y = select(y_, 0, row);
    const auto total = select(totals_, 0, row);
    const AnyUfunc<Space>& plus = functions_.at("plus");
    plus(exec, {x, row}, {.out = {y}});
    plus(exec, {y, flip(y, 0)}, {.out = {y}});
    functions_.at("reverse")(exec, {y}, {.out = {x}});
    plus.at(exec, {x, cells_, 1});
    plus.reduce(exec, {x}, {.out = {select(total, 0, 0)}});
    mean_of_row(exec, x, out(select(total, 0, 1)));
  }

  void check() const {
    std::vector<double> expected;
    for (const double element : counting<double>(nested_rows, 3, 2)) {
      expected.push_back(element * columns);
      expected.push_back(element);
    }
    CHECK(read_back(totals_) == expected);
  }

 private:
  static constexpr int columns = 100'000;
  static constexpr auto mean_of_row =
      team_guvectorize<"(n)->()", void(double, double&)>("mean", MeanOfRow{});

  Registry<Space> functions_ = stress_functions<Space>();
  ViewIn<Space, double, 2> x_ = make_filled<Space>("x", 1.0, nested_rows, columns);
  ViewIn<Space, double, 2> y_ = make_filled<Space>("y", 0.0, nested_rows, columns);
  ViewIn<Space, double, 2> totals_ = make_filled<Space>("totals", 0.0, nested_rows, 2);
  ViewIn<Space, int, 1> cells_ = make_vector<Space>("cells", counting<int>(columns));
};

TEMPLATE_LIST_TEST_CASE("a call works inside a host's Kokkos kernel", "", ExecutionSpaces) {
  if constexpr (is_host<TestType>) {
    const NestedCalls<TestType> calls;
    Kokkos::parallel_for(Kokkos::RangePolicy<TestType>(0, nested_rows), std::cref(calls));
    calls.check();
  }
}

#ifdef KOKKOS_ENABLE_OPENMP
TEST_CASE("a call works inside an OpenMP loop") {
  const NestedCalls<Kokkos::OpenMP> calls;
#pragma omp parallel for num_threads(3)
  for (int row = 0; row < nested_rows; ++row) calls(row);
  calls.check();
}
#endif

}  // namespace
}  // namespace kufunc::test
