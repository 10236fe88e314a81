#pragma once

#include <kufunc/backend/tuning/linalg_tuning.hpp>
#include <kufunc/engine/map/device/pieces.hpp>
#include <kufunc/engine/slices/dense_slices.hpp>

#include "rotation_log.hpp"
#include "sub_team.hpp"

// A device's scratch holds few matrices, and each of those would keep only one thread busy with its
// QR iteration. So the iteration has a pass of its own, in which all matrices run at once:
//
//   1. Sub-teams reduce the matrices, and leave their diagonals and vectors in the workspace.
//   2. A thread for each matrix iterates on the diagonals, and logs its rotations there.
//   3. Sub-teams replay the logs, go on with any iteration that outgrew its log, and store results.
namespace kufunc::detail {

/// What the passes leave in the workspace for each matrix.
struct Checkpoints {
  std::byte* data = nullptr;
  std::int64_t pitch = 0;
  int n = 0;
  std::int64_t log_length = 0;

  /// The two diagonals, and then the matrix's scale, which is NaN if there is no answer.
  KOKKOS_FORCEINLINE_FUNCTION double* numbers(std::uint32_t slice) const {
    return reinterpret_cast<double*>(data + slice * pitch);
  }
  KOKKOS_FORCEINLINE_FUNCTION double& scale(std::uint32_t slice) const {
    return *(numbers(slice) + n + n);
  }
  KOKKOS_FORCEINLINE_FUNCTION LoggedRotation* log(std::uint32_t slice) const {
    return reinterpret_cast<LoggedRotation*>(&scale(slice) + 2);
  }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* vectors(std::uint32_t slice) const {
    return reinterpret_cast<T*>(log(slice) + log_length);
  }
};

/// Tells a sub-team which of its two passes this is, or that it does everything in one.
struct SubTeamPass {
  enum Kind : std::uint8_t { only, first, last } kind = only;
  Checkpoints checkpoints{};
};

template <template <class> class Method>
struct IterationPass {
  Checkpoints checkpoints;
  std::int64_t scratch_pitch;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const SliceGroup& group) const {
    const auto own = static_cast<std::uint32_t>(team.team_rank());
    const std::uint32_t slice = group.first + own;
    if (own >= group.size || Kokkos::isnan(checkpoints.scale(slice))) return;
    const int n = checkpoints.n;
    double* const kept = checkpoints.numbers(slice);
    auto* const numbers = reinterpret_cast<double*>(as_shared(group.scratch + own * scratch_pitch));
    update_line(numbers, 0, 2 * n, 1, [&](int i, double /*old*/) { return kept[i]; });
    Deflation deflation(numbers, numbers + n, n);
    log_sweeps<Method>(deflation, n, checkpoints.log(slice), checkpoints.log_length);
    for (int i = 0; i < 2 * n; ++i) kept[i] = numbers[i];
  }
};

/// Calls `launch(piece, SubTeamPass)` for the passes of the sub-teams. A matrix has diagonals of
/// length n, and so many bytes of vectors.
template <class Space, template <class> class Method, class Launch>
void run_in_passes(const SliceCall& call, [[maybe_unused]] std::int64_t n,
                   [[maybe_unused]] std::int64_t vector_bytes, const Launch& launch) {
  using Tuning = DeviceLinalgTuning;
  if constexpr (!RunsOnHost<Space>) {
    constexpr int bases = Method<RotationWriter>::basis_count;
    constexpr std::int64_t entry = sizeof(LoggedRotation);
    const std::int64_t log_length =
        vector_bytes == 0 ? 0 : Tuning::logged_sweeps(n) * min_log_length(bases, n);
    const std::int64_t pitch = round_up((n + 1 + log_length) * entry + vector_bytes, entry);
    if (call.slice_count() > 0 && call.may_copy &&
        n >=
            (vector_bytes > 0 ? Tuning::min_logged_order_in_passes : Tuning::min_order_in_passes) &&
        n <= Tuning::max_order_in_passes && pitch <= Tuning::max_checkpoint_bytes) {
      const std::int64_t slices =
          std::min(call.slice_count(), Tuning::max_checkpoint_bytes / pitch);
      const Workspace workspace(call.exec, slices * pitch);
      const Checkpoints checkpoints{workspace.data(), pitch, static_cast<int>(n), log_length};
      const IterationPass<Method> iteration{checkpoints,
                                            (2 * n + 1) * std::int64_t{sizeof(double)}};
      const auto fits = [&](const SliceCall& piece) {
        return piece.slice_count() <= slices && fits_32_bits(piece.plan);
      };
      return for_each_stack_piece(call, fits, [&](const SliceCall& piece) {
        launch(piece, SubTeamPass{SubTeamPass::first, checkpoints});
        const Grouping grouping = choose_grouping(
            scratch_limits<Space>(),
            {.scratch_bytes = iteration.scratch_pitch,
             .max_slices = std::clamp<std::int64_t>(piece.slice_count() / Tuning::iterating_teams,
                                                    1, Tuning::team_threads)},
            piece.slice_count());
        launch_groups(*std::get<const Space*>(call.exec), kernel_label(call.name, "iteration"),
                      grouping, {static_cast<int>(grouping.group_size), 1}, iteration, true);
        launch(piece, SubTeamPass{SubTeamPass::last, checkpoints});
      });
    }
  }
  launch(call, SubTeamPass{});
}

}  // namespace kufunc::detail
