#pragma once

#include <kufunc/engine/map/device/zeroed_words.hpp>
#include <kufunc/engine/scan/chunk_mover.hpp>
#include <kufunc/engine/scan/look_back.hpp>

namespace kufunc::detail {

/// A running sum of long rows that reads them once. A team scans one chunk, with the runs, groups
/// and brackets of ScanKernel, and gets its further carries from a LookBack. It waits for those
/// with its chunk in scratch, so the memory stays busy only if the chunks fill nearly all of that.
template <Fold F, class Stored>
class OnePassScanKernel {
  using Tuning = DeviceTuning::Scan;
  using T = F::Accumulator;
  static constexpr int run =
      (Tuning::one_pass_run_bytes / std::max(sizeof(T), sizeof(float)) - 1) | 1U;
  static constexpr int chunk_size = run * team_threads;
  static constexpr int group = 1 << Tuning::group_bits;
  static constexpr int groups = team_threads / group;

  /// The totals of the runs and of the groups become the carries of the same.
  struct Scratch {
    Kokkos::Array<T, chunk_size> chunk;
    Kokkos::Array<Kokkos::Array<T, group + 1>, groups> runs;
    Kokkos::Array<T, groups> of_groups;
    LookBack<T>::Totals found;
    std::uint32_t ticket;
  };
  static_assert(sizeof(Scratch) <= max_level_0_bytes);

 public:
  static bool takes(const Reduction& scan, const ScanShape& shape) {
    return shape.parts > 1 && shape.row_bits == 0 && count_chunks(scan) <= LookBack<T>::max_chunks;
  }

  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& scan) {
    const std::int64_t chunks = count_chunks(scan);
    const Workspace words =
        zeroed_words(&exec, scan.name, LookBack<T>::word_count(scan.rows.size(), chunks));
    constexpr unsigned min_teams = is_computed<Stored> ? Tuning::resident_teams : 0;
    launch_kernel(
        kernel_label(scan.name, "look-back"),
        team_policy<sizeof(Scratch), min_teams>(exec, scan.rows.size() * chunks),
        OnePassScanKernel(fold, scan, {reinterpret_cast<std::uint64_t*>(words.data()), chunks}));
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    constexpr int level = scratch_level_for<typename Team::execution_space, sizeof(Scratch)>;
    auto& scratch = *reinterpret_cast<Scratch*>(team_scratch<sizeof(Scratch)>(team));
    if (team.team_rank() == 0)
      scratch.ticket = static_cast<std::uint32_t>(take_ticket(look_back_.words));
    team.team_barrier();
    std::uint32_t row = scratch.ticket;
    const auto number = static_cast<int>(chunks_.split(row));
    const std::int64_t first = std::int64_t{number} * chunk_size;
    const auto count = static_cast<int>(
        Kokkos::min<std::int64_t>(chunk_size, mover_.layout.elements.size() - first));

    mover_.template fetch<level>(team, mover_.tile_at(row, 1), first, count, scratch.chunk.data());
    share_in_team(team, chunk_size - count,
                  [&](int i) { scratch.chunk[count + i] = neutral_term<T>(); });
    wait_for_async_copies();
    team.team_barrier();
    if (number == 0 && team.team_rank() == 0) {
      Partial<T> start = initials_.of(mover_.fold, mover_.layout, row);
      start.add(mover_.fold, scratch.chunk[0]);
      scratch.chunk[0] = start.value();
    }
    look_back_.exchange(team, mover_.fold, row, number, total_chunk(team, scratch), scratch.found);
    share_in_team(team, team_threads, [&](int thread) { scan_run(thread, scratch); });
    team.team_barrier();
    mover_.store(team, mover_.tile_at(row, 1), first, count, scratch.chunk.data());
  }

 private:
  OnePassScanKernel(const F& fold, const Reduction& scan, LookBack<T> look_back)
      : mover_(fold, scan, 1, chunk_size),
        initials_(fold, scan),
        look_back_(look_back),
        chunks_(look_back.chunks) {}

  static std::int64_t count_chunks(const Reduction& scan) {
    return ceil_div<std::int64_t>(scan.elements.size(), chunk_size);
  }

  /// Replaces each total with the sum of those before it, and returns the sum of all.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION T to_carries(T* totals) const {
    T sum = neutral_term<T>();
    KUFUNC_UNROLL
    for (int i = 0; i < Count; ++i) {
      const T own = totals[i];
      totals[i] = sum;
      sum = mover_.fold(sum, own);
    }
    return sum;
  }

  /// Only the first thread gets the total.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION T total_chunk(const Team& team, Scratch& scratch) const {
    share_in_team(team, team_threads, [&](int thread) {
      T sum = scratch.chunk[thread * run];
      KUFUNC_UNROLL
      for (int i = 1; i < run; ++i) sum = mover_.fold(sum, scratch.chunk[thread * run + i]);
      scratch.runs[thread / group][thread % group] = sum;
    });
    team.team_barrier();
    share_in_team(team, groups, [&](int own) {
      scratch.of_groups[own] = to_carries<group>(scratch.runs[own].data());
    });
    team.team_barrier();
    return team.team_rank() == 0 ? to_carries<groups>(scratch.of_groups.data()) : T{};
  }

  KOKKOS_FORCEINLINE_FUNCTION void scan_run(int thread, Scratch& scratch) const {
    constexpr int levels = LookBack<T>::levels + 2;
    Kokkos::Array<T, levels> carries{scratch.runs[thread / group][thread % group],
                                     scratch.of_groups[thread / group]};
    KUFUNC_UNROLL
    for (int level = 2; level < levels; ++level) carries[level] = scratch.found[level - 2][0];
    T sum = neutral_term<T>();
    KUFUNC_UNROLL
    for (int i = 0; i < run; ++i) {
      T& element = scratch.chunk[thread * run + i];
      T result = sum = mover_.fold(sum, element);
      KUFUNC_UNROLL
      for (int level = 0; level < levels; ++level) result = mover_.fold(carries[level], result);
      element = result;
    }
  }

  ChunkMover<F, Stored> mover_;
  InitialValues<F> initials_;
  LookBack<T> look_back_;
  Divider chunks_;
};

}  // namespace kufunc::detail
