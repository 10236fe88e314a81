#pragma once

#include <array>

#include "lu_crew.hpp"
#include "lu_unrolled.hpp"

// Picks the kernel for `solve`, `inv`, `det` and `slogdet`.
namespace kufunc::detail {

template <class Space, class T>
class LuDispatch {
  using In = MatrixCore<const T>;
  using Out = MatrixCore<T>;
  using Logarithm = Core<RealOf<T>>;
  using Work = InDouble<T>;

 public:
  static void run(Lu routine, const SliceCall& call) {
    switch (routine) {
      case Lu::solve: return solve(call);
      case Lu::inv: return invert(call);
      case Lu::det: return determinant<Core<T>>(call);
      case Lu::slogdet: return determinant<Core<T>, Logarithm>(call);
    }
  }

 private:
  // Unrolled code wins up to where a matrix fills a thread's registers. Only the commonest case
  // goes that far, since each size is a kernel to compile.
  static constexpr int largest_unrolled = 4;
  static constexpr int largest_unrolled_real = RunsOnHost<Space> ? 8 : 10;
  static constexpr int largest_unrolled_solve = Real<T> ? largest_unrolled_real : largest_unrolled;
  static constexpr int max_unrolled_sides = 8;

  static std::int64_t order(const SliceCall& call) { return call.layouts[0].extents[0]; }

  template <class... Operands, class Functor>
  static void share(const SliceCall& call, std::int64_t sides, const Functor& functor) {
    const std::array scratch{lu_scratch(order(call), sides)};
    run_crews<Space, TypeList<Operands...>, TypeList<MatrixCore<Work>>>(
        with_scratch(call, scratch), crew_size(scratch[0][0]), functor);
  }

  static void solve(SliceCall call) {
    // A vector is a matrix of one column.
    std::array layouts{call.layouts[0], call.layouts[1], call.layouts[2]};
    for (SliceLayout& layout : layouts) {
      if (layout.extents.rank() == 1) layout = {{layout.extents[0], 1}, {layout.strides[0], 1}};
    }
    call.layouts = layouts;

    const std::int64_t sides = layouts[1].extents[1];
    const auto unrolled = [&]<int N>(std::integral_constant<int, N>) {
      run_slices<Space, TypeList<Core<const T, N, N>, In, Out>>(call, UnrolledSolve<T, N>{});
    };
    if (sides <= max_unrolled_sides &&
        with_static_extent<largest_unrolled_solve>(order(call), unrolled))
      return;
    share<In, In, Out>(call, sides, CrewSolve<Work>{});
  }

  static void invert(const SliceCall& call) {
    const auto unrolled = [&]<int N>(std::integral_constant<int, N>) {
      run_slices<Space, TypeList<Core<const T, N, N>, Core<T, N, N>>>(call,
                                                                      UnrolledInverse<T, N>{});
    };
    if (!with_static_extent<largest_unrolled>(order(call), unrolled))
      share<In, Out>(call, order(call), CrewSolve<Work>{});
  }

  template <class... Results>
  static void determinant(const SliceCall& call) {
    const auto unrolled = [&]<int N>(std::integral_constant<int, N>) {
      run_slices<Space, TypeList<Core<const T, N, N>, Results...>>(call,
                                                                   UnrolledDeterminant<T, N>{});
    };
    if (!with_static_extent<largest_unrolled>(order(call), unrolled))
      share<In, Results...>(call, 0, CrewDeterminant<Work>{});
  }
};

template <class T>
void run_routine(Lu routine, const SliceCall& call) {
  with_kernel_space(call.exec, [&]<class Space>(std::type_identity<Space>) {
    LuDispatch<Space, T>::run(routine, call);
  });
}

}  // namespace kufunc::detail
