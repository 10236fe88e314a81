#pragma once

#include <kufunc/kufunc.hpp>

#include <tuple>

// Particles that scatter and are absorbed in a slab, which monte_carlo.py has in NumPy. A
// particle's random numbers follow its id, so the same ones survive on any backend.
namespace monte_carlo {

namespace ku = kufunc;

/// Takes each particle of the bank to its next collision, and gives the bank of the survivors. It
/// waits once, to count them. The slab has a table of cross sections, and a tally for each layer.
auto fly(auto&& exec, ku::random::Key key, auto&& slab, auto&& bank) {
  const auto& [energies, sigmas, tally] = slab;
  const auto& [x, mu, e, w, id] = bank;
  const auto draw = [&](int use) { return ku::random::uniform(key.fold(use), std::get<4>(bank)); };
  ku::into(exec, x) -= mu * ku::log1p.lazy(-draw(0)) / ku::interp.lazy(e, energies, sigmas);
  ku::into(exec, tally) += ku::histogram(exec, x, tally.size(), 0, 1, ku::weights(ku::lazy(w) / 4));
  // Of the particles that have grown light, half go on with twice the weight.
  const auto is_light = ku::lazy(w) < 0.25;
  const auto alive = ku::lazy(x) >= 0 && ku::lazy(x) <= 1 && (!is_light || draw(1) < 0.5);
  const auto weight = ku::where(is_light, 1.5, 0.75) * w;
  return ku::compress(exec, alive, x, 2 * draw(2) - 1, 0.8 * ku::lazy(e), weight, id);
}

}  // namespace monte_carlo
