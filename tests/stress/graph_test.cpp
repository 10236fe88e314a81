// Calls during a graph capture, which is simulated where the backend has no graphs.
#include "support/graph.hpp"

#include <kufunc/npy.hpp>

#include <Kokkos_Graph.hpp>
#include <catch2/catch_test_macros.hpp>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "functions.hpp"
#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

using GraphSpace = Kokkos::DefaultExecutionSpace;

/// Calls that take every kind of memory from the pool. Their numbers are whole, so sums are exact.
struct TimeStep {
  static constexpr int size = 300'000;

  Registry<GraphSpace> functions = stress_functions<GraphSpace>();
  ViewIn<GraphSpace, double, 1> x = make_vector<GraphSpace>("x", counting<double>(size));
  ViewIn<GraphSpace, double, 1> running = make_filled<GraphSpace>("running", 0.0, size);
  ViewIn<GraphSpace, int, 1> cells = make_filled<GraphSpace>("cells", 1, size);
  ViewIn<GraphSpace, double, 1> bins = make_filled<GraphSpace>("bins", 0.0, 2);
  ViewIn<GraphSpace, double, 0> total = make_filled<GraphSpace>("total", 0.0);

  void operator()(const GraphSpace& exec) const {
    const auto& plus = functions.at("plus");
    add(exec, flip(x, 0), add(exec, x, 1.0), out(x));
    plus.accumulate(exec, {x}, {.out = {running}});
    // The scratch of so long a row does not fit shared memory.
    functions.at("reverse")(exec, {running}, {.out = {running}});
    plus.at(exec, {bins, cells, x}, {.unchecked = true});
    plus.reduce(exec, {x}, {.out = {total}});
  }

  bool has_state_of(const TimeStep& other) const {
    return read_back(x) == read_back(other.x) && read_back(running) == read_back(other.running) &&
           read_back(bins) == read_back(other.bins) && read_back(total) == read_back(other.total);
  }
};

std::string uncapturable(const std::string& name, const std::string& reason) {
  return name + ": cannot be captured in a graph, because " + reason;
}

TEST_CASE("a call that would wait refuses a capture, and leaves it valid") {
  const TimeStep step;
  const auto& plus = step.functions.at("plus");
  const auto exponents = make_vector<GraphSpace, int>("exponents", {1, 2});
  const std::string checks = "it waits for a check of its indices or exponents; pass ku::unchecked";
  double total = -1;
  GraphRecorder graph;
  const GraphSpace& exec = graph.exec();

  const Events events = record([&] {
    graph.capture([&] {
      CHECK_ERROR(ValueError, uncapturable("plus.at", checks),
                  plus.at(exec, {step.bins, step.cells, step.x}));
      CHECK_ERROR(ValueError, uncapturable("plus.reduceat", checks),
                  plus.reduceat(exec, {step.x, exponents}, {.out = {step.bins}}));
      CHECK_ERROR(ValueError, uncapturable("copy", checks),
                  copy(exec, take(step.x, exponents), out(step.bins)));
      CHECK_ERROR(ValueError, uncapturable("power", checks),
                  power(exec, exponents, exponents, out(exponents)));
      CHECK_ERROR(ValueError,
                  uncapturable("sum",
                               "it waits to give its result to the host; reduce into a rank-0 "
                               "View in the execution space's memory"),
                  sum(exec, step.x, out(total)));
      CHECK_ERROR(
          ValueError,
          uncapturable("save_npy", "it waits for every instance; save after the graph has run"),
          save_npy("captured.npy", Kokkos::View<double*, Kokkos::HostSpace>(&total, 1)));
      CHECK_ERROR(ValueError, uncapturable("some step", "it waits for its work"),
                  detail::fence(&exec, "some step"));
    });
  });
  CHECK(labels(events.kernels).empty());
  CHECK(labels(events.fences).empty());
  CHECK(total == -1);
  CHECK(read_back(step.bins) == repeated(2, 0.0));
  CHECK_FALSE(std::filesystem::exists("captured.npy"));
}

TEST_CASE("a captured call does not fence, and keeps its memory to itself") {
  const TimeStep step;
  GraphRecorder graph;
  const GraphSpace& exec = graph.exec();
  step(exec);
  exec.fence();

  const std::int64_t idle = pool_bytes(exec);
  const double* captured = nullptr;
  const Events events = record(
      [&] {
        graph.capture([&] {
          step(exec);
          captured = add(exec, step.x, 1.0).data();
        });
      },
      Hearing::no_kernels);
  CHECK(labels(events.fences).empty());
  CHECK(pool_bytes(exec) == idle);

  release_workspace(exec);
  CHECK(add(exec, step.x, 1.0).data() != captured);
  release_graph_workspace(exec);
}

struct ReverseInTeam {
  template <class Team, class X, class Y, class Work>
  KOKKOS_FUNCTION void operator()(const Team& team, X x, Y y, Work work) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] { ReverseRow{}(x, y, work); });
  }
};

