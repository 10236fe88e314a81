#include <algorithm>
#include <array>

#include "crew.hpp"
#include "svd.hpp"

// Kokkos Kernels has these for one thread only, so each matrix gets one.
namespace kufunc::detail {
namespace {

template <class Space, class T>
void run_orthogonal(Orthogonal routine, const SliceCall& call) {
  using In = MatrixCore<const T>;
  using Out = MatrixCore<T>;
  using Matrix = MatrixCore<double>;
  using Vector = VectorCore<double>;
  const std::int64_t m = call.layouts[0].extents[0];
  const std::int64_t n = call.layouts[0].extents[1];
  const std::int64_t k = std::min(m, n);

  if (routine == Orthogonal::qr) {
    const std::array<Shape, 5> scratch{{{m, n}, {m, k}, {n}, {n}, {n}}};
    return run_slices<Space, TypeList<In, Out, Out>,
                      TypeList<Matrix, Matrix, Vector, Vector, Vector>>(with_scratch(call, scratch),
                                                                        Qr{});
  }

  using Scratch = TypeList<Matrix, Matrix, Matrix, Vector, Vector, Vector>;
  const auto square = [&](std::int64_t side) {
    return Shape::filled(2, routine == Orthogonal::svd ? side : 0);
  };
  const std::array<Shape, 6> scratch{{{m, n}, square(m), square(n), {k}, {k}, {std::max(m, n)}}};
  if (routine == Orthogonal::svd) {
    run_slices<Space, TypeList<In, Out, VectorCore<T>, Out>, Scratch>(with_scratch(call, scratch),
                                                                      Svd{});
  } else {
    run_slices<Space, TypeList<In, VectorCore<T>>, Scratch>(with_scratch(call, scratch),
                                                            SingularValues{});
  }
}

}  // namespace

template <class T>
void run_routine(Orthogonal routine, const SliceCall& call) {
  with_kernel_space(call.exec, [&]<class Space>(std::type_identity<Space>) {
    run_orthogonal<Space, T>(routine, call);
  });
}

template void run_routine<float>(Orthogonal, const SliceCall&);
template void run_routine<double>(Orthogonal, const SliceCall&);

}  // namespace kufunc::detail
