// A time step of small calls, whose time goes to launching kernels.
#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Graph.hpp>

#include <cstddef>
#include <functional>

#include "support/arrays.hpp"

namespace kufunc::perf {
namespace {

struct SmallStep {
  static constexpr std::size_t size = std::size_t{1} << 18;
  static constexpr int rounds = 5;

  Vector<double> a;
  Vector<double> b;
  Vector<double> c{"c", size};
  Kokkos::View<double> total{"total"};

  /// Each round reads seven arrays and writes three.
  std::size_t bytes() const { return bytes_of(a) * 10 * rounds; }

  bool agrees_with(const SmallStep& other) const {
    return agree(c, other.c, 1e-9) && agree(total, other.total, 1e-3);
  }

  void operator()(const Space& exec) const {
    for (int round = 0; round < rounds; ++round) {
      add(exec, a, b, out(c));
      multiply(exec, c, b, out(c));
      subtract(exec, c, a, out(c));
      sum(exec, c, out(total));
    }
  }
};

template <class Operation>
struct SmallLoop {
  Vector<double> x;
  Vector<double> y;
  Vector<double> result;
  KOKKOS_FUNCTION void operator()(std::size_t i) const { result(i) = Operation{}(x(i), y(i)); }
};

struct SmallSum {
  Vector<double> x;
  KOKKOS_FUNCTION void operator()(std::size_t i, double& total) const { total += x(i); }
};

void plain_small_step(const Space& exec, const SmallStep& step) {
  const Kokkos::RangePolicy<Space> range(exec, 0, SmallStep::size);
  for (int round = 0; round < SmallStep::rounds; ++round) {
    Kokkos::parallel_for("plain", range, SmallLoop<op::add>{step.a, step.b, step.c});
    Kokkos::parallel_for("plain", range, SmallLoop<op::multiply>{step.c, step.b, step.c});
    Kokkos::parallel_for("plain", range, SmallLoop<op::subtract>{step.c, step.a, step.c});
    Kokkos::parallel_reduce("plain", range, SmallSum{step.c}, step.total);
  }
}

SmallStep random_small_step() {
  return {random_array<Vector<double>>(SmallStep::size),
          random_array<Vector<double>>(SmallStep::size)};
}

/// `run` gives the step's work to the default instance.
void compare_small_step(benchmark::State& state, const SmallStep& step,
                        const std::function<void()>& run) {
  const SmallStep expected{step.a, step.b};
  compare(state, {.bytes = step.bytes(),
                  .kufunc = run,
                  .plain = [&] { plain_small_step(Space{}, expected); },
                  .agree = [&] { return step.agrees_with(expected); },
                  .calls = 20});
}

void small_calls(benchmark::State& state) {
  const SmallStep step = random_small_step();
  compare_small_step(state, step, [&] { step(Space{}); });
}

[[maybe_unused]] const bool small_call_case = add_case("20 small calls, 2^18 float64", small_calls);

#ifdef KUFUNC_DETAIL_RUNTIME

void small_calls_as_graph(benchmark::State& state) {
  const SmallStep step = random_small_step();
  const Space exec;
  // The first run is on other outputs, so that only the graph can give the right ones.
  SmallStep{step.a, step.b}(exec);
  {
    const Kokkos::Experimental::Graph<Space> graph;
    graph.root_node().KUFUNC_DETAIL_RUNTIME(_capture)(exec, step);
    compare_small_step(state, step, [&] { graph.submit(exec); });
  }
  release_graph_workspace(exec);
}

[[maybe_unused]] const bool small_graph_case =
    add_case("20 small calls, 2^18 float64, as a graph", small_calls_as_graph);

#endif

}  // namespace
}  // namespace kufunc::perf
