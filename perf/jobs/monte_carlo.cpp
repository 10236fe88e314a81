// A round of the Monte Carlo job, beside a plain Kokkos loop and a scan that removes the dead.
#include "jobs/monte_carlo.hpp"

#include "support/arrays.hpp"
#include "support/compare.hpp"

namespace kufunc::perf {
namespace {

struct PlainFlight {
  struct Fly {};
  struct Remove {};
  struct Bank {
    Vector<double> x, mu, e, w;
    Vector<std::int64_t> id;
  };

  Vector<double> energies, sigmas, tally;
  Bank bank, next;
  Vector<bool> alive;
  random::Key keys[3];

  KOKKOS_FUNCTION double draw(int use, int i) const {
    return random::op::uniform<>{}(keys[use], bank.id(i));
  }

  KOKKOS_FUNCTION void operator()(Fly /*step*/, int i) const {
    int low = 0;
    for (int high = energies.extent_int(0) - 1; high - low > 1;) {
      const int middle = (low + high) / 2;
      (energies(middle) <= bank.e(i) ? low : high) = middle;
    }
    const double slope = (sigmas(low + 1) - sigmas(low)) / (energies(low + 1) - energies(low));
    bank.x(i) -= bank.mu(i) * Kokkos::log1p(-draw(0, i)) /
                 (sigmas(low) + slope * (bank.e(i) - energies(low)));
    const bool is_inside = bank.x(i) >= 0 && bank.x(i) < 1;
    if (is_inside)
      Kokkos::atomic_add(&tally(static_cast<int>(bank.x(i) * tally.extent_int(0))), bank.w(i) / 4);
    alive(i) = is_inside && (bank.w(i) >= 0.25 || draw(1, i) < 0.5);
  }

  KOKKOS_FUNCTION void operator()(Remove /*step*/, int i, int& kept, bool is_final) const {
    if (!alive(i)) return;
    if (is_final) {
      next.x(kept) = bank.x(i);
      next.mu(kept) = 2 * draw(2, i) - 1;
      next.e(kept) = 0.8 * bank.e(i);
      next.w(kept) = (bank.w(i) < 0.25 ? 1.5 : 0.75) * bank.w(i);
      next.id(kept) = bank.id(i);
    }
    ++kept;
  }
};

void fly_particles(benchmark::State& state) {
  constexpr int count = side * side / 16;
  const random::Key key(7);
  const auto drawn = [&](int use) {
    return eval(random::uniform(key.fold(10 + use), arange(count)));
  };
  const auto start = drawn(0);
  const auto make_bank = [&] {
    return PlainFlight::Bank{eval(start), eval(2 * lazy(drawn(1)) - 1), drawn(2), drawn(3),
                             eval(arange(count))};
  };
  const PlainFlight plain{eval(linspace(0, 1, 256)),
                          eval(linspace(12, 4, 256)),
                          Vector<double>("tally", 128),
                          make_bank(),
                          make_bank(),
                          Vector<bool>("alive", count),
                          {key.fold(0), key.fold(1), key.fold(2)}};
  const std::tuple slab{plain.energies, plain.sigmas, Vector<double>("tally", 128)};
  const PlainFlight::Bank own = make_bank();
  const std::tuple bank{own.x, own.mu, own.e, own.w, own.id};
  Vector<std::int64_t> survivors;
  int kept = 0;
  // Both put the particles back, so that each round is the same.
  compare(state,
          {.bytes = 10 * bytes_of(start),
           .kufunc =
               [&] {
                 Kokkos::deep_copy(Space{}, own.x, start);
                 survivors = std::get<4>(monte_carlo::fly(Space{}, key, slab, bank));
               },
           .plain =
               [&] {
                 Kokkos::deep_copy(Space{}, plain.bank.x, start);
                 Kokkos::parallel_for(
                     "plain", Kokkos::RangePolicy<Space, PlainFlight::Fly>(0, count), plain);
                 Kokkos::parallel_scan("plain",
                                       Kokkos::RangePolicy<Space, PlainFlight::Remove>(0, count),
                                       plain, kept);
               },
           .agree = [&] { return array_equal(survivors, slice(plain.next.id, 0, 0, kept)); }});
}

[[maybe_unused]] const bool monte_carlo_cases = add_case("job: Monte Carlo", fly_particles);

}  // namespace
}  // namespace kufunc::perf
