// Small cases of the jobs whose answers are in textbooks, or can be worked out.
#include <array>
#include <limits>

#include "black_scholes.hpp"
#include "checker.hpp"
#include "diffusion.hpp"
#include "gas_dynamics.hpp"
#include "particles.hpp"
#include "poisson.hpp"

namespace jobs {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

template <class Space>
void check_black_scholes(const Space& exec, Checker& check) {
  using Vector = Kokkos::View<double*, Space>;
  const Kokkos::View<double** [2], Space> quotes("quotes", 3, 2);
  const auto strikes = view_of<Vector>({58, 60, 62}, 3);
  const auto expiries = view_of<Vector>({0.7, 0.8}, 2);
  const auto quoted = [&](double spot, int which) {
    black_scholes::quote(exec, {spot, 0.3, 0.1}, strikes, expiries, quotes);
    return numbers_in(ku::select(quotes, 2, which));
  };
  check("prices", quoted(55, 0), {5.9198, 6.5506, 5.0809, 5.6992, 4.3389, 4.9379}, 5e-5);

  Numbers slopes = quoted(55.001, 0);
  const Numbers lower = quoted(54.999, 0);
  for (std::size_t i = 0; i < slopes.size(); ++i) slopes[i] = (slopes[i] - lower[i]) / 0.002;
  check("deltas, as slopes", quoted(55, 1), slopes, 1e-8);
}

template <class Space>
void check_diffusion(const Space& exec, Checker& check) {
  using Vector = Kokkos::View<double*, Space>;
  using Field = Kokkos::View<double***, Space>;
  const diffusion::Bands<Vector> bands{view_of<Vector>({3.4, 3.6, 7, -6}, 4),
                                       view_of<Vector>({3, 2.3, -5, -0.9, 7.1}, 5),
                                       view_of<Vector>({2.1, -1, 1.9, 8}, 4)};
  const auto b = view_of<Vector>({2.7, -0.5, 2.6, 0.6, 2.7}, 5);
  Numbers expected;
  for (int line = 0; line < 25; ++line) expected.insert(expected.end(), {-4, 7, 3, -4, -3});

  const Field field("field", 5, 5, 5);
  const Field solved("solved", 5, 5, 5);
  for (const int axis : {0, 1, 2}) {
    ku::copy(exec, b, ku::out(ku::moveaxis(field, axis, -1)));
    diffusion::sweep(exec, bands, field, axis, solved);
    check("sweep along an axis", numbers_in(ku::moveaxis(solved, axis, -1)), expected, 1e-13);
  }

  // Column c has the system times 2^c, and so the same solution.
  const auto scales = ku::expand_dims(ku::lazy(1) << ku::arange(5), 1, 2);
  const auto scaled = [&](const auto& x) { return ku::multiply(exec, scales, x); };
  ku::copy(exec, 0, ku::out(solved));
  diffusion::mix_columns(
      exec, diffusion::Bands{scaled(bands.lower), scaled(bands.diagonal), scaled(bands.upper)},
      ku::broadcast_to(scaled(b), 5, 5, 5), solved);
  check("columns of tracers", numbers_in(solved), expected, 1e-13);
}

template <class Space>
void check_gas_dynamics(const Space& exec, Checker& check) {
  // Toro's five shock tubes: the left state, the right state, and the star region.
  const std::array<Numbers, 5> tubes{{{1, 0, 1, 0.125, 0, 0.1, 0.30313, 0.92745, 0.42632, 0.26557},
                                      {1, -2, 0.4, 1, 2, 0.4, 0.00189, 0, 0.02185, 0.02185},
                                      {1, 0, 1000, 1, 0, 0.01, 460.894, 19.5975, 0.57506, 5.99924},
                                      {1, 0, 0.01, 1, 0, 100, 46.0950, -6.19633, 5.99242, 0.57511},
                                      {5.99924, 19.5975, 460.894, 5.99242, -6.19633, 46.0950,
                                       1691.64, 8.68975, 14.2823, 31.0426}}};
  for (const Numbers& tube : tubes) {
    // A cell and a ghost of each state, between two ghosts that nothing may touch.
    Numbers states(18, nan);
    for (std::size_t i = 0; i < 12; ++i) states[3 + i] = tube[i / 6 * 3 + i % 3];
    const auto gas = view_of<Kokkos::View<double* [3], Space>>(states, 6);
    const Kokkos::View<double**, Space> stars("stars", 4, 3);
    const Kokkos::View<double, Space> dt("dt");
    gas_dynamics::solve_faces(exec, gas, stars);
    gas_dynamics::choose_time_step(exec, gas, 0.9, 0.01, dt);

    check("p, u and both densities", numbers_in(ku::select(stars, 1, 1)),
          {tube.begin() + 6, tube.end()}, 1e-5, 1e-5);
    check("where there is no jump", numbers_in(ku::select(stars, 1, 2)),
          {tube[5], tube[4], tube[3], tube[3]}, 1e-12);
    const auto fastest = [&](std::size_t side) {
      return std::abs(tube[side + 1]) + std::sqrt(1.4 * tube[side + 2] / tube[side]);
    };
    check("time step", numbers_in(dt), {0.009 / std::max(fastest(0), fastest(3))}, 0, 1e-14);
    check("ghosts", numbers_in(gas), states, 0);
  }
}

template <class Space>
particles::Plasma<Space> plasma_of(const Numbers& positions, const Numbers& field,
                                   double rotation) {
  using Plasma = particles::Plasma<Space>;
  const std::size_t count = positions.size();
  Numbers velocities;
  for (std::size_t i = 0; i < count; ++i) velocities.insert(velocities.end(), {1, 0, 0});
  return {view_of<decltype(Plasma::position)>(positions, count),
          view_of<decltype(Plasma::velocity)>(velocities, count),
          view_of<decltype(Plasma::kick)>(Numbers(count), count),
          view_of<decltype(Plasma::rotation)>({0, 0, rotation}),
          view_of<decltype(Plasma::field)>(field, 4),
          view_of<decltype(Plasma::charge)>(field, 4)};
}

template <class Space>
void check_particles(const Space& exec, Checker& check) {
  const auto turning = plasma_of<Space>({0.25, 0.5, 1.75, 3.5}, {0, 0, 0, 0}, 0.05);
  particles::deposit(exec, turning);
  check("charge", numbers_in(turning.charge), {1.75, 1, 0.75, 0.5}, 0);
  particles::push(exec, turning, 1);
  check("velocity", numbers_in(ku::select(turning.velocity, 0, 3)),
        {0.9950124688, -0.0997506234, 0}, 1e-7);

  // The fields at the particles are 1.25 and 3.
  const auto kicked = plasma_of<Space>({0.25, 3.5}, {1, 2, 3, 5}, 0);
  particles::push(exec, kicked, 0.5);
  check("positions after a kick", numbers_in(kicked.position), {1.0625, 0.75}, 0);

  const auto empty = plasma_of<Space>({}, {1, 2, 3, 5}, 0);
  particles::push(exec, empty, 1);
  particles::deposit(exec, empty);
  check("charge of no particles", numbers_in(empty.charge), {0, 0, 0, 0}, 0);
}

template <class Space>
void check_poisson(const Space& exec, Checker& check) {
  poisson::Solver<Space> solver(exec, 32);
  check("first residual", {solver.residual_norm()}, {0.121094}, 5e-7);
  int steps = 0;
  for (; steps < 100 && solver.residual_norm() > 1e-12; ++steps) solver.iterate();
  check("steps", {static_cast<double>(steps)}, {48}, 0);

  // The point (1/3, 1/3) is a third of the way across the cell after node (21, 21).
  const Numbers u = numbers_in(solver.solution);
  const auto across = [&](std::size_t row) {
    return (2 * u[33 * row + 21] + u[33 * row + 22]) / 3;
  };
  check("u(1/3, 1/3)", {(2 * across(21) + across(22)) / 3}, {0.241140}, 5e-7);
  check("mean", {numbers_in(ku::sum(exec, solver.solution))[0] / solver.cells}, {0.14037251}, 5e-9);
}

}  // namespace

Jobs textbook_jobs() {
  return {
      {"black_scholes",
       on_every_space([](const auto& exec, Checker& check) { check_black_scholes(exec, check); })},
      {"diffusion",
       on_every_space([](const auto& exec, Checker& check) { check_diffusion(exec, check); })},
      {"gas_dynamics",
       on_every_space([](const auto& exec, Checker& check) { check_gas_dynamics(exec, check); })},
      {"particles",
       on_every_space([](const auto& exec, Checker& check) { check_particles(exec, check); })},
      {"poisson",
       on_every_space([](const auto& exec, Checker& check) { check_poisson(exec, check); })}};
}

}  // namespace jobs
