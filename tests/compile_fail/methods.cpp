// Mistakes in calling a ufunc's methods.
#include <string>

#include "fixtures.hpp"

struct Farther {
  KOKKOS_FUNCTION Point operator()(Point a, Point b) const { return a.x < b.x ? b : a; }
};

constexpr auto farther = ku::vectorize("farther", Farther{});

extern const Vector<const float> constants;
extern const ku::Shape some_axes;

void options() {
  // error: a reduction takes only the options out, where, dtype, casting, no_copy, unchecked, axis, all_axes, keepdims, initial, skip_nan, reproducible and mpi::over.
  add.reduce(x, ku::include_initial);
  // error: accumulate takes only the options out, dtype, casting, no_copy, unchecked, axis, initial, include_initial and skip_nan.
  add.accumulate(x, ku::where(mask));
  // error: reduceat takes only the options out, dtype, casting, no_copy, unchecked and axis.
  add.reduceat(x, shorts, ku::initial(0));
  // error: at takes only the options where, dtype, casting, no_copy, unchecked and reproducible.
  add.at(x, shorts, x, ku::out(x));
  // error: a reducer, such as mean or argmax, takes no ku::initial.
  ku::mean(x, ku::initial(0));
}

void counts() {
  // error: a reduction or scan takes one input; name its axes with ku::axis.
  add.reduce(x, 0);
  // error: reduceat takes an array and its indices.
  add.reduceat(x);
  // error: at takes a target, one or more indices, and the values.
  add.at(x, shorts);
  // error: outer takes two inputs.
  add.outer(x);
  // error: a reduction or scan has one result.
  add.accumulate(x, ku::out(x, x));
}

void operands() {
  // error: the first input of a reduction, a scan or at must be a View.
  add.reduce(1.0F);
  // error: an input must be a View, a type with ku::array_traits, or a copyable scalar with no destructor.
  add.at(x, shorts, std::string("1"));
  // error: indices must be integers.
  add.at(x, mask, x);
  // error: indices must be integers.
  add.reduceat(x, x);
  // error: the target of at cannot be a View of const elements.
  add.at(constants, shorts, x);
  // error: the output of a reduction must be a View, or a variable for one value.
  add.reduce(x, ku::out(1.0F));
  // error: an output cannot be a View of const elements.
  add.accumulate(x, ku::out(constants));
  // error: a mask must hold bool.
  add.reduce(x, ku::where(x));
}

void loops() {
  // error: only a ufunc of two inputs and one result has this method.
  ku::negative.reduce(x);
  // error: no loop of this ufunc takes this type twice and gives it back.
  ku::less.reduce(x);
  // error: the casting rule does not let the result convert to the output's type.
  add.accumulate(x, ku::out(shorts));
  // error: a ufunc must list its loops to take run-time types.
  farther.reduce(untyped);
  // error: a result of a user type and run-time rank needs ku::out.
  farther.reduce(points, ku::axis(some_axes));
}

extern const ku::Ranks ranks;
extern const Kokkos::TeamPolicy<>::member_type& team;

void across_machines() {
  // error: only sum, mean, var, stddev, histogram, bincount, add.reduce and add.at take ku::reproducible.
  ku::prod(x, ku::reproducible);
  // error: only a reorderable ufunc reduces across ranks.
  ku::subtract.reduce(x, ranks);
  // error: argmin and argmax do not reduce across ranks, whose elements have no common index.
  ku::argmax(x, ranks);
  // error: inside a kernel, a reduction takes neither ku::reproducible nor ku::mpi::over.
  ku::sum(team, x, ku::reproducible, ku::out(x));
}

struct Counts {
  static int start();
  static void add(int& count, double element);
  static void merge(int& count, int other);
  static int finish(int count);
};
struct NeverStarts : Counts {
  void start() = delete;
};
struct AddsPoints : Counts {
  static void add(int& count, const char* element);
};
struct NeverMerges : Counts {
  void merge() const;
};
struct AddsToACopy : Counts {
  static void add(int count, double element);
};
struct GivesNothing : Counts {
  static void finish(int count);
};
struct CountsInVector : Counts {
  static std::vector<int> start();
};

void reducers() {
  // error: a reducer needs a const start(), which gives an empty accumulator.
  ku::reducer("count", NeverStarts{})(x);
  // error: a reducer's accumulator must be copyable, with no destructor and no virtual function.
  ku::reducer("count", CountsInVector{})(x);
  // error: a reducer needs a const add(accumulator, element) for this type of element.
  ku::reducer("count", AddsPoints{})(x);
  // error: a reducer needs a const merge(accumulator, other).
  ku::reducer("count", NeverMerges{})(x);
  // error: a reducer's add and merge must take the accumulator by reference, or return the new one.
  ku::reducer("count", AddsToACopy{})(x);
  // error: a reducer needs a const finish(accumulator), which returns the result.
  ku::reducer("count", GivesNothing{})(x);
  // error: no loop of this reducer takes elements of this type.
  ku::reducer<int(bool)>("count", Counts{})(x);
  // error: a reducer's loop maps one element type to one result type, as double(float) does.
  ku::reducer<int(int, int)>("count", Counts{});
}
