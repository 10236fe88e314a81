#include "support/compare.hpp"

#include <algorithm>
#include <vector>

#include "../../tests/support/random.hpp"

namespace kufunc::perf {
namespace {

/// A plain loop that takes longer is timed only once.
constexpr double slow_seconds = on_host ? 0.25 : 0.02;

double seconds_per_call(const std::function<void()>& work, int calls) {
  const Space exec;
  exec.fence();
  const Kokkos::Timer timer;
  for (int call = 0; call < calls; ++call) work();
  exec.fence();
  return timer.seconds() / calls;
}

double median_microseconds(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  return 1e6 * seconds[seconds.size() / 2];
}

}  // namespace

void compare(benchmark::State& state, const Contest& contest) {
  const Kokkos::View<char*> from("from", contest.bytes / 2);
  const Kokkos::View<char*> to("to", contest.bytes / 2);
  Kokkos::deep_copy(from, 1);
  const auto copy = [&] { Kokkos::deep_copy(Space{}, to, from); };

  copy();
  contest.kufunc();
  contest.plain();
  if (!contest.agree()) return state.SkipWithError("kufunc and the plain loop disagree");

  // Beside peers, several calls share a wait, whose cost differs from library to library.
  const int calls =
      std::max(contest.calls, static_cast<int>(test::from_environment("KUFUNC_BENCH_CALLS", 1)));
  std::vector<double> own;
  std::vector<double> copies;
  std::vector<double> plain;
  for ([[maybe_unused]] const auto turn : state) {
    // Each follows a call of its own kind, and so pays for its own writes to leave the cache, and
    // not for another's.
    copy();
    copies.push_back(seconds_per_call(copy, calls));
    contest.kufunc();
    own.push_back(seconds_per_call(contest.kufunc, calls));
    if (contest.times_plain && (plain.empty() || plain.back() < slow_seconds)) {
      plain.push_back(seconds_per_call(contest.plain, contest.calls));
    }
    state.SetIterationTime(own.back());
  }
  state.counters["kufunc"] = median_microseconds(own);
  state.counters["copy"] = median_microseconds(copies);
  if (contest.times_plain) state.counters["plain"] = median_microseconds(plain);
}

bool add_case(const std::string& name, const std::function<void(benchmark::State&)>& body,
              int rounds) {
  return benchmark::RegisterBenchmark(name.c_str(), body)->Iterations(rounds)->UseManualTime() !=
         nullptr;
}

bool add_sweep(const std::string& name, void (*body)(benchmark::State&, std::size_t size)) {
  for (std::size_t size = 2; size <= 64; ++size) {
    add_case("sweep: " + name + " " + std::to_string(size),
             [=](benchmark::State& state) { body(state, size); });
  }
  return true;
}

}  // namespace kufunc::perf
