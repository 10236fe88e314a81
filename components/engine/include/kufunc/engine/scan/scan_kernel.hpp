#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/engine/scan/chunk_mover.hpp>
#include <kufunc/engine/scan/interleaved_kernel.hpp>
#include <kufunc/engine/scan/one_pass_kernel.hpp>
#include <kufunc/engine/scan/part_totals.hpp>
#include <kufunc/engine/scan/scan_schedule.hpp>

// A reorderable scan on a device. A team takes a tile of rows through scratch, a *chunk* at a time,
// and fetches the next chunk while it works. Each thread totals a *run* of consecutive elements;
// the totals are scanned in *groups* of 16, and then the groups are; and each thread scans its run
// and puts those carries before it. This has one order on every run.
//
// For contiguous rows of 5000 floats, a team takes one row with 256 runs of 11, so a chunk has 2816
// elements. Element 4000 is in the second chunk, group 6 and run 107, and its result is
//
//   (x[0..2815]) + ((x[2816..3871]) + ((x[3872..3992]) + (x[3993] + ... + x[4000])))
//      chunks          groups 0-5         runs 96-106          its own run
//
// If a row is cut into parts, a first launch finds each part's total, PartTotals scans those, and
// the earlier parts are one more carry, on the far left. Most running sums take OnePassScanKernel
// instead, which needs no first launch.
//
// Every carry is, bit for bit, one of the brackets of the result before it. So a result differs
// from the one before only by its own element: a zero changes nothing, and a positive element never
// lowers it. Adding the carries to each other first would save work, but lose that.
namespace kufunc::detail {

template <class F>
concept AddsNumbers = F::is_addition && std::is_arithmetic_v<typename F::Accumulator>;

template <Fold F, class Stored>
class ScanKernel {
  using Accumulator = F::Accumulator;
  static constexpr int group_bits = DeviceTuning::Scan::group_bits;
  static constexpr int group = 1 << group_bits;
  /// Scratch has a total for each run and for each group.
  static constexpr int total_count = team_threads + team_threads / group;
  static constexpr std::size_t max_scratch_bytes =
      (2 * (team_threads * max_run_for<Accumulator> + DeviceTuning::warp_size) + total_count) *
          sizeof(Accumulator) +
      team_threads * sizeof(Partial<Accumulator>);
  static constexpr unsigned min_teams =
      LoadsAhead<F> && !is_computed<Stored> ? DeviceTuning::Scan::resident_teams : 0;

 public:
  /// With `finds_totals` it gives no results, and leaves the total of each part instead.
  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& scan,
                     const ScanShape& shape, Accumulator* totals, bool finds_totals) {
    const ScanKernel kernel(fold, scan, shape, totals, finds_totals);
    const std::int64_t teams =
        kernel.tiles_.divisor() * shape.parts * (scan.rows.size() / scan.rows.run());
    launch_kernel(kernel_label(scan.name, finds_totals ? "totals" : "scan"),
                  team_policy<max_scratch_bytes, min_teams>(exec, teams, kernel.scratch_bytes()),
                  kernel);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    constexpr int level = scratch_level_for<typename Team::execution_space, max_scratch_bytes>;
    // The totals are found from the end, so that the scan starts with what is still in the cache.
    const int index =
        finds_totals_ ? team.league_size() - 1 - team.league_rank() : team.league_rank();
    Work work = locate(static_cast<std::uint32_t>(index),
                       team_scratch<max_scratch_bytes>(team, scratch_bytes()));
    const auto fetch = [&](std::int64_t element, Accumulator* chunk) {
      mover_.template fetch<level>(team, work, element, count_from(work, element), chunk);
    };
    // A compact fold fetches each chunk only when it is needed, and so compiles `fetch` once.
    if constexpr (!Compact<F>) fetch(work.range.begin, work.buffers);
    int other = 0;
    for (std::int64_t element = work.range.begin; element < work.range.end;
         element += shape_.chunk()) {
      Accumulator* const chunk = work.buffers + other;
      other = buffer_size_ - other;
      if constexpr (Compact<F>) fetch(element, chunk);
      wait_for_async_copies();
      team.team_barrier();
      if (!Compact<F> && element + shape_.chunk() < work.range.end)
        fetch(element + shape_.chunk(), work.buffers + other);
      scan_chunk(team, work, element, chunk);
      if (finds_totals_) continue;
      team.team_barrier();
      mover_.store(team, work, element, count_from(work, element), chunk);
    }
  }

