// Instantiates every kind of lazy node, and every kernel that reads one, for builds that compile
// for a device but cannot run there.
#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>

namespace lazy {

namespace ku = kufunc;

void consumers(const Kokkos::View<float**>& x, const Kokkos::View<int*>& indices) {
  const auto chosen =
      ku::where(ku::arange(4) > 1, ku::take(x, indices, 0), ku::modf.lazy(x).get<1>());
  ku::copy(chosen, ku::out(x));
  ku::sum(ku::frexp.lazy(x), ku::where(ku::lazy(x) > 0));
  ku::add.accumulate(-ku::lazy(x));
  ku::add.at(x, ku::power.lazy(indices, indices), 1);
}

void rearranged(const Kokkos::View<float**>& x, const Kokkos::View<int*>& indices) {
  ku::into(x) += ku::roll(x, 1, 0) - ku::pad(ku::diff(x), 1, 1, 0, 0);
  ku::eval(ku::take(ku::reshape(ku::linspace(0, 1, 4), 2, 2), ku::indices(indices, indices)));
}

struct Column {
  Kokkos::View<float**> x;
  Kokkos::View<float**> y;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    const auto own = ku::subview(x, team.league_rank());
    float total = 0;
    ku::sum(team, ku::lazy(own) * ku::flip(own, 0), ku::out(total));
    ku::into(team, ku::select(y, 0, team.league_rank())) =
        ku::where(ku::lazy(own) > total, ku::pad(ku::diff(own), 0, 1, 0, ku::Pad::edge), 0);
  }
};

void in_kernel(const Column& column) {
  Kokkos::parallel_for(Kokkos::TeamPolicy<>(1, Kokkos::AUTO), column);
}

}  // namespace lazy
