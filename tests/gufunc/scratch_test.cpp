// Scratch arrays wherever they have to live, and teams of any size.
#include <kufunc/backend/release_workspace.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstdint>
#include <future>
#include <vector>

#include "device_kernel.hpp"
#include "gufuncs.hpp"
#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

struct Reverse {
  template <class X, class Y, class Work>
  KOKKOS_FUNCTION void operator()(X x, Y y, Work work) const {
    const int n = x.extent_int(0);
    for (int i = 0; i < n; ++i) work(i) = x(i);
    for (int i = 0; i < n; ++i) y(i) = static_cast<int>(work(n - 1 - i));
  }
};

struct TeamReverse {
  template <class Team, class X, class Y, class Work>
  KOKKOS_FUNCTION void operator()(const Team& team, X x, Y y, Work work) const {
    const int n = x.extent_int(0);
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n), [&](int i) { work(i) = x(i); });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n),
                         [&](int i) { y(i) = static_cast<int>(work(n - 1 - i)); });
  }
};

struct AddEnds {
  KOKKOS_FUNCTION void operator()(int x, int& y, const CoreView<int, 1>& work) const {
    work(0) = work(work.extent(0) - 1) = x;
    y = work(0) + work(work.extent(0) - 1);
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, int x, int& y,
                                  const CoreView<int, 1>& work) const {
    if (team.team_rank() == 0) work(0) = work(work.extent(0) - 1) = x;
    team.team_barrier();
    if (team.team_rank() == team.team_size() - 1) y = work(0) + work(work.extent(0) - 1);
  }
};

struct alignas(64) CacheLine {
  int value;
};

/// Fills every scratch array before it reads any. A misaligned one gives -1.
struct FillScratch {
  template <class X, class Row, class Square, class Lines>
  KOKKOS_FUNCTION void operator()(X x, int& sum, Row row, Square square, char& single,
                                  Lines lines) const {
    static_assert(std::is_same_v<typename Square::array_layout, Kokkos::LayoutRight>);
    for (std::size_t i = 0; i < row.size(); ++i) row(i) = 1;
    for (std::size_t i = 0; i < square.size(); ++i) square.data()[i] = 2;
    single = 3;
    for (std::size_t i = 0; i < lines.size(); ++i) lines(i).value = x(0);

    sum = +single;
    for (std::size_t i = 0; i < row.size(); ++i) sum += row(i);
    for (std::size_t i = 0; i < square.size(); ++i) sum += square.data()[i];
    for (std::size_t i = 0; i < lines.size(); ++i) sum += lines(i).value;
    if (reinterpret_cast<std::uintptr_t>(lines.data()) % alignof(CacheLine) != 0) sum = -1;
  }
};

struct CountThreads {
  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, int start, int& count) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] { count = start + team.team_size(); });
  }
};

constexpr auto reverse =
    guvectorize<"(n)->(n)", void(int, int&)>("reverse", Reverse{}).with_scratch<"(n)", double>();
constexpr auto team_reverse =
    team_guvectorize<"(n)->(n)", void(int, int&)>("reverse", TeamReverse{})
        .with_scratch<"(n)", double>();

template <class Space>
std::vector<AnyUfunc<Space>> every_reverse() {
  return {entry_of<Space>(reverse), entry_of<Space>(as_on_device(reverse)),
          entry_of<Space>(team_reverse)};
}

/// Rows that count up, and room for them reversed.
template <class Space>
struct Rows {
  Rows(int count, int length)
      : x(make_view<Space>("x", counting<int>(std::int64_t{count} * length), count, length)),
        y("y", count, length),
        expected(counting<int>(std::int64_t{count} * length)) {
    for (auto row = expected.begin(); row != expected.end(); row += length)
      std::reverse(row, row + length);
  }

  /// Also clears the result.
  bool are_reversed() const {
    const bool are = read_back(y) == expected;
    Kokkos::deep_copy(y, 0);
    return are;
  }

  ViewIn<Space, int, 2> x;
  ViewIn<Space, int, 2> y;
  Ints expected;
};

