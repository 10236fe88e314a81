#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/slices/run_slices.hpp>

#include <algorithm>
#include <bit>

#include "matrices.hpp"

// A sub-team is the threads that share one matrix. On a device a team holds several sub-teams, so
// that small matrices fill its warps, and on a host a sub-team is one thread. Since `sync` is the
// whole team's barrier, all its sub-teams have to call it equally often, whatever their data.
namespace kufunc::detail {

/// A thread without a slice has this rank, which is beyond the end of every loop.
inline constexpr int idle_rank = max_scratch_elements;

/// A host's sub-team.
struct OneThread {
  static constexpr int rank = 0;
  static constexpr int size = 1;
  KOKKOS_FUNCTION void sync() const {}
  KOKKOS_FUNCTION static bool sync_or(bool vote) { return vote; }
};

template <class Team>
struct SubTeam {
  const Team& team;
  int rank;
  int size;

  KOKKOS_FORCEINLINE_FUNCTION void sync() const { team.team_barrier(); }

  /// The same, and returns whether any thread of the whole team votes yes.
  KOKKOS_FORCEINLINE_FUNCTION bool sync_or(bool vote) const {
    return intrinsics::counting_barrier(team, vote ? 1 : 0) != 0;
  }
};

/// Threads take different right-hand sides, and if there are few, different rows of each.
struct SideShare {
  int across;
  int down;
  int first_row;
  int first_side;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION SideShare(const Threads& team, int sides)
      : across(Kokkos::max(Kokkos::min(sides, int{team.size}), 1)),
        down(team.size / across),
        first_row(team.rank / across),
        first_side(first_row < down ? team.rank % across : sides) {}
};

/// Calls `write(i, j, read(i, j))` for this thread's share of a matrix, in the order in which
/// `like` lies in memory. On a device several reads come before their writes, so that they are in
/// flight together.
template <class Threads, class Read, class Write>
KOKKOS_FORCEINLINE_FUNCTION void transfer(const Threads& team, const MatrixRef& like,
                                          const Read& read, const Write& write) {
  // The inner axis is the one with the shorter stride.
  const bool by_rows = like.is_row_major();
  const int inner_extent = by_rows ? like.columns() : like.rows();
  const int outer_extent = by_rows ? like.rows() : like.columns();
  if (inner_extent == 0) return;
  const int outer_step = team.size / inner_extent;
  const int inner_step = team.size % inner_extent;

  constexpr int batch = std::same_as<Threads, OneThread> ? 1 : DeviceTuning::Linalg::load_batch;
  for (int outer = team.rank / inner_extent, inner = team.rank % inner_extent;
       outer < outer_extent;) {
    Kokkos::Array<decltype(read(0, 0)), batch> values{};
    Kokkos::Array<int, batch> rows{};
    Kokkos::Array<int, batch> columns{};
    int count = 0;
    KUFUNC_UNROLL
    for (int k = 0; k < batch; ++k) {
      if (outer >= outer_extent) break;
      rows[k] = by_rows ? outer : inner;
      columns[k] = by_rows ? inner : outer;
      values[k] = read(rows[k], columns[k]);
      ++count;
      inner += inner_step;
      const int wraps{inner >= inner_extent};
      outer += outer_step + wraps;
      inner -= wraps * inner_extent;
    }
    KUFUNC_UNROLL
    for (int k = 0; k < batch; ++k) {
      if (k < count) write(rows[k], columns[k], values[k]);
    }
  }
}

/// Calls `write(i, j, element)` for this thread's share of an input. With `LowerOnly`, it gives
/// zeros above the diagonal, and reads nothing there.
template <class T, bool LowerOnly = false, class Threads, class Write>
KOKKOS_FORCEINLINE_FUNCTION void load_matrix(const Threads& team, const MatrixRef& input,
                                             const Write& write) {
  input.with_reader<T>([&](const auto& read) {
    transfer(
        team, input, [&](int i, int j) { return !LowerOnly || j <= i ? read(i, j) : T{}; }, write);
  });
}

/// Writes `read(i, j)` to this thread's share of an output, or NaN unless `has_answer`.
template <class T, class Threads, class Read>
KOKKOS_FORCEINLINE_FUNCTION void store_matrix(const Threads& team, const MatrixRef& output,
                                              bool has_answer, const Read& read) {
  output.with_writer<T>([&](const auto& write) {
    transfer(team, output, read,
             [&](int i, int j, const T& value) { write(i, j, value, has_answer); });
  });
}

template <class Body>
struct SubTeamSlices {
  Body body;
  SliceLocator<Body::Operands::size> locator;
  Divider sub_team_size;
  std::int64_t pitch;
  bool is_in_level_0;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const SliceGroup& group) const {
    auto slice = static_cast<std::uint32_t>(team.team_rank());
    SubTeam<Team> sub_team{team, static_cast<int>(sub_team_size.split(slice)),
                           static_cast<int>(sub_team_size.divisor())};
    if (slice >= group.size) {
      slice = 0;
      sub_team.rank = idle_rank;
    }
    const auto data = locator(group.first + slice);
    if (is_in_level_0) {
      body(data, as_shared(group.scratch + slice * pitch), sub_team);
    } else {
      body(data, group.scratch + slice * pitch, sub_team);
    }
  }
};

