// Mistakes in a call. Each needs argument types of its own, since a template fails only once.
#include <string>

#include "fixtures.hpp"

struct ForeignSpace {
  using execution_space = ForeignSpace;
  using memory_space = Kokkos::HostSpace;
};

struct ForeignOption {
  static constexpr auto option = static_cast<ku::detail::Option>(31);
};

struct Counter {
  float calls;
  KOKKOS_FUNCTION float operator()(float) { return ++calls; }
};

void options() {
  // error: this execution space is not supported.
  add(ForeignSpace{}, x, x);
  // error: options must follow all inputs.
  add(x, ku::out(x), x);
  // error: an option may be given only once.
  add(x, x, ku::casting::no, ku::Casting::safe);
  // error: an elementwise call takes only the options out, where, dtype, casting, no_copy and unchecked.
  add(x, x, ForeignOption{});
  // error: the execution space must be the first argument.
  add(x, x, exec);
  // error: a call with ku::where needs ku::out, which keeps the masked elements.
  add(x, x, ku::where(mask));
}

void operands(const Vector<const float>& constants, const Kokkos::DynRankView<Point>& cloud) {
  // error: an input must be a View, a type with ku::array_traits, or a copyable scalar with no destructor.
  add(x, std::string());
  // error: an input must be a View, a type with ku::array_traits, or a copyable scalar with no destructor.
  add(x, x.data());
  // error: an input must be a View, a type with ku::array_traits, or a copyable scalar with no destructor.
  add(x, "text");
  // error: an output must be a View.
  add(x, x, ku::out(1.F));
  // error: an output cannot be a View of const elements.
  add(x, x, ku::out(constants));
  // error: a mask must hold bool.
  add(x, x, ku::out(x), ku::where(shorts));
  // error: a result of a user type and run-time rank needs ku::out.
  mirror(cloud);
}

void counts() {
  // error: the call has fewer inputs than the ufunc takes.
  add(x);
  // error: the call has more inputs than the ufunc takes; outputs go in ku::out(...).
  add(x, x, x);
  // error: ku::out needs one array for each result of the ufunc.
  add(x, x, ku::out(x, x));
  // error: ku::copy needs one destination, as ku::out(...); ku::eval makes a new array.
  ku::copy(x, x);
  // error: ku::copy needs one destination, as ku::out(...); ku::eval makes a new array.
  [[maybe_unused]] auto copied = ku::copy(Kokkos::DefaultExecutionSpace{}, ku::lazy(x));
}

void types() {
  // error: no loop of this ufunc takes these input types.
  add(x, points);
  // error: no loop of this ufunc takes these input types.
  add(x, x, ku::dtype<int>());
  // error: no loop of this ufunc takes these input types.
  ku::subtract(mask, mask);
  // error: the casting rule does not let an input convert to the loop's type.
  add(x, shorts, ku::casting::no);
  // error: the casting rule does not let the result convert to the output's type.
  add(x, x, ku::out(shorts));
  // error: the casting rule does not let the result convert to the output's type.
  ku::copy(points, ku::out(x));
  // error: a ufunc must list its loops to take run-time types.
  mirror(untyped);
}

void functors() {
  // error: the functor has no const operator() that takes this many inputs, of these types, and returns a value; outputs go in ku::out(...).
  mirror(x);
  // error: the functor has no const operator() for the loop's types.
  mirror(x, ku::out(x));
  // error: the functor has no const operator() for the loop's types.
  ku::vectorize<float(float)>("count", Counter{})(x);
  // error: the functor has no const operator() for the loop's types.
  ku::vectorize<double(double)>("count", Counter{})(untyped);
}
