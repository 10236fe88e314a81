// Stacks whose slices interleave, which a host takes through buffers, and teams through copies.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstddef>
#include <utility>

#include "gufuncs.hpp"
#include "support/arrays.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

TEMPLATE_LIST_TEST_CASE("a column-major stack is updated whole, and no further", "",
                        ExecutionSpaces) {
  const auto entry = entry_of<TestType>(add_to);
  // Around the fewest and the most elements that are buffered, and the ends of batches.
  for (const std::size_t length : {8, 9, 17, 100, 256, 257}) {
    for (const std::size_t slices : {47, 48, 273, 1023}) {
      CAPTURE(length, slices);
      const std::size_t rows = slices + 1;
      const Ints before = counting<int>(detail::as_signed(rows * length));
      const auto x = make_view<TestType, int, Kokkos::LayoutLeft>("x", before, rows, length);
      const auto total =
          make_view<TestType, int, Kokkos::LayoutLeft>("total", before, rows, length);
      const auto from = [&](const auto& stack, std::size_t first) {
        return Kokkos::subview(stack, std::pair{first, first + slices}, Kokkos::ALL);
      };
      entry({from(x, 1)}, {.out = {from(total, 0)}});

      Ints expected = before;
      for (std::size_t i = 0; i < slices * length; ++i) expected[i] += before[i + length];
      CHECK(read_back(total) == expected);
    }
  }
}

struct AddScaledInTeam {
  template <class Team, class In, class Out>
  KOKKOS_FUNCTION void operator()(const Team& team, In x, int factor, Out total, int& first) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, x.extent(0)),
                         [&](std::size_t i) { total(i) += factor * x(i); });
    if (team.team_rank() == 0) first = x(0);
  }
};

TEMPLATE_LIST_TEST_CASE("teams get copies of a large column-major stack, if they may", "",
                        ExecutionSpaces) {
  const auto add_scaled = team_guvectorize<"(n),()->(n),()", void(int, int, inout<int>, int&)>(
      "add_scaled", AddScaledInTeam{});
  const TestType exec;
  // A host takes these in two unequal pieces, and a device's scratch cannot hold several of them.
  constexpr std::size_t slices = 701;
  // A host pads its copies of the shorter slices.
  const std::size_t length = GENERATE(1280U, 1300U);
  const Ints before = counting<int>(slices * length);
  const auto x = make_view<TestType, int, Kokkos::LayoutLeft>("x", before, slices, length);
  const auto total = make_view<TestType, int, Kokkos::LayoutLeft>("total", before, slices, length);
  const auto first = make_filled<TestType>("first", 0, slices);
  const auto call = [&](const auto&... options) {
    return record([&] { add_scaled(exec, x, 2, out(total, first), options...); }).kernels.size();
  };
  CHECK(call(no_copy) == 1);
  CHECK(call() > 1);

  Ints expected = before;
  for (int& element : expected) element *= 5;
  CHECK(read_back(total) == expected);
  CHECK(read_back(first) == read_back(Kokkos::subview(x, Kokkos::ALL, 0)));
}

}  // namespace
}  // namespace kufunc::test
