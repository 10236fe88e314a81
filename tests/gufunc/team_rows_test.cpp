// Rows that a team reduces and scales, at the lengths around a host's lanes and a batch of loads.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <limits>

#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

struct SummariseRow {
  template <class Team, class X, class Y>
  KOKKOS_FUNCTION void operator()(const Team& team, X x, Y y, double& total,
                                  double& largest) const {
    double own_total = 0;
    double own_largest = 0;
    sum(team, lazy(x) * 2, initial(7), out(own_total));
    kufunc::max(team, x, out(own_largest));
    copy(team, x, out(y));
    team.team_barrier();
    subtract(team, y, own_total, out(y));
    Kokkos::single(Kokkos::PerTeam(team), [&] { total = own_total, largest = own_largest; });
  }
};

TEMPLATE_LIST_TEST_CASE("a team takes each element of a row once, at any length", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto summarise =
      team_guvectorize<"(n)->(n),(),()", void(double, double&, double&, double&)>("summarise",
                                                                                  SummariseRow{});
  for (const std::int64_t length :
       {1, 15, 16, 17, 31, 48, 225, 255, 511, 512, 1023, 1024, 1041, 17'000}) {
    CAPTURE(length);
    // The largest element of each row is in another place, and the last row has a NaN.
    constexpr std::int64_t rows = 40;
    const auto memory =
        eval(exec, (reshape(arange(rows * length * 2), rows, length * 2) * 7919 % 100'003)
                       .template astype<double>());
    for (const std::int64_t step : {length % 2 == 0 ? 2 : -2, 1}) {
      CAPTURE(step);
      const auto x = slice(slice(memory, 1, {}, {}, step), 1, 0, length);
      into(exec, subview(x, rows - 1, length / 2)) = std::numeric_limits<double>::quiet_NaN();
      const auto expected = eval(exec, lazy(sum(exec, x, axis(1))) * 2 + 7);
      const auto check = [&](const auto&... options) {
        const auto [y, totals, largest] = summarise(exec, x, options...);
        CHECK(array_equal(exec, totals, expected, equal_nan));
        CHECK(array_equal(exec, largest, kufunc::max(exec, x, axis(1)), equal_nan));
        CHECK(array_equal(exec, y, lazy(x) - expand_dims(expected, 1), equal_nan));
      };
      check();
      // A host's team of several threads loads in batches too.
      check(team_size(48));
    }
  }
}

}  // namespace
}  // namespace kufunc::test
