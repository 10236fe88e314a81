#include <algorithm>
#include <array>

#include "qr.hpp"
#include "svd.hpp"

// Picks the kernel for `qr`, `svd` and `svdvals`, which give each matrix one thread.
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
    const std::array<Shape, 4> scratch{{{n, m}, {n}, {k}, {m}}};
    return run_slices<Space, TypeList<In, Out, Out>, TypeList<Matrix, Vector, Vector, Vector>>(
        with_scratch(call, scratch), Qr{});
  }

  using Steps = VectorCore<Bidiagonal::Step>;
  const std::int64_t longer = std::max(m, n);
  if (routine == Orthogonal::svd) {
    const std::array<Shape, 5> scratch{{{k, longer}, {longer, longer}, {k, k}, {2 * k}, {m + n}}};
    run_slices<Space, TypeList<In, Out, VectorCore<T>, Out>,
               TypeList<Matrix, Matrix, Matrix, Steps, Vector>>(with_scratch(call, scratch), Svd{});
  } else {
    const std::array<Shape, 3> scratch{{{k, longer}, {2 * k}, {m + n}}};
    run_slices<Space, TypeList<In, VectorCore<T>>, TypeList<Matrix, Steps, Vector>>(
        with_scratch(call, scratch), Svd{});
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
