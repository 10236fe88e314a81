// The stencil job, beside the plain Kokkos loops that make the same steps.
#include "jobs/stencils.hpp"

#include "support/arrays.hpp"
#include "support/compare.hpp"

namespace kufunc::perf {
namespace {

struct PlainCavity {
  struct Source {};
  struct Sweep {};
  struct Sides {};
  struct Floor {};
  struct Advance {};
  static constexpr double dt = 0.01;
  static constexpr double viscosity = 0.1;
  static constexpr int sweeps = 10;

  Matrix<double> u, v, p, source, old_u, old_v, old_p;
  int n;

  KOKKOS_FUNCTION static double dx(const Matrix<double>& f, int i, int j) {
    return f(i, j + 1) - f(i, j - 1);
  }
  KOKKOS_FUNCTION static double dy(const Matrix<double>& f, int i, int j) {
    return f(i + 1, j) - f(i - 1, j);
  }
  KOKKOS_FUNCTION static double ring(const Matrix<double>& f, int i, int j) {
    return f(i, j + 1) + f(i, j - 1) + f(i + 1, j) + f(i - 1, j);
  }
  KOKKOS_FUNCTION double advanced(const Matrix<double>& f, double slope, int i, int j) const {
    const double carried =
        (f(i, j) - f(i, j - 1)) * old_u(i, j) + (f(i, j) - f(i - 1, j)) * old_v(i, j);
    return f(i, j) + dt * (viscosity * (ring(f, i, j) - 4 * f(i, j)) - carried - 0.5 * slope);
  }

  KOKKOS_FUNCTION void operator()(Source /*step*/, int i, int j) const {
    const double ux = dx(u, i, j);
    const double vy = dy(v, i, j);
    source(i, j) =
        (ux + vy) * (0.5 / dt) - 0.25 * (ux * ux + 2 * dy(u, i, j) * dx(v, i, j) + vy * vy);
  }
  KOKKOS_FUNCTION void operator()(Sweep /*step*/, int i, int j) const {
    p(i, j) = 0.25 * (ring(old_p, i, j) - source(i, j));
  }
  KOKKOS_FUNCTION void operator()(Sides /*step*/, int i) const {
    p(i, n - 1) = p(i, n - 2);
    p(i, 0) = p(i, 1);
  }
  KOKKOS_FUNCTION void operator()(Floor /*step*/, int j) const { p(0, j) = p(1, j); }
  KOKKOS_FUNCTION void operator()(Advance /*step*/, int i, int j) const {
    u(i, j) = advanced(old_u, dx(p, i, j), i, j);
    v(i, j) = advanced(old_v, dy(p, i, j), i, j);
  }

  template <class Step>
  void run_inside() const {
    using Policy = Kokkos::MDRangePolicy<Space, Kokkos::Rank<2>, Step>;
    Kokkos::parallel_for("plain", Policy({1, 1}, {n - 1, n - 1}), *this);
  }

  void step() const {
    run_inside<Source>();
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      Kokkos::deep_copy(Space{}, old_p, p);
      run_inside<Sweep>();
      Kokkos::parallel_for("plain", Kokkos::RangePolicy<Space, Sides>(0, n), *this);
      Kokkos::parallel_for("plain", Kokkos::RangePolicy<Space, Floor>(0, n), *this);
    }
    Kokkos::deep_copy(Space{}, old_u, u);
    Kokkos::deep_copy(Space{}, old_v, v);
    run_inside<Advance>();
  }
};

void step_cavity(benchmark::State& state) {
  constexpr int n = side / 4;
  const auto field = [] { return Matrix<double>("field", n, n); };
  const PlainCavity plain{field(), field(), field(), field(), field(), field(), field(), n};
  const auto u = field();
  const auto v = field();
  const auto p = field();
  const auto x = linspace(0, 100, n);
  into(u) = 0.1 * sin.lazy(expand_dims(x, 1)) * cos.lazy(x);
  into(v) = -0.1 * cos.lazy(expand_dims(x, 1)) * sin.lazy(x);
  into(plain.u) = u;
  into(plain.v) = v;
  compare(state, {.bytes = (8 + 3 * PlainCavity::sweeps) * bytes_of(p),
                  .kufunc =
                      [&] {
                        stencils::step_cavity(Space{}, u, v, p, PlainCavity::dt,
                                              PlainCavity::viscosity, PlainCavity::sweeps);
                      },
                  .plain = [&] { plain.step(); },
                  .agree = [&] { return agree(u, plain.u, 1e-9) && agree(v, plain.v, 1e-9); }});
}

using Levels = Kokkos::View<double***>;

/// One loop for each stage, as the formulae are written.
struct PlainDiffusion {
  struct Laplacian {};
  struct Fluxes {};
  struct Divergence {};

  Levels f, coefficient, result, laplacian, flux_0, flux_1;

  KOKKOS_FUNCTION double limited(int i, int j, int k, int next_i, int next_j) const {
    const double flux = laplacian(next_i, next_j, k) - laplacian(i, j, k);
    return flux * (f(next_i, next_j, k) - f(i, j, k)) > 0 ? 0 : flux;
  }

  KOKKOS_FUNCTION void operator()(Laplacian /*step*/, int i, int j, int k) const {
    laplacian(i, j, k) =
        4 * f(i, j, k) - (f(i, j + 1, k) + f(i, j - 1, k) + f(i + 1, j, k) + f(i - 1, j, k));
  }
  KOKKOS_FUNCTION void operator()(Fluxes /*step*/, int i, int j, int k) const {
    flux_0(i, j, k) = limited(i, j, k, i + 1, j);
    flux_1(i, j, k) = limited(i, j, k, i, j + 1);
  }
  KOKKOS_FUNCTION void operator()(Divergence /*step*/, int i, int j, int k) const {
    const double outflow =
        (flux_0(i, j, k) - flux_0(i - 1, j, k)) + (flux_1(i, j, k) - flux_1(i, j - 1, k));
    result(i - 2, j - 2, k) = f(i, j, k) - coefficient(i - 2, j - 2, k) * outflow;
  }

  template <class Step>
  void run(int before, int after) const {
    const Kokkos::MDRangePolicy<Space, Kokkos::Rank<3>, Step> cells(
        {before, before, 0}, {f.extent_int(0) - after, f.extent_int(1) - after, f.extent_int(2)});
    Kokkos::parallel_for("plain", cells, *this);
  }
};

void diffuse_levels(benchmark::State& state) {
  constexpr int n = cube_side;
  constexpr int levels = 64;
  const auto field = [](int extent) { return random_array<Levels>(extent, extent, levels); };
  const PlainDiffusion plain{field(n + 4), field(n),     field(n),
                             field(n + 4), field(n + 4), field(n + 4)};
  const auto result = field(n);
  compare(state, {.bytes = bytes_of(plain.f, plain.coefficient, result),
                  .kufunc = [&] { stencils::diffuse(Space{}, plain.f, plain.coefficient, result); },
                  .plain =
                      [&] {
                        plain.run<PlainDiffusion::Laplacian>(1, 1);
                        plain.run<PlainDiffusion::Fluxes>(1, 2);
                        plain.run<PlainDiffusion::Divergence>(2, 2);
                      },
                  .agree = [&] { return agree(result, plain.result, 1e-9); }});
}

[[maybe_unused]] const bool stencil_cases = add_case("job: cavity flow", step_cavity) &&
                                            add_case("job: horizontal diffusion", diffuse_levels);

}  // namespace
}  // namespace kufunc::perf