TEST_CASE("a captured gufunc's large scratch is the graph's, and not the instance's") {
  constexpr int size = 50'000;
  const auto reverse =
      team_guvectorize<"(n)->(n)", void(double, double&)>("reverse", ReverseInTeam{})
          .with_scratch<"(n)", double>();
  const auto x = make_vector<GraphSpace>("x", counting<double>(size));
  const auto y = make_filled<GraphSpace>("y", 0.0, size);
  GraphRecorder graph;
  const auto call = [&] { reverse(graph.exec(), x, out(y)); };
  call();
  const Events events = record([&] { graph.capture(call); }, Hearing::no_kernels);
  CHECK(labels(events.allocations).at(0) == "kufunc::workspace");
  CHECK(read_back(y) == counting<double>(size, size - 1, -1));
  release_graph_workspace(graph.exec());
}

#ifdef KUFUNC_DETAIL_RUNTIME

/// Takes and overwrites whatever the pool will give, and then frees it.
void disturb_pool(const GraphSpace& exec) {
  const TimeStep other;
  for (int round = 0; round < 2; ++round) {
    other(exec);
    other(GraphSpace{});
    Kokkos::fence();
    release_workspace(exec);
  }
}

TEST_CASE("a captured time step is replayed after other calls") {
  for (const bool is_blocking : {true, false}) {
    CAPTURE(is_blocking);
    const TimeStep called;
    const TimeStep replayed;
    GraphRecorder graph(is_blocking);
    const GraphSpace& exec = graph.exec();
    Kokkos::fence();
    called(exec);
    replayed(exec);
    ViewIn<GraphSpace, double, 1> result;
    CHECK(graph.capture([&] {
      replayed(exec);
      result = add(exec, replayed.x, 0.0);
    }) > 0);
    CHECK(replayed.has_state_of(called));

    for (int round = 0; round < 3; ++round) {
      disturb_pool(exec);
      graph.replay();
      called(exec);
      CHECK(replayed.has_state_of(called));
      if (result.is_allocated()) CHECK(read_back(result) == read_back(called.x));
      result = {};
    }
  }
}

TEST_CASE("a time step is a node of a Kokkos graph") {
  const TimeStep called;
  const TimeStep replayed;
  const auto exec = new_instance<GraphSpace>();
  Kokkos::fence();
  called(exec);
  replayed(exec);
  {
    const Kokkos::Experimental::Graph<GraphSpace> graph;
    const auto step = [&](const GraphSpace& on) { replayed(on); };
    graph.root_node().KUFUNC_DETAIL_RUNTIME(_capture)(exec, step);
    for (int round = 0; round < 3; ++round) {
      disturb_pool(exec);
      graph.submit(exec);
      called(exec);
      CHECK(replayed.has_state_of(called));
    }
  }
  release_graph_workspace(exec);
}

struct AddFromTable {
  double table[4096];  ///< too large for a kernel's arguments on any GPU
  KOKKOS_FUNCTION double operator()(double x) const { return x + table[0]; }
};

TEST_CASE("a capture refuses host memory, and a functor that Kokkos would copy") {
  const auto on_host = make_filled<Kokkos::HostSpace>("on_host", 1.0, 8);
  const auto on_device = make_filled<GraphSpace>("on_device", 1.0, 8);
  GraphRecorder graph;
  const GraphSpace& exec = graph.exec();
  const Kokkos::DefaultHostExecutionSpace host;
  add(host, on_host, 1.0);

  CHECK(graph.capture([&] {
    if constexpr (!detail::Reaches<GraphSpace, Kokkos::HostSpace>) {
      CHECK_THROWS_AS(add(exec, flip(on_device, 0), on_host, out(on_device)), ValueError);
      CHECK_THROWS_AS(copy(exec, on_device, out(on_host)), ValueError);
      CHECK_THROWS_AS(add(exec, on_host, 1.0), ValueError);
    }
    if constexpr (!detail::Reaches<Kokkos::HostSpace, GraphSpace::memory_space>)
      CHECK_THROWS_AS(add(host, on_device, 1.0, out(on_host)), ValueError);
    CHECK_THROWS_AS(vectorize("table", AddFromTable{})(exec, on_device, out(on_device)),
                    ValueError);
    // A host's call runs at once, and does not fence the device to reuse a result.
    CHECK(add(host, on_host, 1.0)(0) == 2);
  }) == 0);
}

#endif

#ifdef KOKKOS_ENABLE_CUDA

TEST_CASE("CUDA says when a graph has ended, and its memory is then freed") {
  constexpr std::size_t bytes = std::size_t{256} << 20;
  const auto free_bytes = [] {
    std::size_t unused = 0;
    std::size_t total = 0;
    REQUIRE(cudaMemGetInfo(&unused, &total) == cudaSuccess);
    return unused;
  };
  const ViewIn<GraphSpace, double, 1> x("x", bytes / sizeof(double));
  GraphRecorder graph;
  Kokkos::fence();
  add(graph.exec(), x, 1.0);
  graph.capture([&] { add(graph.exec(), x, 1.0); });
  graph.replay();
  release_workspace();
  const std::size_t before = free_bytes();

  graph.destroy_graph();
  // CUDA tells of it from a thread of its own.
  for (int tries = 0; tries < 1000 && free_bytes() < before + bytes; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    release_workspace();
  }
  CHECK(free_bytes() >= before + bytes);
}

#endif

}  // namespace
}  // namespace kufunc::test
