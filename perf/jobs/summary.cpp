// The statistics job, beside plain Kokkos reductions and Kokkos's sort.
#include "jobs/summary.hpp"

#include <Kokkos_Sort.hpp>

#include <limits>

#include "support/arrays.hpp"
#include "support/compare.hpp"

namespace kufunc::perf {
namespace {

struct PlainSummary {
  struct Sums {};
  struct Spread {};
  struct Coarsen {};
  using Peak = Kokkos::MaxFirstLoc<double, int>;

  Matrix<double> f, coarse;
  Vector<double> area, rings, sorted;
  int n;
  double mean = 0;

  KOKKOS_FUNCTION void operator()(Sums /*step*/, int cell, int& count, double& sum, double& weights,
                                  double& weighted) const {
    const int i = cell / n;
    const int j = cell % n;
    const bool is_known = !Kokkos::isnan(f(i, j));
    sorted(cell) = is_known ? f(i, j) : Kokkos::Experimental::infinity_v<double>;
    if (!is_known) return;
    const int half = n / 2;
    const double radius = Kokkos::hypot(i - half, j - half) / half;
    if (radius < 1)
      Kokkos::atomic_add(&rings(static_cast<int>(radius * rings.extent_int(0))), f(i, j));
    ++count;
    sum += f(i, j);
    weights += area(i);
    weighted += area(i) * f(i, j);
  }

  KOKKOS_FUNCTION void operator()(Spread /*step*/, int cell, double& squares,
                                  Peak::value_type& peak) const {
    const double value = f.data()[cell];
    if (Kokkos::isnan(value)) return;
    squares += (value - mean) * (value - mean);
    if (value > peak.val) peak = {value, cell};
  }

  KOKKOS_FUNCTION void operator()(Coarsen /*step*/, int block) const {
    const int i = block / (n / 4);
    const int j = block % (n / 4);
    double sum = 0;
    int count = 0;
    for (int k = 0; k < 16; ++k) {
      const double value = f(4 * i + k / 4, 4 * j + k % 4);
      sum += Kokkos::isnan(value) ? 0 : value;
      count += Kokkos::isnan(value) ? 0 : 1;
    }
    coarse(i, j) = sum / count;
  }
};

void summarise_field(benchmark::State& state) {
  constexpr int n = side / 4;
  const auto f = random_array<Matrix<double>>(n, n);
  into(f, where(lazy(f) > 45)) = std::numeric_limits<double>::quiet_NaN();
  PlainSummary plain{f,
                     Matrix<double>("coarse", n / 4, n / 4),
                     eval(linspace(1, 2, n)),
                     Vector<double>("rings", 64),
                     Vector<double>("sorted", f.size()),
                     n};
  const auto summarise = [&] { return summary::summarise(Space{}, f, plain.area, 64); };
  int count = 0;
  double squares = 0;
  const auto run_plain = [&] {
    double sum = 0;
    double weights = 0;
    double weighted = 0;
    PlainSummary::Peak::value_type peak;
    Kokkos::deep_copy(Space{}, plain.rings, 0);
    Kokkos::parallel_reduce("plain", Kokkos::RangePolicy<Space, PlainSummary::Sums>(0, n * n),
                            plain, count, sum, weights, weighted);
    plain.mean = sum / count;
    Kokkos::parallel_reduce("plain", Kokkos::RangePolicy<Space, PlainSummary::Spread>(0, n * n),
                            plain, squares, PlainSummary::Peak(peak));
    Kokkos::parallel_for("plain", Kokkos::RangePolicy<Space, PlainSummary::Coarsen>(0, n * n / 16),
                         plain);
    Kokkos::sort(Space{}, plain.sorted);
  };
  compare(state, {.bytes = bytes_of(f), .kufunc = summarise, .plain = run_plain, .agree = [&] {
                    const auto found = summarise();
                    return allclose(std::get<2>(found), Kokkos::sqrt(squares / count)) &&
                           allclose(std::get<4>(found), plain.coarse);
                  }});
}

[[maybe_unused]] const bool summary_cases =
    add_case("job: statistics", summarise_field, few_rounds);

}  // namespace
}  // namespace kufunc::perf
