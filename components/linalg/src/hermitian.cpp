#include <kufunc/backend/tuning/linalg_tuning.hpp>

#include <array>

#include "cholesky.hpp"
#include "eigh.hpp"
#include "lapack_routines.hpp"
#include "tiled_routines.hpp"

namespace kufunc::detail {
namespace {

template <class Space>
bool run_unrolled_cholesky(bool is_single, const SliceCall& call) {
  using Tuning = std::conditional_t<RunsOnHost<Space>, HostLinalgTuning, DeviceLinalgTuning>;
  return with_static_extent<Tuning::max_unrolled_order>(
      call.layouts[0].extents[0], [&]<int N>(std::integral_constant<int, N>) {
        const auto run = [&]<class Stored>(Stored /*type*/) {
          run_thread_each<Space, TypeList<Core<const Stored, N, N>, Core<Stored, N, N>>>(
              call, is_single, UnrolledCholesky<N>{});
        };
        is_single ? run(float{}) : run(double{});
      });
}

template <class Space, class T>
void run_hermitian(Hermitian routine, bool is_single, const SliceCall& call) {
  using Work = ScratchCore<T>;
  const std::int64_t n = call.layouts[0].extents[0];

  if (routine == Hermitian::cholesky) {
    if constexpr (Real<T>) {
      if (run_unrolled_cholesky<Space>(is_single, call) || run_if_tiled_cholesky(is_single, call))
        return;
    }
    const std::array<Shape, 1> scratch{Cholesky<T>::scratch(n)};
    return run_sub_teams<Space, TypeList<AnyInput, AnyOutput>, TypeList<Work>>(
        MatrixCall(call, {0}, {1}, scratch).call(), sub_team_threads<Space>(n),
        OnMatrices<Cholesky<T>>{{}, is_single});
  }

  const int threads = sub_team_threads<Space>(n);
  const bool has_vectors = routine == Hermitian::eigh;
  const auto scratch = Eigh<T>::scratch(n, has_vectors && threads > 1);
  const MatrixCall matrices(call, {0}, {1, has_vectors ? 2 : MatrixCall::absent}, scratch);
  if (run_if_order_3<Space, T>(matrices, is_single, EighOfOrder3{})) return;
  run_in_passes<Space, TridiagonalQr>(
      matrices.call(), n, has_vectors ? n * n * as_signed(sizeof(T)) : 0,
      [&](const SliceCall& piece, const SubTeamPass& pass) {
        if (Real<T> && run_if_tiled_eigh(pass, is_single, piece)) return;
        run_sub_teams<Space, TypeList<AnyInput, AnyOutput, AnyOutput>, typename Eigh<T>::Scratch>(
            piece, threads, OnMatrices<Eigh<T>>{{pass}, is_single});
      });
}

}  // namespace

void run_routine(Hermitian routine, DType dtype, const SliceCall& call) {
  const bool is_real = kind_of(dtype) == Kind::real;
  const bool keeps_call = is_real && routine != Hermitian::cholesky && tiles_beat_vendor_eigh(call);
  if (!keeps_call && run_in_lapack(routine, dtype, call)) return;
  with_space_and_type(call, dtype,
                      [&]<class Space, class T>(std::type_identity<Space>, std::type_identity<T>) {
                        run_hermitian<Space, T>(routine, in_single_precision(dtype), call);
                      });
}

}  // namespace kufunc::detail
