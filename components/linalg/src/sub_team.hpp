#pragma once

#include <kufunc/backend/tuning/linalg_tuning.hpp>
#include <kufunc/engine/slices/run_slices.hpp>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "matrices.hpp"

// A sub-team is the threads that share one matrix. On a device a team holds several sub-teams, so
// that small matrices fill its warps, and on a host a sub-team is one thread. Since `sync` is the
// whole team's barrier, all its sub-teams have to call it equally often, whatever their data.
namespace kufunc::detail {

/// A thread without a slice has this rank, which is beyond the end of every loop.
inline constexpr int idle_rank = max_scratch_elements;

/// A host's sub-team, or a device's for the smallest matrices.
struct OneThread {
  static constexpr int rank = 0;
  static constexpr int size = 1;
  static constexpr bool has_global_scratch = false;
  KOKKOS_FUNCTION void sync() const {}
  KOKKOS_FUNCTION static bool sync_or(bool vote) { return vote; }
};

/// With scratch in global memory, it is the whole team.
template <class Team, bool HasGlobalScratch>
struct SubTeam {
  static constexpr bool has_global_scratch = HasGlobalScratch;

  const Team& team;
  int rank;
  int size;
  std::uint32_t slice;  ///< its number in the launch

  KOKKOS_FORCEINLINE_FUNCTION void sync() const { team.team_barrier(); }

  /// The same, and returns whether any thread of the whole team votes yes.
  KOKKOS_FORCEINLINE_FUNCTION bool sync_or(bool vote) const {
    return intrinsics::counting_barrier(team, vote ? 1 : 0) != 0;
  }
};

/// Lays out scratch in which each thread has its own rows. In a device's global memory those
/// interleave, so that neighbouring threads read neighbouring elements.
template <class Threads, class T>
KOKKOS_FORCEINLINE_FUNCTION auto with_own_rows(ScratchMatrix<T> scratch) {
  if constexpr (Threads::has_global_scratch) {
    return InterleavedMatrix<T>{scratch.data, scratch.rows};
  } else {
    return scratch;
  }
}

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

