#pragma once

#include <kufunc/kufunc.hpp>

#include <cstdint>
#include <tuple>

// Lennard-Jones atoms of several species in a periodic cube, which molecules.py has in NumPy. Only
// the building of the neighbour list waits.
namespace molecules {

namespace ku = kufunc;

/// From atom `j` to the nearest image of atom `i`, along a new last axis.
auto apart(auto&& x, auto&& i, auto&& j, double box) {
  const auto d = ku::take(x, i, 0) - ku::take(x, j, 0);
  return d - box * ku::rint.lazy(d / box);
}

/// Sorts the atoms by cell, and lists each pair that is within `reach`, at most a third of the box.
auto list_pairs(auto&& exec, auto& x, auto& v, auto& kind, double box, double reach) {
  const auto side = static_cast<int>(box / reach);
  const auto place = ku::power.lazy(side, ku::arange(3));
  const auto cell_of = [&](auto&& corner) {
    return ku::sum(exec, corner % side * place, ku::axis(-1));
  };
  const auto corner = ku::floor.lazy(ku::lazy(x) * (side / box)).template astype<int>();
  ku::permute(exec, ku::argsort(exec, cell_of(corner)), x, v, kind);
  const auto starts = ku::searchsorted(exec, cell_of(corner), ku::arange(side * side * side + 1));
  const auto thirds = ku::expand_dims(ku::arange(27), 1) / ku::power.lazy(3, ku::arange(3));
  const auto next = ku::expand_dims(corner, 1) + thirds.astype<int>() % 3 - 1;
  const auto around = ku::lazy(ku::expand_dims(cell_of(next), 2));
  const auto most = ku::to_host(exec, ku::max(exec, ku::diff(starts)))();
  const auto i = ku::reshape(ku::arange(x.extent(0)), -1, 1, 1);
  const auto j = ku::take(starts, around) + ku::arange(most);
  const auto [a, b, c] = ku::nonzero(exec, j > i && j < ku::take(starts, around + 1));
  const auto other = ku::eval(exec, ku::take(j, ku::indices(a, b, c)));
  const auto r2 = ku::sum(exec, ku::square.lazy(apart(x, a, other, box)), ku::axis(1));
  return ku::compress(exec, ku::lazy(r2) < reach * reach, a, other);
}

/// Sets the forces, and gives the potential energy and the virial. `depth` has the well's depth for
/// each two species.
auto interact(auto&& exec, auto&& x, auto&& kind, auto&& pairs, auto&& depth, double box,
              auto& force) {
  const auto& [i, j] = pairs;
  const auto d = ku::eval(exec, apart(x, i, j, box), ku::unchecked);
  const auto r2 = ku::lazy(ku::vecdot(exec, d, d));
  const auto s6 = 1 / (r2 * r2 * r2);
  const auto well = 4 * ku::take(depth, ku::indices(ku::take(kind, i), ku::take(kind, j))) * s6;
  const auto virial = ku::eval(exec, well * (12 * s6 - 6), ku::unchecked);
  const auto push = ku::expand_dims(virial / r2, 1) * d;
  ku::into(exec, force) = 0;
  ku::add.at(exec, force, i, push, ku::unchecked);
  ku::subtract.at(exec, force, j, push, ku::unchecked);
  return std::tuple{ku::sum(exec, well * (s6 - 1), ku::unchecked), ku::sum(exec, virial)};
}

}  // namespace molecules
