// Mistakes in making a ufunc.
#include <string>
#include <utility>

#include "fixtures.hpp"

float halve(float value);

template <class T, std::size_t>
using Again = T;

template <class T, std::size_t... I>
auto loop_over(std::index_sequence<I...>) -> T (*)(Again<T, I>...);

template <class T, std::size_t Inputs>
using LongLoop = std::remove_pointer_t<decltype(loop_over<T>(std::make_index_sequence<Inputs>{}))>;

void definitions() {
  // error: a ufunc is made from a struct or a lambda, since a device cannot call a function pointer.
  ku::vectorize<float(float)>("halve", &halve);
  // error: a ufunc is made from a struct or a lambda, since a device cannot call a function pointer.
  ku::vectorize<float(float)>("halve", halve);
  // error: a loop is a function type, such as float(float, float).
  ku::vectorize<float>("add", Add{});
  // error: a loop gives its results either by return or through trailing references.
  ku::vectorize<void(float, float)>("add", Add{});
  // error: a loop gives its results either by return or through trailing references.
  ku::vectorize<float(float, float&)>("add", Add{});
  // error: a loop gives its results either by return or through trailing references.
  ku::vectorize<void(float&, float)>("add", Add{});
  // error: the types of a loop must be copyable, with no destructor and no virtual function.
  ku::vectorize<std::string(std::string, std::string)>("add", Add{});
  // error: all loops of a ufunc need the same numbers of inputs and outputs.
  ku::vectorize<float(float, float), double(double)>("add", Add{});
  // error: all loops of a ufunc need the same numbers of inputs and outputs.
  add.with_loops<int(int)>();
  // error: a ufunc has at most 63 inputs and outputs.
  ku::vectorize<LongLoop<float, 63>>("add", Add{});
  // error: a ufunc must list its loops to join a Registry.
  ku::Registry<>().add(mirror);

  using Points = LongLoop<Point, 60>;
  // error: the loops of a ufunc may name user types at most 241 times.
  static_cast<void>(ku::detail::LoopSet<Points, Points, Points, Points>::dtype<Point>);
}
