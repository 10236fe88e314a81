// Instantiates the statistics and the random numbers, on a host's side and inside a kernel.
#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>

namespace algorithms {

namespace ku = kufunc;

void statistics(const Kokkos::View<float*>& x) {
  const ku::random::Key key(1);
  ku::var(x);
  ku::mean(x, ku::skip_nan, ku::weights(ku::random::uniform<float>(key, ku::arange(4))));
  ku::sum(x, ku::skip_nan);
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