 private:
  /// What one team scans, and how its scratch is divided.
  struct Work : ScanTile {
    std::uint32_t part;
    ElementRange range;
    /// Each row's initial value and the part's earlier chunks.
    Partial<Accumulator>* bases;
    Partial<Accumulator>* carries;  ///< the bases of the next chunk
    Accumulator* runs;              ///< each thread's total
    Accumulator* groups;
    Accumulator* buffers;
  };

  /// One thread's consecutive elements of a chunk, in scratch.
  struct Run {
    int row;
    int lane;
    Accumulator* elements;
    int length;
    Partial<Accumulator> base;
  };

  /// A run's base is its third carry, after those of its group and its chunk.
  static constexpr int base_level = 2;

  ScanKernel(const F& fold, const Reduction& scan, const ScanShape& shape, Accumulator* totals,
             bool finds_totals)
      : mover_(fold, scan, std::int64_t{1} << shape.row_bits, shape.chunk()),
        initials_(fold, scan),
        shape_(shape),
        tiles_(ceil_div<std::int64_t>(scan.rows.run(), 1 << shape.row_bits)),
        parts_(shape.parts),
        totals_{fold, totals, shape.parts},
        finds_totals_(finds_totals),
        buffer_size_(mover_.pitch << shape.row_bits),
        has_chunks_(shape.part_length > shape.chunk()) {}

  KOKKOS_FORCEINLINE_FUNCTION int base_count() const { return team_threads >> shape_.lane_bits; }
  KOKKOS_FORCEINLINE_FUNCTION int carry_count() const { return has_chunks_ ? base_count() : 0; }
  KOKKOS_FORCEINLINE_FUNCTION std::size_t scratch_bytes() const {
    return static_cast<std::size_t>(base_count() + carry_count()) * sizeof(Partial<Accumulator>) +
           static_cast<std::size_t>(total_count + (has_chunks_ ? 2 * buffer_size_ : buffer_size_)) *
               sizeof(Accumulator);
  }

  KOKKOS_FORCEINLINE_FUNCTION Work locate(std::uint32_t index, std::byte* scratch) const {
    const FoldIndexer& rows = mover_.layout.rows;
    const std::int64_t in_run = std::int64_t{tiles_.split(index)} << shape_.row_bits;
    const std::uint32_t part = parts_.split(index);
    const std::int64_t first = index * rows.run() + in_run;
    const std::int64_t begin = part * shape_.part_length;
    auto* const bases = reinterpret_cast<Partial<Accumulator>*>(scratch);
    auto* const runs = reinterpret_cast<Accumulator*>(bases + base_count() + carry_count());
    const auto count = Kokkos::min<std::int64_t>(1 << shape_.row_bits, rows.run() - in_run);
    return {mover_.tile_at(first, static_cast<int>(count)),
            part,
            {begin, Kokkos::min(begin + shape_.part_length, mover_.layout.elements.size())},
            bases,
            bases + base_count(),
            runs,
            runs + team_threads,
            runs + total_count};
  }

  KOKKOS_FORCEINLINE_FUNCTION int count_from(const Work& work, std::int64_t element) const {
    return static_cast<int>(Kokkos::min<std::int64_t>(shape_.chunk(), work.range.end - element));
  }

