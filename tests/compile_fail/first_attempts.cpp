// What someone who knows NumPy or Kokkos might write before reading the manual.
#include "fixtures.hpp"

extern const Kokkos::View<float**> matrix;
extern const ku::device::Block<> block;

void operators() {
  // error: Views_have_no_operators_so_write_ku_lazy_of_a_View_and_f_dot_lazy_for_a_call
  ku::lazy(x) * x + 2.0 * x;
  // error: Views_have_no_operators_so_write_ku_lazy_of_a_View_and_f_dot_lazy_for_a_call
  ku::sqrt(ku::lazy(x) * x) + 1.0;
  // error: Views_have_no_operators_so_write_ku_lazy_of_a_View_and_f_dot_lazy_for_a_call
  ku::flip(x, 0) - x;
  // error: Views_have_no_operators_so_write_ku_lazy_of_a_View_and_f_dot_lazy_for_a_call
  -untyped;
  // error: Views_have_no_operators_so_write_ku_lazy_of_a_View_and_f_dot_lazy_for_a_call
  x < 3;
}

void options() {
  // error: a flag such as ku::keepdims takes no argument; name it alone, or leave it out.
  ku::sum(matrix, ku::keepdims(true));
  // error: the call has more inputs than the ufunc takes; use ku::decimals(n), ku::rtol(r), ku::atol(a) or ku::out(...).
  ku::round(x, 2);
  // error: an elementwise call takes only the options out, where, dtype, casting, no_copy and unchecked.
  ku::round(x, ku::rtol(0.1));
  // error: an option may be given only once.
  ku::isclose(x, x, ku::atol(1), ku::atol(2));
}

void functions() {
  // error: ku::linalg needs #include <kufunc/linalg.hpp>, and the target kufunc::linalg.
  [[maybe_unused]] auto solution = ku::linalg::solve(exec, matrix, x);
  // error: allclose takes two inputs, and only the options rtol, atol and equal_nan.
  static_cast<void>(ku::allclose(x, x, 1e-3));
  // error: array_equal takes two inputs, and only the option equal_nan.
  static_cast<void>(ku::array_equal(x, x, ku::rtol(0)));
  // error: print takes one input, and no options.
  static_cast<void>(ku::print(x, x));
  // error: print shows only the built-in element types.
  static_cast<void>(ku::print(points));
  // error: deep_copy needs one element type and one rank; ku::copy converts and broadcasts.
  Kokkos::deep_copy(exec, ku::flip(x, 0), shorts);
  // error: a block's predicate is a function of a Thread, or a PerThread variable, since on a host one value would stand for many threads.
  block.syncthreads_or(true);
}
