#include <Kokkos_Core.hpp>
#include <benchmark/benchmark.h>

#include <cstdlib>

#include "support/table.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;

  kufunc::perf::RatioTable table;
  const std::size_t cases = benchmark::RunSpecifiedBenchmarks(&table);
  benchmark::Shutdown();
  return cases > 0 && !table.failed() ? EXIT_SUCCESS : EXIT_FAILURE;
}
