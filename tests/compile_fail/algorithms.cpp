// Mistakes with statistics and random numbers.
#include "fixtures.hpp"

extern const Kokkos::View<Kokkos::complex<float>*> waves;

void statistics() {
  // error: only mean, var, stddev, histogram and bincount take ku::weights, and not inside a kernel.
  ku::sum(x, ku::weights(x));
  // error: only var and stddev take ku::ddof.
  ku::mean(x, ku::ddof(1));
  // error: weights must be real numbers.
  ku::mean(x, ku::weights(waves));
  // error: ku::skip_nan and ku::weights need static types: give an AnyView its type with .as<T, Rank>().
  ku::sum(untyped, ku::skip_nan);
  // error: ku::skip_nan and ku::weights need static types: give an AnyView its type with .as<T, Rank>().
  ku::var(x, ku::weights(untyped));
  // error: a reproducible var or stddev needs static types: give an AnyView its type with .as<T, Rank>().
  ku::var(untyped, ku::reproducible);
  // error: ku::skip_nan and ku::weights take one array of numbers.
  ku::mean(points, ku::skip_nan);
  // error: a scan with ku::skip_nan needs a ufunc that has an identity, or minimum or maximum.
  ku::subtract.accumulate(x, ku::skip_nan);
  // error: inside a kernel, write ku::where(!ku::isnan.lazy(x)) in place of ku::skip_nan.
  ku::sum(ku::this_thread, x, ku::skip_nan, ku::out(ku::select(x, 0, 0)));
}

void rearrangements(int& size) {
  // error: this function needs static types and ranks: give an AnyView both with .as<T, Rank>().
  ku::sort(untyped);
  // error: only bools, integers and reals can be sorted, searched or binned.
  ku::argsort(waves);
  // error: sort and argsort take one array, and only the options axis, descending, out and unchecked.
  ku::sort(x, ku::keepdims);
  // error: the mask of compress must be a vector of bool; ku::ravel flattens one.
  ku::compress(shorts, x);
  // error: compress fills the front of its outputs, so it needs one for each array, and ku::count(n).
  ku::compress(mask, x, ku::out(x));
  // error: ku::count goes with ku::out; without it, a result's extent is the count.
  ku::compress(mask, x, ku::count(size));
  // error: permute works in place, on Views that have an axis and whose elements are not const.
  ku::permute(shorts, ku::lazy(x));
  // error: a table whose indices need a check cannot be lazy; store it with ku::eval first.
  ku::searchsorted(ku::take(x, shorts), x);
  // error: histogram takes x, bins, low and high, or x and a vector of edges; bincount takes x and a length.
  ku::histogram(x, 10);
  // error: histogram's bins, low and high are numbers, and not arrays; reduce into a variable, as in ku::min(x, ku::out(low)).
  ku::histogram(x, 10, ku::min(x), ku::max(x));
}

void random_numbers(ku::random::Key key) {
  // error: random reals are float or double.
  ku::random::uniform<int>(key, shorts);
  // error: the counter of random numbers must be integers, such as ku::arange(n).
  ku::random::normal(key, x);
}
