#include <algorithm>
#include <array>

#include "cholesky.hpp"
#include "eigh.hpp"

namespace kufunc::detail {
namespace {

template <class Space, class T>
void run_hermitian(Hermitian routine, const SliceCall& call) {
  using In = MatrixCore<const T>;
  using Matrix = MatrixCore<T>;
  using Values = VectorCore<RealOf<T>>;
  using Work = MatrixCore<InDouble<T>>;
  using Own = MatrixCore<double>;
  const std::int64_t n = call.layouts[0].extents[0];

  if (routine == Hermitian::cholesky) {
    const std::array scratch{Cholesky<InDouble<T>>::scratch(n)};
    return run_crews<Space, TypeList<In, Matrix>, TypeList<Work>>(
        with_scratch(call, scratch), crew_size(n), Cholesky<InDouble<T>>{});
  }

  // Every thread repeats the iteration, so a crew is smaller than for a factorisation.
  const int threads = RunsOnHost<Space> ? 1 : crew_size(n / 2);
  if (routine == Hermitian::eigh) {
    const std::array scratch{lines_shape(n, n + 2), lines_shape(threads, 2 * n), lines_shape(n, n)};
    run_crews<Space, TypeList<In, Values, Matrix>, TypeList<Work, Own, Work>>(
        with_scratch(call, scratch), threads, Eigh<InDouble<T>>{});
  } else {
    const std::array scratch{lines_shape(n, n + 2), lines_shape(1, 2 * n)};
    run_crews<Space, TypeList<In, Values>, TypeList<Work, Own>>(with_scratch(call, scratch),
                                                                threads, Eigh<InDouble<T>>{});
  }
}

}  // namespace

template <class T>
void run_routine(Hermitian routine, const SliceCall& call) {
  with_kernel_space(call.exec, [&]<class Space>(std::type_identity<Space>) {
    run_hermitian<Space, T>(routine, call);
  });
}

template void run_routine<float>(Hermitian, const SliceCall&);
template void run_routine<double>(Hermitian, const SliceCall&);
template void run_routine<Kokkos::complex<float>>(Hermitian, const SliceCall&);
template void run_routine<Kokkos::complex<double>>(Hermitian, const SliceCall&);

}  // namespace kufunc::detail
