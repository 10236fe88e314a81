// The examples check these jobs' values. Here they are held to what they say of their waits.
#include <catch2/catch_test_macros.hpp>

#include <tuple>

#include "jobs/molecules.hpp"
#include "jobs/monte_carlo.hpp"
#include "jobs/summary.hpp"
#include "support/arrays.hpp"
#include "support/recorder.hpp"

namespace kufunc::test {
namespace {

using JobSpace = Kokkos::DefaultExecutionSpace;

#ifdef KOKKOS_ENABLE_SYCL
/// Kokkos takes ten buffers of team scratch in turn, and allocates each when it is first needed.
constexpr int first_steps = 10;
#else
constexpr int first_steps = 2;
#endif

/// What a step does once the pool has all that it needs.
Events steady_events(const auto& step) {
  for (int i = 0; i < first_steps; ++i) step();
  return record(step);
}

TEST_CASE("a round of the Monte Carlo job waits at most once") {
  const JobSpace exec;
  const auto all = [](double value) { return make_filled<JobSpace>("particles", value, 5000); };
  const std::tuple slab{make_vector<JobSpace, double>("energies", {0, 1}),
                        make_vector<JobSpace, double>("sigmas", {9, 4}),
                        make_filled<JobSpace>("tally", 0., 4)};
  const std::tuple bank{all(0.5), all(0), all(1), all(1), eval(exec, arange(5000))};
  const Events events = steady_events([&] { monte_carlo::fly(exec, random::Key(1), slab, bank); });
  CHECK(events.allocations.empty());
  CAPTURE(labels(events.fences));
  CHECK(events.fences.size() <= 1);
}

TEST_CASE("the forces of the molecular dynamics job do not wait") {
  const JobSpace exec;
  const auto x = make_filled<JobSpace>("x", 0., 3, 3);
  into(exec, diagonal(x)) = 1;
  const auto kind = make_vector<JobSpace, int>("kind", {0, 1, 0});
  const std::tuple pairs{make_vector<JobSpace, int>("i", {0, 1}),
                         make_vector<JobSpace, int>("j", {1, 2})};
  const auto depth = make_filled<JobSpace>("depth", 1., 2, 2);
  const auto force = make_filled<JobSpace>("force", 0., 3, 3);
  const Events events =
      steady_events([&] { molecules::interact(exec, x, kind, pairs, depth, 10, force); });
  CHECK(events.allocations.empty());
  CAPTURE(labels(events.fences));
  CHECK(events.fences.empty());
}

TEST_CASE("the statistics job does not wait") {
  const JobSpace exec;
  const auto f = make_filled<JobSpace>("f", 1., 8, 12);
  const auto area = make_filled<JobSpace>("area", 1., 8);
  const Events events = steady_events([&] { summary::summarise(exec, f, area, 3); });
  CAPTURE(labels(events.allocations));
  CHECK(events.allocations.empty());
  CAPTURE(labels(events.fences));
  CHECK(events.fences.empty());
}

}  // namespace
}  // namespace kufunc::test
