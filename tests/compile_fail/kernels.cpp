// Mistakes inside a kernel, and in launching one.
#include "fixtures.hpp"

extern const Kokkos::TeamPolicy<>::member_type& team;
extern const Kokkos::View<float**> matrix;
extern const Kokkos::View<float> single;
extern const Vector<const float> constants;
extern const Vector<int> integers;
extern const ku::Shape some_axes;

void atomics() {
  // error: an atomic takes one index for each axis.
  ku::atomic::add(matrix, 0, 1);
  // error: an atomic cannot change a View of const elements.
  ku::atomic::add(constants, 0, 1);
  // error: this atomic takes integers of 32 or 64 bits, float and double.
  ku::atomic::add(shorts, 0, 1);
  // error: this atomic takes integers of 32 or 64 bits.
  ku::atomic::bit_or(x, 0, 1);
  // error: inc and dec take unsigned integers of 32 or 64 bits.
  ku::atomic::inc(integers, 0, 1);
  // error: a match compares values of 32 or 64 bits.
  ku::warp::match_any('a');
}

struct TakesAView {
  void operator()(const ku::device::Block<>& /*block*/, Vector<float> /*view*/) const {}
};

void launches() {
  // error: a kernel's const operator() takes the block, and then only SharedArray, DynamicSharedArray and PerThread parameters.
  ku::device::launch("k", {1, 1}, TakesAView{});
  // error: a shared, local or constant array needs positive extents.
  [[maybe_unused]] ku::device::LocalArray<float, 2, 0> empty;
  // error: a shared, local or constant array holds trivially copyable elements.
  [[maybe_unused]] ku::device::LocalArray<Vector<float>, 2> views;
}

void calls() {
  // error: a call inside a kernel needs ku::out, since it cannot allocate.
  add(team, x, x);
  // error: inside a kernel, an operand is a scalar or a View whose type and rank are static.
  add(team, untyped, x, ku::out(x));
  // error: inside a kernel, the dtype and the casting rule must be static.
  add(team, x, x, ku::out(x), ku::dtype(ku::DType::float32));
  // error: an input cannot have more axes than the output.
  add(ku::this_thread, matrix, x, ku::out(x));
  // error: all outputs must have the same number of axes.
  ku::modf(team, x, ku::out(x, matrix));
  // error: inside a kernel, only a ufunc's plain call, reductions, accumulate, copy and the products such as matmul can be called.
  add.reduceat(team, x, shorts, ku::out(x));
}

void reductions() {
  // error: inside a kernel, a reduction takes a View with at least one axis.
  ku::sum(team, single, ku::out(single));
  // error: inside a kernel, name each axis, as in ku::axis(0, 2).
  ku::sum(team, x, ku::axis(some_axes), ku::out(single));
  // error: the output of this reduction has the wrong number of axes.
  ku::sum(team, matrix, ku::out(x));
  // error: a mask cannot have more axes than the input.
  ku::sum(team, x, ku::where(Kokkos::View<bool**>()), ku::out(single));
  // error: inside a kernel, ku::initial takes a scalar.
  ku::sum(team, x, ku::initial(single), ku::out(single));
  // error: with ku::where, a ufunc that has no identity needs ku::initial.
  ku::max(team, x, ku::where(mask), ku::out(single));
}

void scans() {
  // error: inside a kernel, a scan works along one axis, named as in ku::axis(0).
  add.accumulate(team, matrix, ku::axis(0, 1), ku::out(matrix));
  // error: the output of a scan is a View with as many axes as its input.
  add.accumulate(team, matrix, ku::out(x));
  // error: with ku::include_initial, a ufunc that has no identity needs ku::initial.
  add.accumulate(team, x, ku::include_initial, ku::out(x));
  // error: the casting rule does not let ku::initial convert to the loop's type.
  ku::add.accumulate(team, integers, ku::initial(0.5), ku::out(integers));
}

void products(float total) {
  // error: inside a kernel, a product works on the last axes, and takes no ku::axis, ku::axes or ku::keepdims.
  ku::vecdot(team, matrix, matrix, ku::axis(0), ku::out(x));
  // error: an input of this product has too few axes.
  ku::matvec(team, x, x, ku::out(x));
  // error: the output of this product has too few axes; a variable takes one dot.
  ku::vecdot(team, matrix, x, ku::out(total));
}
