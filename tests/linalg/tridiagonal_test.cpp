// solve_tridiagonal inside a kernel. tests/numpy checks the numbers of the call outside one.
#include <kufunc/linalg.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <vector>

#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

/// Each team solves all systems of one block at once, and then one thread solves the first again.
template <class Space>
struct SolveColumns {
  ViewIn<Space, double, 1> beside;
  ViewIn<Space, double, 3> diagonals;
  ViewIn<Space, double, 3> in_place;
  ViewIn<Space, double, 2> first;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Space>::member_type& team) const {
    const auto diagonal = subview(diagonals, team.league_rank());
    const auto side = subview(in_place, team.league_rank());
    linalg::solve_tridiagonal(team, beside, diagonal, lazy(beside) * 2, side, out(side));
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      linalg::solve_tridiagonal(this_thread, 1.0, subview(diagonal, 0), beside,
                                subview(diagonal, 1), out(subview(first, team.league_rank())));
    });
  }
};

TEMPLATE_LIST_TEST_CASE("inside a kernel, a tridiagonal solve gives what it does outside", "",
                        ExecutionSpaces) {
  const TestType exec;
  for (const int n : {1, 2, 9, 72, 600}) {
    CAPTURE(n);
    const auto waves = [&](double step, auto... extents) {
      const std::int64_t count = (std::int64_t{1} * ... * extents);
      return make_view<TestType>("waves", read_back(sin(exec, arange(1, count + 1) * step)),
                                 extents...);
    };
    const SolveColumns<TestType> kernel{waves(0.7, n - 1), waves(1.3, 3, 5, n), waves(0.1, 3, 5, n),
                                        make_filled<TestType>("first", 0.0, 3, n)};
    const auto all = linalg::solve_tridiagonal(exec, kernel.beside, kernel.diagonals,
                                               multiply(exec, kernel.beside, 2), kernel.in_place);
    const auto first = linalg::solve_tridiagonal(exec, make_filled<TestType>("ones", 1.0, n - 1),
                                                 select(kernel.diagonals, 1, 0), kernel.beside,
                                                 select(kernel.diagonals, 1, 1));
    Kokkos::parallel_for(Kokkos::TeamPolicy<TestType>(exec, 3, Kokkos::AUTO), kernel);
    CHECK(allclose(exec, kernel.in_place, all, rtol(1e-9)));
    CHECK(allclose(exec, kernel.first, first, rtol(1e-9)));
  }
}

}  // namespace
}  // namespace kufunc::test
