// Small cases of the jobs that have a form in NumPy, which prints the values that are expected
// here.
#include <cstdint>
#include <limits>
#include <tuple>

#include "checker.hpp"
#include "columns.hpp"
#include "molecules.hpp"
#include "monte_carlo.hpp"
#include "stencils.hpp"
#include "summary.hpp"

namespace jobs {
namespace {

template <class Space>
void check_stencils(const Space& exec, Checker& check) {
  using Field = Kokkos::View<double**, Space>;
  const Field u("u", 21, 21);
  const Field v("v", 21, 21);
  const Field p("p", 21, 21);
  ku::into(exec, ku::select(u, 0, -1)) = 1;
  for (int step = 0; step < 100; ++step) stencils::step_cavity(exec, u, v, p, 0.1, 1, 20);
  const auto probed = [](const Field& f) {
    return numbers_in(ku::subview(f, ku::range(4, {}, 6), 5));
  };
  check("u", probed(u), {-0.0299859073035, -0.07188202976, 0.0595304420715}, 1e-11);
  check("v", probed(v), {0.0183309408818, 0.0857168167829, 0.108090447837}, 1e-11);
  check("p", probed(p), {-0.0169498719188, -0.0543652766193, -0.166056835302}, 1e-11);

  const auto f = ku::eval(exec, ku::reshape(ku::arange(60.0) * ku::arange(60.0) % 17, 6, 5, 2));
  const Kokkos::View<double***, Space> diffused("diffused", 2, 1, 2);
  stencils::diffuse(exec, f, view_of<Kokkos::View<double*, Space>>({0.125, 0.25}, 2), diffused);
  check("diffused", numbers_in(diffused), {15, 13, 0, 5.25}, 0);
}

template <class Space>
void check_columns(const Space& exec, Checker& check) {
  for (const bool is_one_kernel : {false, true}) {
    const auto field = [](int levels = 70) { return columns::packed_field<Space>(3, levels); };
    const columns::Atmosphere<Space> air{
        field(), field(), field(), view_of<Kokkos::View<double*, Space>>({50, 25025, 50000}, 3),
        field(), field(), field(), field(3),
        field(1)};
    const auto column = ku::expand_dims(ku::arange(3.0), 1);
    const auto level = ku::arange(70.0);
    ku::into(exec, air.dp) = 700 + 20 * level + 10 * column;
    ku::into(exec, air.t) = 210 + 1.25 * ku::absolute.lazy(level - 12 - 3 * column);
    ku::into(exec, air.q) = 1e-6 * level * level;
    if (is_one_kernel) {
      columns::diagnose_in_teams(exec, air);
    } else {
      columns::diagnose(exec, air);
    }

    const auto totals = [&](const auto& f) { return numbers_in(ku::sum(exec, f, ku::axis(1))); };
    check("p", totals(air.p), {2840950, 2865450, 2889950}, 0);
    check("humidity", totals(air.humidity), {106.524908329, 151.42742584, 212.471040465}, 1e-9);
    check("height", totals(air.height), {668622.78811, 660645.163525, 653524.308913}, 1e-6);
    check("aloft", numbers_in(air.aloft),
          {225, 227.102272727, 249.51433121, 228.75, 223.084016393, 245.415348101, 232.5,
           219.070121951, 241.320754717},
          1e-9);
    check("coldest", numbers_in(air.coldest), {10290, 13355, 16660}, 0);
  }
}

template <class Space>
void check_molecules(const Space& exec, Checker& check) {
  const Kokkos::View<double**, Space> x("x", 512, 3);
  const Kokkos::View<double**, Space> v("v", 512, 3);
  const Kokkos::View<double**, Space> force("force", 512, 3);
  const auto n = ku::expand_dims(ku::arange(512), 1);
  ku::into(exec, x) =
      1.25 * ((n >> 3 * ku::arange(3)) % 8) + (n * n + 5 * ku::arange(3)) % 17 / 64 - 0.125;
  ku::into(exec, v) = n;
  const auto kind = ku::eval(exec, ku::arange(512) % 3 % 2);
  const auto depth = view_of<Kokkos::View<double**, Space>>({1, 1.5, 1.5, 0.5}, 2, 2);

  const auto pairs = molecules::list_pairs(exec, x, v, kind, 10, 2.4);
  const auto [energy, virial] = molecules::interact(exec, x, kind, pairs, depth, 10, force);
  check("pairs", {static_cast<double>(std::get<0>(pairs).size())}, {6931}, 0);
  check("first atoms", numbers_in(ku::subview(v, ku::range(0, 6), 0)), {2, 17, 18, 65, 66, 72}, 0);
  check("energy", numbers_in(energy), {-2060.49219615}, 1e-8);
  check("virial", numbers_in(virial), {-7455.00822382}, 1e-8);
  check("force", numbers_in(ku::subview(force, 100)),
        {-1.45046256785, 0.188976903501, -0.593156117555}, 1e-10);
}

template <class Space>
void check_monte_carlo(const Space& exec, Checker& check) {
  using Vector = Kokkos::View<double*, Space>;
  constexpr int count = 20'000;
  const std::tuple slab{view_of<Vector>({0.1, 0.5, 1}, 3), view_of<Vector>({12, 6, 4}, 3),
                        Vector("tally", 4)};
  const auto all = [&](double x) { return ku::eval(exec, x + 0 * ku::arange(count)); };
  std::tuple bank{all(0), all(1), all(1), all(1), ku::eval(exec, ku::arange(count))};
  const ku::random::Key key(2024);
  for (int step = 0; step < 20; ++step) bank = monte_carlo::fly(exec, key.fold(step), slab, bank);

  check("tally", numbers_in(std::get<2>(slab)),
        {7777.94355539, 4630.89023205, 2125.43518407, 833.32476886}, 1e-7);
  const auto ids = std::get<4>(bank);
  check("survivors", {static_cast<double>(ids.size())}, {129}, 0);
  check("the sum of their ids", numbers_in(ku::sum(exec, ids)), {1373701}, 0);
}

template <class Space>
void check_summary(const Space& exec, Checker& check) {
  const Kokkos::View<double**, Space> f("f", 8, 12);
  const auto n = ku::reshape(ku::arange(96), 8, 12);
  ku::into(exec, f) =
      ku::where(n % 7 == 3, std::numeric_limits<double>::quiet_NaN(), n * n % 101 / 8);
  const auto [rings, mean, deviation, quartiles, coarse, by_area, peak] =
      summary::summarise(exec, f, ku::arange(1.0, 9.0), 3);
  check("rings", numbers_in(rings), {39.125, 95.875, 150.75}, 0);
  check("mean", numbers_in(mean), {6.47103658537}, 1e-11);
  check("deviation", numbers_in(deviation), {3.69844122882}, 1e-11);
  check("quartiles", numbers_in(quartiles), {2.875, 6.75, 9.96875}, 0);
  check("coarse", numbers_in(coarse),
        {4.72115384615, 6.15178571429, 6.74107142857, 7.02678571429, 7.82142857143, 6.22115384615},
        1e-11);
  check("by area", numbers_in(by_area), {6.8152173913}, 1e-10);
  check("row of the peak", numbers_in(std::get<0>(peak)), {7}, 0);
  check("column of the peak", numbers_in(std::get<1>(peak)), {7}, 0);
}

}  // namespace

Jobs numpy_jobs() {
  return {{"columns",
           on_every_space([](const auto& exec, Checker& check) { check_columns(exec, check); })},
          {"molecules",
           on_every_space([](const auto& exec, Checker& check) { check_molecules(exec, check); })},
          {"monte_carlo", on_every_space([](const auto& exec, Checker& check) {
             check_monte_carlo(exec, check);
           })},
          {"stencils",
           on_every_space([](const auto& exec, Checker& check) { check_stencils(exec, check); })},
          {"summary",
           on_every_space([](const auto& exec, Checker& check) { check_summary(exec, check); })}};
}

}  // namespace jobs
