#include <array>

#include "cholesky.hpp"
#include "eigh.hpp"

namespace kufunc::detail {
namespace {

template <class Space, class T>
void run_hermitian(Hermitian routine, bool is_single, const SliceCall& call) {
  using Work = MatrixCore<T>;
  const std::int64_t n = call.layouts[0].extents[0];

  if (routine == Hermitian::cholesky) {
    const std::array scratch{Cholesky<T>::scratch(n)};
    return run_sub_teams<Space, TypeList<AnyInput, AnyOutput>, TypeList<Work>>(
        MatrixCall(call, {0}, {1}, scratch).call(), sub_team_threads(n),
        OnMatrices<Cholesky<T>>{{}, is_single});
  }

  // Every thread repeats the iteration, so a sub-team is smaller than for a factorisation.
  const int threads = RunsOnHost<Space> ? 1 : sub_team_threads(n / 2);
  const bool has_vectors = routine == Hermitian::eigh;
  const std::array scratch{padded_shape(n, n + 2), padded_shape(has_vectors ? threads : 1, 2 * n),
                           padded_shape(has_vectors ? n : 0, n)};
  run_sub_teams<Space, TypeList<AnyInput, AnyOutput, AnyOutput>,
                TypeList<Work, MatrixCore<double>, Work>>(
      MatrixCall(call, {0}, {1, has_vectors ? 2 : MatrixCall::absent}, scratch).call(), threads,
      OnMatrices<Eigh<T>>{{}, is_single});
}

}  // namespace

void run_routine(Hermitian routine, DType dtype, const SliceCall& call) {
  with_space_and_type(call, dtype,
                      [&]<class Space, class T>(std::type_identity<Space>, std::type_identity<T>) {
                        run_hermitian<Space, T>(routine, in_single_precision(dtype), call);
                      });
}

}  // namespace kufunc::detail
