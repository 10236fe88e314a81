#pragma once

#include "iteration_pass.hpp"

// These run a routine for reals in a device's registers, and return true, if that suits the call.
namespace kufunc::detail {

/// `scratch_bytes` is what a matrix would otherwise need.
bool run_if_tiled(Lu routine, bool is_single, const SliceCall& call, std::int64_t scratch_bytes);

bool run_if_tiled_cholesky(bool is_single, const SliceCall& call);

/// Takes the first and the last pass, or neither. The call is a MatrixCall's.
bool run_if_tiled_eigh(const SubTeamPass& pass, bool is_single, const SliceCall& call);

bool tiles_beat_vendor_eigh(const SliceCall& call);

/// It may leave some matrices, which AfterTiles then has to do.
bool run_if_tiled(Orthogonal routine, bool is_single, const SliceCall& call);

/// Runs a sub-team's algorithm. If the tiles have run, it takes only the matrices that they have
/// left, whose operand number `Result` starts with a NaN.
template <class Algorithm, std::size_t Result>
struct AfterTiles {
  Algorithm algorithm;
  bool have_run;

  template <class Threads, class... Operands>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Threads team, const Operands&... operands) const {
    if constexpr (!std::same_as<Threads, OneThread>) {
      if (have_run) {
        const MatrixRef result = get<Result>(tuple_of(operands...));
        const bool is_left = Kokkos::isnan(result.get<double>(0, 0));
        if (!team.sync_or(is_left)) return;
        if (!is_left) team.rank = idle_rank;
      }
    }
    algorithm(team, operands...);
  }
};

}  // namespace kufunc::detail
