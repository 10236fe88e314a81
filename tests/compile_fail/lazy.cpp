// Mistakes with lazy operands.
#include "fixtures.hpp"

extern const Kokkos::View<float**> matrix;

void steps() {
  // error: lazy takes only the options dtype and casting; the others go to the call that uses it.
  add.lazy(x, x, ku::out(x));
  // error: lazy takes no execution space; the call that uses it does.
  add.lazy(exec, x, x);
  // error: a lazy operand needs static types: give an AnyView its type with .as<T, Rank>().
  ku::lazy(untyped);
  // error: no loop of this ufunc takes these input types.
  ku::lazy(x) & 1;
  // error: take reads from a View or a lazy operand.
  ku::take(3, shorts);
  // error: indices must be integers.
  ku::take(x, x);
  // error: take needs an axis, unless its View has just one.
  ku::take(matrix, shorts);
  // error: the two choices of where have no common type.
  ku::where(mask, points, x);
}

void adaptors() {
  // error: subview takes integers, ku::range, Kokkos::pair, Kokkos::ALL, ku::newaxis and ku::ellipsis; ku::take reads at an array of indices.
  ku::subview(x, shorts);
  // error: subview takes at most one ku::ellipsis.
  ku::subview(matrix, ku::ellipsis, ku::ellipsis);
  // error: subview has more indices than the array has axes.
  ku::subview(x, 0, 0);
  // error: take needs at least one array of indices, and at most one for each axis.
  ku::take(x, ku::indices(shorts, shorts));
  // error: roll and pad take a View or a lazy operand with at least one axis.
  ku::roll(ku::select(x, 0, 0), 1, 0);
  // error: the mode of pad is a ku::Pad or a scalar.
  ku::pad(x, 0, 1, 1, x);
  // error: concatenate and stack take Views or lazy operands.
  ku::concatenate(x, 1);
  // error: concatenate and stack work along one axis.
  ku::stack(x, x, ku::axis(0, 1));
  // error: the arrays that are joined have no common type.
  ku::concatenate(x, points);
}

void consumers() {
  // error: a call with a lazy operand needs static types: give an AnyView its type with .as<T, Rank>().
  add(ku::lazy(x), untyped);
  // error: only a reduction takes a lazy operand with several results; pick one with .get<I>().
  add(ku::modf.lazy(x), x);
  // error: ku::out needs one array or variable for each result of the lazy operand.
  ku::sum(ku::modf.lazy(x), ku::out(x));
  // error: with several results, ku::initial takes a scalar.
  ku::sum(ku::modf.lazy(x), ku::initial(x));
  // error: ku::initial cannot be lazy.
  ku::sum(x, ku::initial(ku::lazy(x)));
  // error: the indices of reduceat cannot be lazy; store them with ku::eval first.
  add.reduceat(x, ku::arange(2));
  // error: a gufunc takes no lazy operand; store it with ku::eval first.
  ku::vecdot(ku::lazy(x), x);
  // error: save_npy takes a stored array; store a lazy one with ku::to_host first.
  ku::save_npy("x.npy", ku::lazy(x));
}
