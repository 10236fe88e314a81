// Adaptors and lazy operands inside a kernel.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <vector>

#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

template <class Space>
struct Columns {
  ViewIn<Space, int, 2, Kokkos::LayoutLeft> x;
  ViewIn<Space, int, 2> y;
  ViewIn<Space, double, 1> totals;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int column = team.league_rank();
    const auto own = select(transpose(x), 1, column);
    const auto result = subview(y, column, Kokkos::ALL);
    into(team, result) = roll(own, 1, 0) * 100 + pad(diff(own), 0, 1, 0, 9);
    team.team_barrier();
    into(team, slice(result, 0, 1, std::nullopt, 2)) -= take(flip(own, 0), arange(2));
    double total = 0;
    sum(team, sqrt.lazy(where(lazy(own) > 1, lazy(own) * own, 0)) + linspace(0, 1, 4), out(total),
        where(lazy(own) != 7));
    Kokkos::single(Kokkos::PerTeam(team),
                   [&] { into(this_thread, subview(totals, column)) = total; });
  }
};

TEMPLATE_LIST_TEST_CASE("a team builds and stores lazy operands", "", ExecutionSpaces) {
  const Columns<TestType> kernel{
      make_view<TestType, int, Kokkos::LayoutLeft>("x", {1, 2, 4, 8, 3, 3, 0, 7}, 2, 4),
      make_filled<TestType>("y", 0, 2, 4), make_filled<TestType>("totals", 0., 2)};
  Kokkos::parallel_for(Kokkos::TeamPolicy<TestType>(2, Kokkos::AUTO), kernel);
  CHECK(read_back(kernel.y) == std::vector{809, 93, 202, 400, 709, 293, 297, 7});
  const auto totals = read_back(kernel.totals);
  CHECK(std::abs(totals[0] - 16) < 1e-14);
  CHECK(std::abs(totals[1] - 7) < 1e-14);
}

}  // namespace
}  // namespace kufunc::test