  constexpr int batch = DeviceLinalgTuning::load_batch;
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

template <class Read, class Write>
KOKKOS_FORCEINLINE_FUNCTION void transfer(OneThread /*team*/, const MatrixRef& like,
                                          const Read& read, const Write& write) {
  // A device's lone thread has constant extents, which let it keep the matrix in registers.
  bool by_rows = true;
  KOKKOS_IF_ON_HOST((by_rows = like.is_row_major();))
  KUFUNC_UNROLL
  for (int outer = 0; outer < (by_rows ? like.rows() : like.columns()); ++outer) {
    KUFUNC_UNROLL
    for (int inner = 0; inner < (by_rows ? like.columns() : like.rows()); ++inner) {
      const int i = by_rows ? outer : inner;
      const int j = by_rows ? inner : outer;
      write(i, j, read(i, j));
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

/// Scratch in global memory needs far more registers, and so has a kernel of its own.
template <class Body, bool HasGlobalScratch>
struct SubTeamSlices {
  Body body;
  SliceLocator<Body::Operands::size> locator;
  Divider sub_team_size;
  std::int64_t pitch;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const SliceGroup& group) const {
    auto slice = static_cast<std::uint32_t>(team.team_rank());
    auto rank = static_cast<int>(sub_team_size.split(slice));
    const auto size = static_cast<int>(sub_team_size.divisor());
    if (slice >= group.size) {
      slice = 0;
      rank = idle_rank;
    }
    std::byte* const scratch = group.scratch + slice * pitch;
    body(locator(group.first + slice), HasGlobalScratch ? scratch : as_shared(scratch),
         SubTeam<Team, HasGlobalScratch>{team, rank, size, group.first + slice});
  }
};

/// Runs `functor(sub_team, operands..., scratch...)` on every slice. On a device a sub-team has
/// `threads`, which work on neighbouring rows of the first scratch array. Without `MayOutgrow`, the
/// caller knows that a slice's scratch fits at level 0. A kernel that needs other registers than
/// most names the `ResidentTeams` that they leave room for. A team has up to `max_threads`.
template <class Space, class Operands, class Scratch, bool MayOutgrow = true,
          unsigned ResidentTeams = DeviceLinalgTuning::resident_teams, class Functor>
void run_sub_teams(const SliceCall& call, [[maybe_unused]] int threads, const Functor& functor,
                   [[maybe_unused]] int max_threads = DeviceLinalgTuning::team_threads) {
  using Body = SliceBody<Functor, Operands, Scratch>;
  if (call.slice_count() == 0) return;
  if constexpr (RunsOnHost<Space>) {
    run_host_slices<Body>(call, functor, OneThread{});
  } else {
    using Tuning = DeviceLinalgTuning;
    using Element = Scratch::template At<0>::Element;
    const Body body(functor, call);
    // Each sub-team's rows start in the memory bank after those of the sub-team before.
    constexpr std::int64_t all_banks = Tuning::bank_period;
    const std::int64_t skew = threads * call.scratch[0][1] * as_signed(sizeof(Element)) % all_banks;
    const std::int64_t pitch =
        ceil_div(std::max<std::int64_t>(body.scratch_bytes() - skew, 0), all_banks) * all_banks +
        skew;
    for_each_piece(call.plan, [&](const Plan& piece) {
      const auto grouping_of = [&](int slices) {
        return choose_grouping({scratch_limits<Space>().level_0, 0},
                               {.scratch_bytes = pitch, .max_slices = slices},
                               element_count(piece.extents));
      };
      const auto launch = [&]<bool IsGlobal>(std::bool_constant<IsGlobal>,
                                             const Grouping& grouping) {
        constexpr unsigned teams =
            IsGlobal || Complex<Element> ? Tuning::resident_wide_teams : ResidentTeams;
        launch_groups<Kokkos::LaunchBounds<teams * Tuning::team_threads, 1>>(
            *std::get<const Space*>(call.exec), kernel_label(call.name, "sub-teams"), grouping,
            {threads * static_cast<int>(grouping.group_size), 1},
            SubTeamSlices<Body, IsGlobal>{body, SliceLocator<Operands::size>(piece),
                                          Divider(threads), pitch},
            true);
      };
      const Grouping shared = grouping_of(max_threads / threads);
      if (!MayOutgrow && shared.home != ScratchHome::level_0)
        throw std::logic_error("kufunc: a matrix has outgrown a team's shared memory");
      shared.home == ScratchHome::level_0
          ? launch(std::false_type{}, shared)
          : launch(std::bool_constant<MayOutgrow>{}, grouping_of(1));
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

/// Runs a sub-team's algorithm for real 3 x 3 matrices with a device's thread on each, if that is
/// the call's shape. `Algorithm` names its operands' `Cores`, and the `Scratch` that it keeps.
template <class Space, class T, class Algorithm>
bool run_if_order_3([[maybe_unused]] const MatrixCall& matrices, [[maybe_unused]] bool is_single,
                    [[maybe_unused]] const Algorithm& algorithm) {
  if constexpr (!RunsOnHost<Space> && Real<T>) {
    SliceCall call = matrices.call();
    if (call.layouts[0].extents != Shape{3, 3}) return false;
    using Scratch = Algorithm::Scratch;
    call.scratch = call.scratch.first(Scratch::size);
    is_single ? run_thread_each<Space, typename Algorithm::template Cores<float>, Scratch>(
                    call, true, algorithm)
              : run_thread_each<Space, typename Algorithm::template Cores<double>, Scratch>(
                    call, false, algorithm);
    return true;
  } else {
    return false;
  }
}

/// How many threads share a matrix with so many rows in scratch.
template <class Space>
int sub_team_threads(std::int64_t rows) {
  if (RunsOnHost<Space>) return 1;
  using Tuning = DeviceLinalgTuning;
  const int per_15_rows = rows > Tuning::max_small_rows ? Tuning::large_threads_per_15_rows
                                                        : Tuning::small_threads_per_15_rows;
  const auto wanted = static_cast<unsigned>(
      std::clamp<std::int64_t>(rows * per_15_rows / 15, rows > 3 ? 2 : 1, Tuning::team_threads));
  return static_cast<int>(std::bit_ceil(wanted));
}

}  // namespace kufunc::detail
