// Mistakes with statistics and random numbers.
#include "fixtures.hpp"

extern const Kokkos::View<Kokkos::complex<float>*> waves;

void statistics() {
  // error: only mean, var and stddev take ku::weights, and not inside a kernel.
  ku::sum(x, ku::weights(x));
  // error: only var and stddev take ku::ddof.
  ku::mean(x, ku::ddof(1));
  // error: weights must be real numbers.
  ku::mean(x, ku::weights(waves));
  // error: ku::skip_nan and ku::weights need static types: give an AnyView its type with .as<T, Rank>().
  ku::sum(any, ku::skip_nan);
  // error: ku::skip_nan and ku::weights need static types: give an AnyView its type with .as<T, Rank>().
  ku::var(x, ku::weights(any));
  // error: a reproducible var or stddev needs static types: give an AnyView its type with .as<T, Rank>().
  ku::var(any, ku::reproducible);
  // error: ku::skip_nan and ku::weights take one array of numbers.
  ku::mean(points, ku::skip_nan);
  // error: a scan with ku::skip_nan needs a ufunc that has an identity, or minimum or maximum.
  ku::subtract.accumulate(x, ku::skip_nan);
  // error: inside a kernel, write ku::where(!ku::isnan.lazy(x)) in place of ku::skip_nan.
  ku::sum(ku::this_thread, x, ku::skip_nan, ku::out(ku::select(x, 0, 0)));
}

void random_numbers(ku::random::Key key) {
  // error: random reals are float or double.
  ku::random::uniform<int>(key, shorts);
  // error: the counter of random numbers must be integers, such as ku::arange(n).
  ku::random::normal(key, x);
}
