#pragma once

#include <kufunc/kufunc.hpp>

// Two stencil codes, which stencils.py has in NumPy: flow in a cavity whose lid moves, and a
// weather model's horizontal diffusion. They show slices of lazy operands, and assignment in place.
namespace stencils {

namespace ku = kufunc;

/// The interior of a field, moved by `i` rows and `j` columns.
auto at(const auto& f, int i = 0, int j = 0) {
  return ku::slice(ku::slice(f, 0, 1 + i, f.extent(0) - 1 + i), 1, 1 + j, f.extent(1) - 1 + j);
}
auto dx(const auto& f) { return ku::lazy(at(f, 0, 1)) - at(f, 0, -1); }
auto dy(const auto& f) { return ku::lazy(at(f, 1, 0)) - at(f, -1, 0); }
auto ring(const auto& f) { return ku::lazy(at(f, 0, 1)) + at(f, 0, -1) + at(f, 1) + at(f, -1); }

/// One time step, in units in which the grid's spacing and the density are 1. The velocities on the
/// walls and the lid stay as they are.
void step_cavity(auto exec, auto u, auto v, auto p, double dt, double viscosity, int sweeps) {
  const auto strain = dx(u) * dx(u) + 2 * dy(u) * dx(v) + dy(v) * dy(v);
  const auto source = ku::eval(exec, (dx(u) + dy(v)) * (0.5 / dt) - 0.25 * strain);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    ku::into(exec, at(p)) = 0.25 * (ring(p) - source);
    ku::into(exec, ku::select(p, 1, -1)) = ku::select(p, 1, -2);
    ku::into(exec, ku::select(p, 1, 0)) = ku::select(p, 1, 1);
    ku::into(exec, ku::select(p, 0, 0)) = ku::select(p, 0, 1);
  }
  const auto change = [&](const auto& f, const auto& slope) {
    const auto carried =
        (ku::lazy(at(f)) - at(f, 0, -1)) * at(u) + (ku::lazy(at(f)) - at(f, -1)) * at(v);
    return ku::eval(exec, viscosity * (ring(f) - 4 * ku::lazy(at(f))) - carried - 0.5 * slope);
  };
  const auto [du, dv] = std::pair(change(u, dx(p)), change(v, dy(p)));
  ku::into(exec, at(u)) += dt * ku::lazy(du);
  ku::into(exec, at(v)) += dt * ku::lazy(dv);
}

/// Diffuses each level of `f`, which has a halo of two cells. It is one kernel.
void diffuse(auto exec, auto f, auto coefficient, auto result) {
  const auto outflow = [&](int axis) {
    const auto flux = ku::diff(4 * ku::lazy(at(f)) - ring(f), axis);
    return ku::slice(ku::diff(ku::where(flux * ku::diff(at(f), axis) > 0, 0, flux), axis), 1 - axis,
                     1, -1);
  };
  ku::into(exec, result) = at(at(f)) - coefficient * (outflow(0) + outflow(1));
}

}  // namespace stencils
