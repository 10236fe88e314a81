#include <algorithm>

#include "lapack_routines.hpp"
#include "qr.hpp"
#include "svd.hpp"
#include "tiled_routines.hpp"

namespace kufunc::detail {
namespace {

template <class Space, class T>
void run_qr(bool is_single, const SliceCall& call) {
  const Shape& a = call.layouts[0].extents;
  const auto scratch = Qr<T>::scratch(a[0], a[1], call.layouts[1].extents[1]);
  const MatrixCall matrices(call, {0}, {1, 2}, scratch);
  if (run_if_order_3<Space, T>(matrices, is_single, QrOfOrder3{})) return;
  const bool is_tiled = Real<T> && run_if_tiled(Orthogonal::qr, is_single, call);
  run_sub_teams<Space, TypeList<AnyInput, AnyOutput, AnyOutput>,
                TypeList<ScratchCore<T>, ScratchCore<T>>>(
      matrices.call(), sub_team_threads<Space>(std::max(scratch[0][0], scratch[1][0])),
      OnMatrices<AfterTiles<Qr<T>, 1>>{{{}, is_tiled}, is_single});
}

MatrixCall svd_call(Orthogonal routine, const SliceCall& call, std::span<const Shape> scratch) {
  constexpr int absent = MatrixCall::absent;
  switch (routine) {
    case Orthogonal::svd: return {call, {0, absent}, {1, 2, 3}, scratch};
    case Orthogonal::svdvals: return {call, {0, absent}, {absent, 1, absent}, scratch};
    case Orthogonal::lstsq: return {call, {0, 1}, {2, absent, absent}, scratch};
    default: return {call, {0, absent}, {1, absent, absent}, scratch};
  }
}

template <class Space, class T>
void run_svd(Orthogonal routine, bool is_single, const SliceCall& call) {
  const Shape& a = call.layouts[0].extents;
  if (routine == Orthogonal::svd || routine == Orthogonal::svdvals) {
    constexpr int absent = MatrixCall::absent;
    const MatrixCall matrices = routine == Orthogonal::svd
                                    ? MatrixCall(call, {0}, {1, 2, 3})
                                    : MatrixCall(call, {0}, {absent, 1, absent});
    if (run_if_order_3<Space, T>(matrices, is_single, SvdOfOrder3{})) return;
  }
  const std::int64_t shorter = std::min(a[0], a[1]);
  const std::int64_t longer = std::max(a[0], a[1]);
  std::int64_t vectors = routine == Orthogonal::svdvals ? 0 : shorter;
  if (routine == Orthogonal::svd)
    vectors = std::max(call.layouts[1].extents[1], call.layouts[3].extents[0]);
  const std::int64_t sides = routine == Orthogonal::lstsq ? call.layouts[1].extents[1] : 0;
  const int threads = sub_team_threads<Space>(std::max(shorter, vectors));
  const auto scratch = Svd<T>::scratch(longer, shorter, vectors, sides, vectors > 0 && threads > 1);
  const MatrixCall matrices = svd_call(routine, call, scratch);
  const bool is_tiled = Real<T> && run_if_tiled(routine, is_single, call);
  const auto launch = [&](const SliceCall& piece, const SubTeamPass& pass) {
    run_sub_teams<Space, TypeList<AnyInput, AnyInput, AnyOutput, AnyOutput, AnyOutput>,
                  typename Svd<T>::Scratch>(
        piece, threads, OnMatrices<AfterTiles<Svd<T>, 2>>{{{routine, pass}, is_tiled}, is_single});
  };
  // A fit of full rank needs no iteration.
  if (routine == Orthogonal::lstsq) return launch(matrices.call(), {});
  const std::int64_t elements = vectors * longer + (vectors > 0 ? shorter * shorter : 0);
  run_in_passes<Space, BidiagonalQr>(matrices.call(), shorter, elements * as_signed(sizeof(T)),
                                     launch);
}

}  // namespace

void run_routine(Orthogonal routine, DType dtype, const SliceCall& call) {
  if (run_in_lapack(routine, dtype, call)) return;
  const bool is_single = in_single_precision(dtype);
  with_space_and_type(call, dtype,
                      [&]<class Space, class T>(std::type_identity<Space>, std::type_identity<T>) {
                        routine == Orthogonal::qr ? run_qr<Space, T>(is_single, call)
                                                  : run_svd<Space, T>(routine, is_single, call);
                      });
}

}  // namespace kufunc::detail