  /// Calls `visit(row, lane, first element, number of elements)` for each run that has any.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_run(const Team& team, const Work& work, int count,
                                                Accumulator* chunk, const Visit& visit) const {
    share_in_team(team, work.rows << shape_.lane_bits, [&](int thread) {
      const int row = thread >> shape_.lane_bits;
      const int lane = thread & ((1 << shape_.lane_bits) - 1);
      const int start = lane * shape_.run;
      if (start < count)
        visit(row, lane, chunk + (row * mover_.pitch + start),
              Kokkos::min(shape_.run, count - start));
    });
  }

  /// Calls `visit(i, total of the first i + 1)`, and returns the last total. It loads several
  /// ahead, so that loads wait neither for each other nor for stores.
  template <int Ahead, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION Accumulator scan_serially(const Accumulator* elements, int count,
                                                        const Visit& visit) const {
    constexpr int ahead = LoadsAhead<F> ? Ahead : 1;
    Accumulator acc = elements[0];
    visit(0, acc);
    KUFUNC_DO_NOT_UNROLL
    for (int first = 1; first < count; first += ahead) {
      Kokkos::Array<Slot<Accumulator>, ahead> values;
      KUFUNC_UNROLL
      for (int i = 0; i < ahead; ++i) {
        if (first + i < count) values[i] = elements[first + i];
      }
      KUFUNC_UNROLL
      for (int i = 0; i < ahead; ++i) {
        if (first + i >= count) continue;
        acc = mover_.fold(acc, values[i].value);
        visit(first + i, acc);
      }
    }
    return acc;
  }

  KOKKOS_FORCEINLINE_FUNCTION Accumulator scan_in_place(Accumulator* accs, int count) const {
    return scan_serially<DeviceTuning::Scan::loads_ahead>(
        accs, count, [&](int i, const Accumulator& acc) { accs[i] = acc; });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void scan_chunk(const Team& team, const Work& work,
                                              std::int64_t element, Accumulator* chunk) const {
    constexpr int ahead = max_run_for<Accumulator> > 1 ? max_run_for<Accumulator> - 1 : 1;
    const int count = count_from(work, element);
    const bool is_one_run = shape_.lane_bits == 0 && !has_chunks_;
    if (!is_one_run) {
      for_each_run(
          team, work, count, chunk, [&](int row, int lane, const Accumulator* run, int length) {
            work.runs[(row << shape_.lane_bits) + lane] =
                scan_serially<ahead>(run, length, [](int /*i*/, const Accumulator& /*acc*/) {});
          });
      team.team_barrier();
      scan_runs(team, work, element,
                count == shape_.chunk() ? 1 << shape_.lane_bits : (count - 1) / shape_.run + 1);
      if (finds_totals_) return;
      team.team_barrier();
    }
    for_each_run(team, work, count, chunk, [&](int row, int lane, Accumulator* run, int length) {
      const Run own{row, lane, run, length, is_one_run ? initial_of(work, row) : work.bases[row]};
      // The kernel is bound by its instructions, so each case skips the carries that it cannot
      // have.
      if constexpr (!LoadsAhead<F>) {
        scan_run<0, 1, 1>(work, own);
      } else if constexpr (!AddsNumbers<F>) {
        scan_run<0, base_level + 1, DeviceTuning::Scan::loads_ahead>(work, own);
      } else if (is_one_run) {
        scan_run<base_level, base_level + 1, DeviceTuning::Scan::loads_ahead_in_short_rows>(work,
                                                                                            own);
      } else if (work.part == 0) {
        scan_run<0, base_level + 1, ahead>(work, own);
      } else {
        scan_run<0, base_level + 3, DeviceTuning::Scan::loads_ahead>(work, own);
      }
    });
  }

  /// What precedes a run at one level: its group's runs, the chunk's groups, the base, and then
  /// the levels of PartTotals.
  KOKKOS_FORCEINLINE_FUNCTION Partial<Accumulator> carry_at(const Work& work, const Run& run,
                                                            int level) const {
    const int thread = (run.row << shape_.lane_bits) + run.lane;
    if (level == base_level) return run.base;
    if (level > base_level) {
      const Accumulator* const carry =
          totals_.carry(work.first_row + run.row, work.part, level - base_level - 1);
      if (carry != nullptr) return {*carry, true};
    } else if (level == 0) {
      if (run.lane % group > 0) return {work.runs[thread - 1], true};
    } else if (run.lane >= group) {
      return {work.groups[thread / group - 1], true};
    }
    return {};
  }

  /// Scans a run, and puts each carry before it in turn, the innermost first. The levels from
  /// `First` up to `End` are held in registers, and any later one takes another pass over the run.
  template <int First, int End, int Ahead>
  KOKKOS_FORCEINLINE_FUNCTION void scan_run(const Work& work, const Run& run) const {
    Kokkos::Array<Partial<Accumulator>, End - First> held;
    KUFUNC_UNROLL
    for (int level = First; level < End; ++level) {
      Partial<Accumulator>& carry = held[level - First];
      carry = carry_at(work, run, level);
      // Adding this is cheaper than a test for each element.
      if constexpr (AddsNumbers<F>)
        carry = {carry.is_set ? carry.value() : neutral_term<Accumulator>(), true};
    }
    scan_serially<Ahead>(run.elements, run.length, [&](int i, Accumulator acc) {
      KUFUNC_UNROLL
      for (int level = 0; level < End - First; ++level) {
        if (held[level].is_set) acc = mover_.fold(held[level].value(), acc);
      }
      run.elements[i] = acc;
    });

    if constexpr (End != base_level + 1 || !AddsNumbers<F>) {
      KUFUNC_DO_NOT_UNROLL
      for (int level = End;
           level <= base_level || totals_.has_level(work.part, level - base_level - 1); ++level) {
        const Partial<Accumulator> carry = carry_at(work, run, level);
        KUFUNC_DO_NOT_UNROLL
        for (int i = 0; carry.is_set && i < run.length; ++i)
          run.elements[i] = mover_.fold(carry.value(), run.elements[i]);
      }
    }
  }

  /// Scans the runs' totals in groups, and then the groups, and carries each row's total on.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void scan_runs(const Team& team, const Work& work,
                                             std::int64_t element, int lanes) const {
    const bool has_groups = shape_.lane_bits > group_bits;
    if (has_groups) {
      share_in_team(team, work.rows << (shape_.lane_bits - group_bits), [&](int own) {
        const int left = lanes - (own * group & ((1 << shape_.lane_bits) - 1));
        if (left > 0)
          work.groups[own] =
              scan_in_place(work.runs + own * std::ptrdiff_t{group}, Kokkos::min(left, int{group}));
      });
      team.team_barrier();
    }
    share_in_team(team, work.rows, [&](int row) {
      const int first = row << shape_.lane_bits;
      const Accumulator total =
          scan_in_place(has_groups ? work.groups + first / group : work.runs + first,
                        has_groups ? (lanes - 1) / group + 1 : lanes);
      Partial<Accumulator> carried =
          element == work.range.begin ? initial_of(work, row) : work.carries[row];
      work.bases[row] = carried;
      carried.add(mover_.fold, total);
      if (has_chunks_) work.carries[row] = carried;
      if (finds_totals_)
        totals_.totals[(work.first_row + row) * shape_.parts + work.part] = carried.value();
    });
  }

  /// Only the first part of a row starts from the initial value.
  KOKKOS_FORCEINLINE_FUNCTION Partial<Accumulator> initial_of(const Work& work, int row) const {
    return work.part == 0 ? initials_.of(mover_.fold, mover_.layout, work.first_row + row)
                          : Partial<Accumulator>{};
  }

  ChunkMover<F, Stored> mover_;
  InitialValues<F> initials_;
  ScanShape shape_;
  Divider tiles_;
  Divider parts_;
  PartTotals<F> totals_;
  bool finds_totals_;
  int buffer_size_;
  bool has_chunks_;
};