/// Runs `functor(sub_team, operands..., scratch...)` on every slice. On a device a sub-team has
/// `threads`, which work on neighbouring rows of the first scratch array.
template <class Space, class Operands, class Scratch, class Functor>
void run_sub_teams(const SliceCall& call, [[maybe_unused]] int threads, const Functor& functor) {
  using Body = SliceBody<Functor, Operands, Scratch>;
  if (call.slice_count() == 0) return;
  if constexpr (RunsOnHost<Space>) {
    run_host_slices<Body>(call, functor, OneThread{});
  } else {
    const Body body(functor, call);
    // Each sub-team's rows start in the memory bank after those of the sub-team before.
    constexpr std::int64_t all_banks = DeviceTuning::Linalg::bank_period;
    const std::int64_t skew = threads * call.scratch[0][1] *
                              as_signed(sizeof(typename Scratch::template At<0>::Element)) %
                              all_banks;
    const std::int64_t pitch =
        ceil_div(std::max<std::int64_t>(body.scratch_bytes() - skew, 0), all_banks) * all_banks +
        skew;
    for_each_piece(call.plan, [&](const Plan& piece) {
      const Grouping grouping = choose_grouping(
          scratch_limits<Space>(),
          {.scratch_bytes = pitch, .max_slices = DeviceTuning::Linalg::team_threads / threads},
          element_count(piece.extents));
      launch_groups<Kokkos::LaunchBounds<DeviceTuning::Linalg::team_threads, 1>>(
          *std::get<const Space*>(call.exec), kernel_label(call.name, "sub-teams"), grouping,
          {threads * static_cast<int>(grouping.group_size), 1},
          SubTeamSlices<Body>{body, SliceLocator<Operands::size>(piece), Divider(threads), pitch,
                              grouping.home == ScratchHome::level_0},
          true);
    });
  }
}

/// Lets an algorithm for one thread run as a host's sub-team.
template <class Algorithm>
struct WithoutSubTeam {
  Algorithm algorithm;

  template <class... Operands>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(OneThread /*team*/,
                                              const Operands&... operands) const {
    algorithm(operands...);
  }
};

template <class... Cores>
TypeList<std::conditional_t<Cores::is_read, AnyInput, AnyOutput>...> untyped(TypeList<Cores...>);

/// Runs `algorithm(operands..., scratch...)` on every slice, one thread to each. A device stages
/// the operands in scratch, for which it needs their types. A host reads them where they lie, so
/// there one loop serves both precisions.
template <class Space, class Operands, class Scratch = TypeList<>, class Algorithm>
void run_thread_each(const SliceCall& call, [[maybe_unused]] bool is_single,
                     const Algorithm& algorithm) {
  if constexpr (RunsOnHost<Space>) {
    run_sub_teams<Space, decltype(untyped(Operands{})), Scratch>(
        call, 1, OnMatrices<WithoutSubTeam<Algorithm>>{{algorithm}, is_single});
  } else {
    run_slices<Space, Operands, Scratch>(call, OnMatrices<Algorithm>{algorithm});
  }
}

/// How many threads of a device share a matrix with so many rows in scratch.
inline int sub_team_threads(std::int64_t rows) {
  using Tuning = DeviceTuning::Linalg;
  const int per_15_rows = rows > Tuning::max_small_rows ? Tuning::large_threads_per_15_rows
                                                        : Tuning::small_threads_per_15_rows;
  const auto wanted = static_cast<unsigned>(
      std::clamp<std::int64_t>(rows * per_15_rows / 15, 1, Tuning::team_threads));
  return static_cast<int>(std::bit_ceil(wanted));
}

}  // namespace kufunc::detail
