#pragma once

#include <kufunc/backend/device_prefetch.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/engine/layout/block_walk.hpp>
#include <kufunc/engine/reduce/row_elements.hpp>
#include <kufunc/engine/scan/part_totals.hpp>
#include <kufunc/engine/scan/strip_kernel.hpp>

// A reorderable scan on a device. A team takes some lines through scratch a chunk at a time, and
// fetches the next while it works. Each thread sums a run of terms, and then scans it from what the
// runs before it came to. Unlike a look-back between teams, this has one order on every run.
//
// A result is `parts + (chunks + (groups + (runs + s)))`, where `s` runs through the thread's terms
// and each other name is the sum of what precedes at that level. Every carry is one of the brackets
// of the result before it, bit for bit. So a result differs from the one before only by its own
// term: a zero changes nothing, and a positive term never lowers it. Adding the carries to each
// other first would save work, but lose that.
namespace kufunc::detail {

template <Fold F, class Stored>
class ScanKernel {
  using Term = F::Term;
  using Sum = F::Sum;
  using Result = F::Result;
  /// The square root of a team, so that both levels of adding the threads' sums are equally short.
  static constexpr int group_bits = 4;
  static constexpr int group = 1 << group_bits;
  static constexpr int sum_count = team_threads + team_threads / group;  ///< of runs and of groups
  static constexpr std::size_t max_scratch_bytes =
      (2 * (team_threads * longest_run<Sum> + 32) + sum_count) * sizeof(Sum) +
      team_threads * sizeof(Partial<Sum>);

 public:
  /// With `finds_totals` it gives no results, and leaves the total of each part instead.
  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& scan,
                     const ScanShape& shape, Sum* totals, bool finds_totals) {
    const ScanKernel kernel(fold, scan, shape, totals, finds_totals);
    const std::int64_t teams =
        kernel.strips_.divisor() * shape.parts * (scan.lines.size() / scan.lines.run());
    launch_kernel(kernel_label(scan.name, finds_totals ? "totals" : "scan"),
                  team_policy<max_scratch_bytes>(exec, teams, kernel.scratch_bytes()), kernel);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    constexpr int level = scratch_level_for<typename Team::execution_space, max_scratch_bytes>;
    // The totals are found from the end, so that the scan starts with what is still in the cache.
    const int index =
        finds_totals_ ? team.league_size() - 1 - team.league_rank() : team.league_rank();
    Work work =
        locate(static_cast<std::uint32_t>(index), team_scratch_bytes<level>(team, scratch_bytes()));
    fetch<level>(team, work, work.range.begin, work.tiles);
    int buffer = 0;
    for (std::int64_t term = work.range.begin; term < work.range.end; term += shape_.chunk()) {
      Sum* const tile = work.tiles + buffer;
      buffer = tile_size_ - buffer;
      finish_prefetches();
      team.team_barrier();
      if (term + shape_.chunk() < work.range.end)
        fetch<level>(team, work, term + shape_.chunk(), work.tiles + buffer);
      scan_tile(team, work, term, tile);
      if (finds_totals_) continue;
      team.team_barrier();
      store(team, work, term, tile);
    }
  }

 private:
  struct Work {
    std::int64_t first_line;
    int lines;
    std::uint32_t part;
    TermRange range;
    std::int64_t values;
    std::int64_t results;
    Partial<Sum>* bases;    ///< for each line, the part's earlier chunks, after any seed
    Partial<Sum>* carries;  ///< the same, for the next chunk
    Sum* runs;              ///< for each thread
    Sum* groups;
    Sum* tiles;
  };

  ScanKernel(const F& fold, const Reduction& scan, const ScanShape& shape, Sum* totals,
             bool finds_totals)
      : fold_(fold),
        reader_(scan.fused),
        lineup_(scan),
        seeds_(fold, scan),
        shape_(shape),
        strips_(ceil_div<std::int64_t>(scan.lines.run(), 1 << shape.line_bits)),
        parts_(shape.parts),
        totals_{fold, totals, shape.parts},
        finds_totals_(finds_totals),
        pitch_(shape.chunk() | 1),
        by_pitch_(pitch_),
        tile_size_(pitch_ << shape.line_bits),
        has_chunks_(shape.part_length > shape.chunk()),
        loads_(walk(scan, track::values)),
        stores_(walk(scan, track::results)) {}

