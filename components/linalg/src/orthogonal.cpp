#include <algorithm>
#include <array>

#include "qr.hpp"
#include "sub_team.hpp"
#include "svd.hpp"

// Picks the kernel for `qr`, `svd` and `svdvals`, which give each matrix one thread.
namespace kufunc::detail {
namespace {

template <class Space, class T>
void run_orthogonal(Orthogonal routine, const SliceCall& call) {
  using In = MatrixCore<const T>;
  using Out = MatrixCore<T>;
  using Work = MatrixCore<double>;
  constexpr bool is_single = std::same_as<T, float>;
  const std::int64_t m = call.layouts[0].extents[0];
  const std::int64_t n = call.layouts[0].extents[1];
  const std::int64_t k = std::min(m, n);

  if (routine == Orthogonal::qr) {
    const std::array<Shape, 2> scratch{{{n, m}, {1, n + k + m}}};
    return run_thread_each<Space, TypeList<In, Out, Out>, TypeList<Work, Work>>(
        MatrixCall(call, {0}, {1, 2}, scratch).call(), is_single, Qr{});
  }

  constexpr int absent = MatrixCall::absent;
  const bool has_vectors = routine == Orthogonal::svd;
  const std::int64_t longer = std::max(m, n);
  const std::int64_t left = has_vectors ? longer : 0;
  const std::int64_t right = has_vectors ? k : 0;
  const std::array<Shape, 5> scratch{
      {{k, longer}, {left, left}, {right, right}, {2, k}, {1, m + n}}};
  const MatrixCall matrices = has_vectors ? MatrixCall(call, {0}, {1, 2, 3}, scratch)
                                          : MatrixCall(call, {0}, {absent, 1, absent}, scratch);
  run_thread_each<Space, TypeList<In, Out, Out, Out>,
                  TypeList<Work, Work, Work, MatrixCore<Bidiagonal::Step>, Work>>(matrices.call(),
                                                                                  is_single, Svd{});
}

}  // namespace

void run_routine(Orthogonal routine, DType dtype, const SliceCall& call) {
  with_kernel_space(call.exec, [&]<class Space>(std::type_identity<Space>) {
    in_single_precision(dtype) ? run_orthogonal<Space, float>(routine, call)
                               : run_orthogonal<Space, double>(routine, call);
  });
}

}  // namespace kufunc::detail
