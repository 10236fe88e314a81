// The density of the world ocean, from measured salinity and temperature.
// Usage: ocean [DATA_FOLDER [DENSITY.npy]]
#include <kufunc/math.hpp>
#include <kufunc/npy.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <limits>

#include "seawater.hpp"

namespace ku = kufunc;

namespace ocean {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

using Mask = Kokkos::View<bool***, Kokkos::LayoutRight>;

/// Indexed by depth, latitude and longitude. The two fields keep the orders of their files.
struct Ocean {
  Kokkos::View<float***, Kokkos::LayoutRight> salinity;
  Kokkos::View<float***, Kokkos::LayoutLeft> temperature;
  Kokkos::View<double*> depth;
  Kokkos::View<double*> latitude;
  Kokkos::View<double***, Kokkos::LayoutRight> rho;

  Ocean(std::int64_t levels, std::int64_t rows, std::int64_t columns)
      : salinity("salinity", levels, rows, columns),
        temperature("temperature", levels, rows, columns),
        depth("depth", levels),
        latitude("latitude", rows),
        rho("rho", levels, rows, columns) {}
};

Ocean load(const Space& exec, const std::filesystem::path& folder) {
  const auto salinity = ku::load_npy(folder / "salinity.npy");
  Ocean ocean(salinity.extent(0), salinity.extent(1), salinity.extent(2));
  ku::copy(exec, salinity, ku::out(ocean.salinity));
  ku::copy(exec, ku::load_npy(folder / "temperature.npy"), ku::out(ocean.temperature));
  ku::copy(exec, ku::load_npy(folder / "depth.npy"), ku::out(ocean.depth));
  ku::copy(exec, ku::load_npy(folder / "latitude.npy"), ku::out(ocean.latitude));
  return ocean;
}

/// One kernel. The float64 depth selects the float64 loop, and stands in for pressure.
void with_kufunc(const Space& exec, const Ocean& ocean) {
  density(exec, ocean.salinity, ocean.temperature, ku::expand_dims(ocean.depth, 1, 2),
          ku::out(ocean.rho));
}

struct PlainLoop {
  Ocean ocean;

  KOKKOS_FUNCTION void operator()(std::int64_t k, std::int64_t j, std::int64_t i) const {
    ocean.rho(k, j, i) = Density{}(double{ocean.salinity(k, j, i)},
                                   double{ocean.temperature(k, j, i)}, ocean.depth(k));
  }
};

void with_plain_loop(const Space& exec, const Ocean& ocean) {
  const Kokkos::MDRangePolicy<Space, Kokkos::Rank<3>> cells(
      exec, {0, 0, 0}, {ocean.rho.extent(0), ocean.rho.extent(1), ocean.rho.extent(2)});
  Kokkos::parallel_for("ocean::plain", cells, PlainLoop{ocean});
}

/// Each of these waits for its one number.
void print_statistics(const Space& exec, const Ocean& ocean, const Mask& wet) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  int cells = 0;
  double minimum = 0;
  double maximum = 0;
  double mean = 0;
  ku::sum(exec, wet, ku::out(cells));
  ku::min(exec, ocean.rho, ku::where(wet), ku::initial(infinity), ku::out(minimum));
  ku::max(exec, ocean.rho, ku::where(wet), ku::initial(-infinity), ku::out(maximum));
  ku::mean(exec, ocean.rho, ku::where(wet), ku::out(mean));
  std::printf("ocean cells      %d\n", cells);
  std::printf("minimum density  %.6f kg/m3\n", minimum);
  std::printf("maximum density  %.6f kg/m3\n", maximum);
  std::printf("mean density     %.6f kg/m3\n", mean);
}

/// A cell's area goes as the cosine of its latitude.
void print_levels(const Space& exec, const Ocean& ocean, const Mask& wet) {
  const auto area = ku::lazy(ku::expand_dims(ku::cos(exec, ku::radians.lazy(ocean.latitude)), 1));
  const auto over_level = [&](const auto& field) {
    return ku::sum(exec, field, ku::axis(1, 2), ku::where(wet));
  };
  const auto mass = over_level(ocean.rho * area);
  const auto wet_area = over_level(wet * area);

  const Kokkos::View<double*, Kokkos::HostSpace> means("means", ocean.depth.size());
  ku::divide(exec, mass, wet_area, ku::out(means));
  const auto depth = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, ocean.depth);
  std::printf("mean density of each level, weighted by area\n");
  for (std::size_t k = 0; k < depth.size(); ++k)
    std::printf("%8.0f m       %.6f kg/m3\n", depth(k), means(k));
}

/// The same ocean with every cell split `n` by `n`, as on a model's grid.
Ocean refined(const Space& exec, const Ocean& coarse, std::int64_t n) {
  Ocean fine(coarse.rho.extent_int(0), coarse.rho.extent_int(1) * n, coarse.rho.extent_int(2) * n);
  for (std::int64_t j = 0; j < n; ++j) {
    for (std::int64_t i = 0; i < n; ++i) {
      const auto every_nth = [&](const auto& field) {
        return ku::slice(ku::slice(field, 1, j, std::nullopt, n), 2, i, std::nullopt, n);
      };
      ku::copy(exec, coarse.salinity, ku::out(every_nth(fine.salinity)));
      ku::copy(exec, coarse.temperature, ku::out(every_nth(fine.temperature)));
    }
  }
  fine.depth = coarse.depth;
  return fine;
}

/// Millions of cells per second, at the best of several runs.
template <class Compute>
double throughput(const Space& exec, const Ocean& ocean, Compute compute) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 7; ++run) {
    exec.fence();
    const Kokkos::Timer timer;
    compute(exec, ocean);
    exec.fence();
    best = std::min(best, timer.seconds());
  }
  return static_cast<double>(ocean.rho.size()) / best / 1e6;
}

void print_throughput(const Space& exec, const Ocean& ocean) {
  const double fast = throughput(exec, ocean, with_kufunc);
  const double plain = throughput(exec, ocean, with_plain_loop);
  std::printf(
      "%2zu x %3zu x %4zu  kufunc %8.1f, MDRangePolicy %8.1f million cells/s (%.2f times)\n",
      ocean.rho.extent(0), ocean.rho.extent(1), ocean.rho.extent(2), fast, plain, fast / plain);
}

}  // namespace
}  // namespace ocean

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const ocean::Space exec;
  const ocean::Ocean levitus = ocean::load(exec, argc > 1 ? argv[1] : OCEAN_DATA);

  ocean::with_kufunc(exec, levitus);
  const ocean::Mask wet = ku::isfinite(exec, levitus.rho);  // land is NaN
  ocean::print_statistics(exec, levitus, wet);
  ocean::print_levels(exec, levitus, wet);
  if (argc > 2)
    ku::save_npy(argv[2], Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, levitus.rho));

  std::printf("execution space  %s, concurrency %d\n", ocean::Space::name(), exec.concurrency());
  ocean::print_throughput(exec, levitus);
  ocean::print_throughput(exec, ocean::refined(exec, levitus, 12));
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "ocean: %s\n", error.what());
  return EXIT_FAILURE;
}