  BlockWalk walk(const Reduction& scan, std::size_t array) const {
    const std::int64_t lines = std::min<std::int64_t>(1 << shape_.line_bits, scan.lines.run());
    const std::int64_t terms = std::min<std::int64_t>(shape_.chunk(), scan.terms.size());
    return {{{{1, 0, 0},
              {lines, scan.lines.stride(array), pitch_},
              {terms, scan.terms.stride(array), 1}}},
            team_threads};
  }

  KOKKOS_FORCEINLINE_FUNCTION int base_count() const { return team_threads >> shape_.lane_bits; }
  KOKKOS_FORCEINLINE_FUNCTION int carry_count() const { return has_chunks_ ? base_count() : 0; }
  KOKKOS_FORCEINLINE_FUNCTION std::size_t scratch_bytes() const {
    return static_cast<std::size_t>(base_count() + carry_count()) * sizeof(Partial<Sum>) +
           static_cast<std::size_t>(sum_count + (has_chunks_ ? 2 * tile_size_ : tile_size_)) *
               sizeof(Sum);
  }

  KOKKOS_FORCEINLINE_FUNCTION Work locate(std::uint32_t index, std::byte* scratch) const {
    const Tracks& lines = lineup_.lines;
    const std::int64_t in_run = std::int64_t{strips_.split(index)} << shape_.line_bits;
    const std::uint32_t part = parts_.split(index);
    const std::int64_t first = index * lines.run() + in_run;
    const std::int64_t begin = part * shape_.part_length;
    auto* const bases = reinterpret_cast<Partial<Sum>*>(scratch);
    auto* const runs = reinterpret_cast<Sum*>(bases + base_count() + carry_count());
    return {
        first,
        static_cast<int>(Kokkos::min<std::int64_t>(1 << shape_.line_bits, lines.run() - in_run)),
        part,
        {begin, Kokkos::min(begin + shape_.part_length, lineup_.terms.size())},
        lines.offset(track::values, first),
        lines.offset(track::results, first),
        bases,
        bases + base_count(),
        runs,
        runs + team_threads,
        runs + sum_count};
  }

  KOKKOS_FORCEINLINE_FUNCTION int count_from(const Work& work, std::int64_t term) const {
    return static_cast<int>(Kokkos::min<std::int64_t>(shape_.chunk(), work.range.end - term));
  }