TEMPLATE_LIST_TEST_CASE("scratch of any size gives the same answers", "", ExecutionSpaces) {
  for (const int n : {0, 1, 7, 400, 600, 4000, 4096, 5100, 6064, 100'000}) {
    const Rows<TestType> rows(n > 1000 ? 11 : 301, n);
    for (int kind = 0; const auto& entry : every_reverse<TestType>()) {
      CAPTURE(n, kind++);
      entry({rows.x}, {.out = {rows.y}});
      CHECK(rows.are_reversed());
    }
  }
}

/// Doubles 100 numbers, with `bytes` of scratch for each, and gives the workspaces allocated.
template <class Space, class Function>
std::int64_t workspaces_for(const Function& twice, std::int64_t bytes) {
  const auto entry =
      entry_of<Space>(twice.with_sizes([bytes](CoreSizes& sizes) { sizes.set("n", bytes / 4); }));
  const auto x = make_vector<Space>("x", counting<int>(100));
  release_workspace(Space{});
  const Events events = record([&] { entry({x}, {.out = {x}}); });
  CHECK(read_back(x) == counting<int>(100, 0, 2));
  return std::ranges::count(labels(events.allocations), "kufunc::workspace");
}

TEMPLATE_LIST_TEST_CASE("scratch beyond level 1 comes from the workspace", "", ExecutionSpaces) {
  const auto on_threads =
      guvectorize<"()->()", void(int, int&)>("twice", AddEnds{}).with_scratch<"(n)", int>();
  const auto on_teams =
      team_guvectorize<"()->()", void(int, int&)>("twice", AddEnds{}).with_scratch<"(n)", int>();

  // Neither size leaves room for all slices at once, so teams have to take turns.
  const int level_1 = 20 << 20;
  for (const int bytes : {level_1 - 1024, level_1 + 4}) {
    CAPTURE(bytes);
    const int expected = bytes > level_1 ? 1 : 0;
    // A host's threads have no team, and so no level 1.
    CHECK(workspaces_for<TestType>(on_threads, bytes) == (is_host<TestType> ? 1 : expected));
    CHECK(workspaces_for<TestType>(as_on_device(on_threads), bytes) == expected);
    CHECK(workspaces_for<TestType>(on_teams, bytes) == expected);
  }
}

TEST_CASE("a host thread has 32 KiB of scratch without a workspace") {
  const auto twice =
      guvectorize<"()->()", void(int, int&)>("twice", AddEnds{}).with_scratch<"(n)", int>();
  // A slice's scratch is padded to an odd number of words.
  CHECK(workspaces_for<Kokkos::DefaultHostExecutionSpace>(twice, (32 << 10) - 4) == 0);
  CHECK(workspaces_for<Kokkos::DefaultHostExecutionSpace>(twice, (32 << 10) + 4) == 1);
}

TEMPLATE_LIST_TEST_CASE("scratch arrays are apart and aligned", "", ExecutionSpaces) {
  const auto fill = guvectorize<"(n)->()", void(int, int&)>("fill", FillScratch{})
                        .with_scratch<"(n+1),(n,n),()", char>()
                        .with_scratch<"(2)", CacheLine>();
  const auto x = make_view<TestType>("x", counting<int>(300), 100, 3);
  for (const auto& entry : {entry_of<TestType>(fill), entry_of<TestType>(as_on_device(fill))})
    CHECK(read_back<int>(entry({x})[0]) == counting<int>(100, 4 + 18 + 3, 6));
}

TEMPLATE_LIST_TEST_CASE("team_size is lowered to what a space allows", "", ExecutionSpaces) {
  const TestType exec;
  const auto count = team_guvectorize<"()->()", void(int, int&)>("count", CountThreads{});
  const auto threads = [&](int wanted) { return read_back(count(exec, 0, team_size(wanted)))[0]; };
  CHECK(threads(1) == 1);
  CHECK(threads(2) == std::min(2, exec.concurrency()));
  CHECK(threads(1 << 20) <= std::min(1024, exec.concurrency()));

  const Rows<TestType> rows(37, 300);
  for (const auto size : {team_size(1), team_size(3, 5), team_size(64, 4), team_size(5000, 5000)}) {
    CAPTURE(size.threads, size.lanes);
    team_reverse(exec, rows.x, out(rows.y), size);
    CHECK(rows.are_reversed());
  }
  CHECK_ERROR(ValueError, "count: team_size(0, 1) is not positive", threads(0));
  CHECK_ERROR(ValueError, "count: team_size(1, -1) is not positive",
              count(exec, 0, team_size(1, -1)));
}

TEMPLATE_LIST_TEST_CASE("host threads do not share their scratch", "", ExecutionSpaces) {
  // Two threads share the default instance, and two have their own.
  const std::vector instances{TestType{}, TestType{}, new_instance<TestType>(),
                              new_instance<TestType>()};
  const auto entries = every_reverse<TestType>();
  std::vector<Rows<TestType>> rows;
  for (const int n : {20, 8000, 21, 8001}) rows.emplace_back(40, n);
  Kokkos::fence();

  std::vector<std::future<void>> threads(4);
  for (std::size_t i = 0; i < 4; ++i) {
    threads[i] = std::async(std::launch::async, [&, i] {
      // Each call reads what the one before wrote, so none can hide another's mistake.
      for (std::size_t turn = 0; turn < 15; ++turn) {
        const auto& from = turn % 2 == 0 ? rows[i].x : rows[i].y;
        const auto& to = turn % 2 == 0 ? rows[i].y : rows[i].x;
        entries[turn % entries.size()](instances[i], {from}, {.out = {to}});
      }
      instances[i].fence();
    });
  }
  for (auto& thread : threads) thread.get();
  for (const auto& own : rows) CHECK(own.are_reversed());
}

}  // namespace
}  // namespace kufunc::test
