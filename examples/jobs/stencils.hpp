#pragma once

#include <kufunc/kufunc.hpp>

#include <utility>

// Two stencil codes, which stencils.py has in NumPy: flow in a cavity whose lid moves, and a
// weather model's horizontal diffusion. They show slices of lazy operands, and assignment in place.
namespace stencils {

namespace ku = kufunc;

auto shift(auto&& f, int axis, int n) { return ku::slice(f, axis, 1 + n, f.extent(axis) - 1 + n); }

/// The interior of a field, moved by `i` rows and `j` columns.
auto at(auto&& f, int i = 0, int j = 0) { return shift(shift(f, 0, i), 1, j); }
auto dx(auto&& f) { return ku::lazy(at(f, 0, 1)) - at(f, 0, -1); }
auto dy(auto&& f) { return ku::lazy(at(f, 1, 0)) - at(f, -1, 0); }
auto ring(auto&& f) { return ku::lazy(at(f, 0, 1)) + at(f, 0, -1) + at(f, 1) + at(f, -1); }

/// One time step, in units in which the grid's spacing and the density are 1 and the viscosity is
/// `nu`. The velocities on the walls and the lid stay as they are.
void step_cavity(auto&& exec, auto& u, auto& v, auto& p, double dt, double nu, int sweeps) {
  const auto strain = dx(u) * dx(u) + 2 * dy(u) * dx(v) + dy(v) * dy(v);
  const auto source = ku::eval(exec, (dx(u) + dy(v)) * (0.5 / dt) - 0.25 * strain);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    ku::into(exec, at(p)) = 0.25 * (ring(p) - source);
    ku::into(exec, ku::select(p, 1, -1)) = ku::select(p, 1, -2);
    ku::into(exec, ku::select(p, 1, 0)) = ku::select(p, 1, 1);
    ku::into(exec, ku::select(p, 0, 0)) = ku::select(p, 0, 1);
  }
  const auto [u0, v0] = std::pair(ku::eval(exec, at(u)), ku::eval(exec, at(v)));
  for (const auto& [f, slope] : {std::pair(u, dx(p)), std::pair(v, dy(p))}) {
    const auto here = ku::lazy(at(f));
    const auto carried = (here - at(f, 0, -1)) * u0 + (here - at(f, -1, 0)) * v0;
    ku::into(exec, at(f)) += dt * (nu * (ring(f) - 4 * here) - carried - 0.5 * slope);
  }
}

/// Diffuses each level of `f`, which has a halo of two cells. A flux that would steepen the field
/// is dropped. It is one kernel.
void diffuse(auto&& exec, auto&& f, auto&& coefficient, auto&& result) {
  const auto flux = [&](int axis) { return ku::diff(4 * ku::lazy(at(f)) - ring(f), axis); };
  const auto kept = [&](int i) { return ku::where(flux(i) * ku::diff(at(f), i) > 0, 0, flux(i)); };
  const auto outflow = [&](int i) { return ku::slice(ku::diff(kept(i), i), 1 - i, 1, -1); };
  ku::into(exec, result) = at(at(f)) - coefficient * (outflow(0) + outflow(1));
}

}  // namespace stencils