  template <int Level, class Team>
    requires is_computed<Stored>
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const Team& team, const Work& work, std::int64_t term,
                                         Sum* tile) const {
    const int across = lineup_.lines.origin();
    const int along = lineup_.terms.origin();
    const auto corner =
        reader_.moved(reader_.moved(reader_.origin(), lineup_.lines, work.first_line), along, term);
    loads_(team, {1, work.lines, count_from(work, term)}, [&](std::int64_t /*from*/, int to) {
      auto line = static_cast<std::uint32_t>(to);
      const std::uint32_t in_line = by_pitch_.split(line);
      tile[to] = fold_.lift(
          reader_(reader_.load(reader_.moved(reader_.moved(corner, across, line), along, in_line))),
          0);
    });
  }

  template <int Level, class Team>
    requires(!is_computed<Stored>)
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const Team& team, const Work& work, std::int64_t term,
                                         Sum* tile) const {
    const AnyData values{
        lineup_.values.data + (work.values + term * lineup_.terms.stride(track::values)),
        lineup_.values.dtype};
    const BlockWalk::Counts counts{1, work.lines, count_from(work, term)};
    if constexpr (Level == 0 && GivesItsSums<F>) {
      if (values.holds<Sum>()) {
        return loads_(team, counts, [&](std::int64_t from, int to) {
          async_copy(*reinterpret_cast<const Sum*>(values.data + from), tile[to]);
        });
      }
    }
    loads_(team, counts, [&](std::int64_t from, int to) {
      tile[to] = fold_.lift(read<Term, Stored>(values, from), 0);
    });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Team& team, const Work& work, std::int64_t term,
                                         const Sum* tile) const {
    const AnyData results{
        lineup_.results.data + (work.results + term * lineup_.terms.stride(track::results)),
        lineup_.results.dtype};
    const BlockWalk::Counts counts{1, work.lines, count_from(work, term)};
    if (results.holds<Result>()) {
      stores_(team, counts, [&](std::int64_t to, int from) {
        *reinterpret_cast<Result*>(results.data + to) = fold_.finish(tile[from]);
      });
    } else {
      stores_(team, counts,
              [&](std::int64_t to, int from) { write(results, to, fold_.finish(tile[from])); });
    }
  }

  /// Calls `visit(line, lane, first term, number of terms)` for each run that has any.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_run(const Team& team, const Work& work, int count,
                                                Sum* tile, const Visit& visit) const {
    share_in_team(team, work.lines << shape_.lane_bits, [&](int thread) {
      const int line = thread >> shape_.lane_bits;
      const int lane = thread & ((1 << shape_.lane_bits) - 1);
      const int start = lane * shape_.run;
      if (start < count)
        visit(line, lane, tile + (line * pitch_ + start), Kokkos::min(shape_.run, count - start));
    });
  }

  /// Calls `visit(i, sum of the first i + 1)`, and returns the last sum. It loads several ahead, so
  /// that loads wait neither for each other nor for stores.
  template <int Most, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION Sum add_up(const Sum* terms, int count, const Visit& visit) const {
    constexpr int ahead = sizeof(Sum) <= 8 ? Most : 1;
    Sum sum = terms[0];
    visit(0, sum);
    KUFUNC_DO_NOT_UNROLL
    for (int first = 1; first < count; first += ahead) {
      Kokkos::Array<Slot<Sum>, ahead> values;
      KUFUNC_UNROLL
      for (int i = 0; i < ahead; ++i) {
        if (first + i < count) values[i] = terms[first + i];
      }
      KUFUNC_UNROLL
      for (int i = 0; i < ahead; ++i) {
        if (first + i >= count) continue;
        sum = fold_(sum, values[i].value);
        visit(first + i, sum);
      }
    }
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum scan_in_place(Sum* sums, int count) const {
    return add_up<8>(sums, count, [&](int i, const Sum& sum) { sums[i] = sum; });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void scan_tile(const Team& team, const Work& work, std::int64_t term,
                                             Sum* tile) const {
    constexpr int ahead = longest_run<Sum> > 1 ? longest_run<Sum> - 1 : 1;
    const int count = count_from(work, term);
    const bool is_one_run = shape_.lane_bits == 0 && !has_chunks_;
    if (!is_one_run) {
      for_each_run(team, work, count, tile, [&](int line, int lane, const Sum* run, int length) {
        work.runs[(line << shape_.lane_bits) + lane] =
            add_up<ahead>(run, length, [](int /*i*/, const Sum& /*sum*/) {});
      });
      team.team_barrier();
      scan_runs(team, work, term,
                count == shape_.chunk() ? 1 << shape_.lane_bits : (count - 1) / shape_.run + 1);
      if (finds_totals_) return;
      team.team_barrier();
    }
    for_each_run(team, work, count, tile, [&](int line, int lane, Sum* run, int length) {
      scan_run(work, line, lane, is_one_run ? seed_of(work, line) : work.bases[line], run, length);
    });
  }

  /// Scans a run in registers, and puts each carry before it in turn, the innermost first.
  KOKKOS_FORCEINLINE_FUNCTION void scan_run(const Work& work, int line, int lane,
                                            const Partial<Sum>& base, Sum* run, int length) const {
    Kokkos::Array<Slot<Sum>, longest_run<Sum>> sums;
    const auto for_each_sum = [&](const auto& visit) {
      KUFUNC_UNROLL
      for (int i = 0; i < longest_run<Sum>; ++i) {
        if (i < length) visit(i);
      }
    };
    for_each_sum([&](int i) { sums[i] = run[i]; });
    for_each_sum([&](int i) {
      if (i > 0) sums[i] = fold_(sums[i - 1].value, sums[i].value);
    });

    const int thread = (line << shape_.lane_bits) + lane;
    constexpr int levels_in_part = 3;
    KUFUNC_DO_NOT_UNROLL
    for (int level = 0;
         level < levels_in_part || totals_.has_level(work.part, level - levels_in_part); ++level) {
      Partial<Sum> carry;
      if (level == 0) {
        if (lane % group > 0) carry = {work.runs[thread - 1], true};
      } else if (level == 1) {
        if (lane >= group) carry = {work.groups[thread / group - 1], true};
      } else if (level == 2) {
        carry = base;
      } else if (const Sum* const parts =
                     totals_.carry(work.first_line + line, work.part, level - levels_in_part)) {
        carry = {*parts, true};
      }
      if (carry.is_set) for_each_sum([&](int i) { sums[i] = fold_(carry.value(), sums[i].value); });
    }
    for_each_sum([&](int i) { run[i] = sums[i].value; });
  }

  /// Scans the runs' sums in groups, and then the groups, and carries each line's total on.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void scan_runs(const Team& team, const Work& work, std::int64_t term,
                                             int lanes) const {
    const bool has_groups = shape_.lane_bits > group_bits;
    if (has_groups) {
      share_in_team(team, work.lines << (shape_.lane_bits - group_bits), [&](int own) {
        const int left = lanes - (own * group & ((1 << shape_.lane_bits) - 1));
        if (left > 0)
          work.groups[own] =
              scan_in_place(work.runs + own * std::ptrdiff_t{group}, Kokkos::min(left, int{group}));
      });
      team.team_barrier();
    }
    share_in_team(team, work.lines, [&](int line) {
      const int first = line << shape_.lane_bits;
      const Sum total = scan_in_place(has_groups ? work.groups + first / group : work.runs + first,
                                      has_groups ? (lanes - 1) / group + 1 : lanes);
      Partial<Sum> carried = term == work.range.begin ? seed_of(work, line) : work.carries[line];
      work.bases[line] = carried;
      carried.add(fold_, total);
      if (has_chunks_) work.carries[line] = carried;
      if (finds_totals_)
        totals_.totals[(work.first_line + line) * shape_.parts + work.part] = carried.value();
    });
  }

  /// Only the first part of a line has one.
  KOKKOS_FORCEINLINE_FUNCTION Partial<Sum> seed_of(const Work& work, int line) const {
    return work.part == 0 ? seeds_.of(fold_, lineup_, work.first_line + line) : Partial<Sum>{};
  }

  F fold_;
  ReaderFor<Stored> reader_;
  ReductionLayout lineup_;
  Seeds<F> seeds_;
  ScanShape shape_;
  Divider strips_;
  Divider parts_;
  PartTotals<F> totals_;
  bool finds_totals_;
  int pitch_;
  Divider by_pitch_;
  int tile_size_;
  bool has_chunks_;
  BlockWalk loads_;
  BlockWalk stores_;
};

template <class Stored, class Space, Fold F>
void scan_on_device(const Space& exec, const F& fold, Reduction scan) {
  using Sum = F::Sum;
  const ScanShape shape = shape_scan(scan, longest_run<Sum>, sizeof(Partial<Sum>));
  if constexpr (std::floating_point<Sum> && !is_computed<Stored>) {
    if (StripKernel<F>::takes(scan, shape)) return StripKernel<F>::launch(exec, fold, scan, shape);
  }
  const Workspace workspace(
      &exec, shape.parts > 1 ? scan.lines.size() * shape.parts * std::int64_t{sizeof(Sum)} : 0);
  auto* const totals = reinterpret_cast<Sum*>(workspace.data());
  if (shape.parts > 1) {
    ScanKernel<F, Stored>::launch(exec, fold, scan, shape, totals, true);
    PartTotals<F>{fold, totals, shape.parts}.launch(exec, scan);
  }
  ScanKernel<F, Stored>::launch(exec, fold, scan, shape, totals, false);
}

}  // namespace kufunc::detail
