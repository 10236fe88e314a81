// Instantiates the algorithms, on a host's side and inside a kernel.
#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>

namespace algorithms {

namespace ku = kufunc;

void statistics(const Kokkos::View<float*>& x) {
  const ku::random::Key key(1);
  ku::var(x);
  ku::mean(x, ku::skip_nan, ku::weights(ku::random::uniform<float>(key, ku::arange(4))));
  ku::sum(x, ku::skip_nan);
  ku::median(x);
  ku::histogram(x, 4, 0, 1);
}

void rearrangements(const Kokkos::View<float*>& x, const Kokkos::View<int>& kept) {
  ku::compress(ku::lazy(x) > 0, x, ku::out(x), ku::count(kept));
  ku::sort(x, ku::out(x));
  ku::nonzero(ku::expand_dims(x, 0));
}

struct Column {
  Kokkos::View<double*> x;
  Kokkos::View<double*> y;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    ku::sort(team, x, ku::out(x));
    ku::interp(team, ku::searchsorted.lazy(x, y), x, ku::lazy(x) * x, ku::out(y));
  }
};

void in_team(const Column& column) {
  Kokkos::parallel_for(Kokkos::TeamPolicy<>(1, Kokkos::AUTO), column);
}

struct Walk {
  Kokkos::View<double*> x;
  ku::random::Key key;

  KOKKOS_FUNCTION void operator()(int i) const {
    double spread = 0;
    ku::stddev(ku::this_thread, ku::random::integers(key.fold(i), ku::arange(4), 0, 9), ku::ddof(1),
               ku::out(spread));
    x(i) += spread * ku::random::op::normal{}(key, i);
  }
};

void walk(const Walk& kernel) { Kokkos::parallel_for(1, kernel); }

}  // namespace algorithms