template <class Stored, class Space, Fold F>
void scan_on_device(const Space& exec, const F& fold, Reduction scan) {
  using Accumulator = F::Accumulator;
  const ScanShape shape = shape_scan(scan, max_run_for<Accumulator>, sizeof(Partial<Accumulator>));
  if constexpr (std::floating_point<Accumulator> && !is_computed<Stored> && !Compact<F>) {
    if (InterleavedScanKernel<F>::takes(scan, shape))
      return InterleavedScanKernel<F>::launch(exec, fold, scan, shape);
  }
  if constexpr (AddsNumbers<F> && sizeof(Accumulator) <= sizeof(double)) {
    if (OnePassScanKernel<F, Stored>::takes(scan, shape))
      return OnePassScanKernel<F, Stored>::launch(exec, fold, scan);
  }
  const Workspace workspace(
      &exec,
      shape.parts > 1 ? scan.rows.size() * shape.parts * std::int64_t{sizeof(Accumulator)} : 0);
  auto* const totals = reinterpret_cast<Accumulator*>(workspace.data());
  if (shape.parts > 1) {
    ScanKernel<F, Stored>::launch(exec, fold, scan, shape, totals, true);
    PartTotals<F>{fold, totals, shape.parts}.launch(exec, scan);
  }
  ScanKernel<F, Stored>::launch(exec, fold, scan, shape, totals, false);
}

}  // namespace kufunc::detail
