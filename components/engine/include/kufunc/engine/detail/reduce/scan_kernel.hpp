#pragma once

#include <kufunc/engine/detail/device/block_walk.hpp>
#include <kufunc/engine/detail/reduce/reduce_kernel.hpp>

// A reorderable scan on a device. A team takes some lines through scratch a chunk at a time, and
// fetches the next while it works. Each thread scans a run of terms, and then adds to them what the
// runs before it came to. Unlike a look-back between teams, this has one order on every run.
namespace kufunc::detail {

template <Fold F, class Stored>
class ScanKernel {
  using Sum = F::Sum;
  static constexpr int group_bits = 4;
  // Two chunks, whose lines are padded, and the sums of the runs and of the groups of runs.
  static constexpr std::size_t most_scratch_bytes =
      2 * (team_threads * std::max<std::size_t>(60, sizeof(Sum)) + 32 * sizeof(Sum)) +
      (team_threads + 128) * sizeof(Partial<Sum>);

 public:
  /// `totals` holds, for each line and part, the sum up to the end of that part.
  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& scan,
                     const ScanShape& shape, const std::byte* totals) {
    const ScanKernel kernel(fold, scan, shape, totals);
    const std::int64_t teams =
        kernel.strips_.divisor() * shape.parts * (scan.lines.size() / scan.lines.run());
    launch_kernel(kernel_label(scan.name, "scan"),
                  team_policy(exec, teams, scratch_level_for<Space, most_scratch_bytes>,
                              kernel.scratch_bytes()),
                  kernel);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    constexpr int level = scratch_level_for<typename Team::execution_space, most_scratch_bytes>;
    Work work = locate(static_cast<std::uint32_t>(team.league_rank()),
                       team_bytes<level>(team, scratch_bytes()));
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
      team.team_barrier();
      const std::int64_t start = work.results + term * lineup_.terms.stride(track::results);
      stores_(team, {1, work.lines, count_from(work, term)},
              [&](std::int64_t to, int from) { write(lineup_.results, start + to, tile[from]); });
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
    Partial<Sum>* runs;     ///< for each thread
    Partial<Sum>* groups;   ///< for each 16 lanes of a line, what precedes them
    Partial<Sum>* carries;  ///< for each line, this part's earlier chunks; unused with only one
    Sum* tiles;
  };

  ScanKernel(const F& fold, const Reduction& scan, const ScanShape& shape, const std::byte* totals)
      : fold_(fold),
        lineup_(scan),
        seeds_(fold, scan),
        shape_(shape),
        strips_(divide_up<std::int64_t>(scan.lines.run(), 1 << shape.line_bits)),
        parts_(shape.parts),
        totals_(reinterpret_cast<const Partial<Sum>*>(totals)),
        pitch_(shape.chunk() | 1),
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

  KOKKOS_FORCEINLINE_FUNCTION int group_count() const {
    return 1 << (team_bits - Kokkos::min(shape_.lane_bits, int{group_bits}));
  }
  KOKKOS_FORCEINLINE_FUNCTION int carry_count() const {
    return has_chunks_ ? 1 << shape_.line_bits : 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION std::size_t scratch_bytes() const {
    return static_cast<std::size_t>(team_threads + group_count() + carry_count()) *
               sizeof(Partial<Sum>) +
           static_cast<std::size_t>(has_chunks_ ? 2 * tile_size_ : tile_size_) * sizeof(Sum);
  }

  KOKKOS_FORCEINLINE_FUNCTION Work locate(std::uint32_t index, std::byte* scratch) const {
    const Tracks& lines = lineup_.lines;
    const std::int64_t in_run = std::int64_t{strips_.split(index)} << shape_.line_bits;
    const std::uint32_t part = parts_.split(index);
    const std::int64_t first = index * lines.run() + in_run;
    const std::int64_t begin = part * shape_.part_length;
    auto* const runs = reinterpret_cast<Partial<Sum>*>(scratch);
    Partial<Sum>* const carries = runs + team_threads + group_count();
    return {
        first,
        static_cast<int>(Kokkos::min<std::int64_t>(1 << shape_.line_bits, lines.run() - in_run)),
        part,
        {begin, Kokkos::min(begin + shape_.part_length, lineup_.terms.size())},
        lines.offset(track::values, first),
        lines.offset(track::results, first),
        runs,
        runs + team_threads,
        carries,
        reinterpret_cast<Sum*>(carries + carry_count())};
  }

  KOKKOS_FORCEINLINE_FUNCTION int count_from(const Work& work, std::int64_t term) const {
    return static_cast<int>(Kokkos::min<std::int64_t>(shape_.chunk(), work.range.end - term));
  }

  template <int Level, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const Team& team, const Work& work, std::int64_t term,
                                         Sum* tile) const {
    const AnyData values{
        lineup_.values.data + (work.values + term * lineup_.terms.stride(track::values)),
        lineup_.values.dtype};
    const BlockWalk::Counts counts{1, work.lines, count_from(work, term)};
    if (Level == 0 && values.holds<Sum>()) {
      loads_(team, counts, [&](std::int64_t from, int to) {
        start_prefetch(*reinterpret_cast<const Sum*>(values.data + from), tile[to]);
      });
    } else {
      loads_(team, counts,
             [&](std::int64_t from, int to) { tile[to] = read<Sum, Stored>(values, from); });
    }
  }

  /// Calls `visit(thread, first term, number of terms)` for each thread's run.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_run(const Team& team, const Work& work, int count,
                                                Sum* tile, const Visit& visit) const {
    share_in_team(team, work.lines << shape_.lane_bits, [&](int thread) {
      const int start = (thread & ((1 << shape_.lane_bits) - 1)) * shape_.run;
      visit(thread, tile + ((thread >> shape_.lane_bits) * pitch_ + start),
            Kokkos::min(shape_.run, count - start));
    });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void scan_tile(const Team& team, const Work& work, std::int64_t term,
                                             Sum* tile) const {
    const int count = count_from(work, term);
    const int lanes_bits = Kokkos::min(shape_.lane_bits, int{group_bits});
    const int groups_bits = shape_.lane_bits - lanes_bits;

    for_each_run(team, work, count, tile, [&](int thread, Sum* run, int length) {
      Partial<Sum> sum;
      KUFUNC_UNROLL_BY(3)
      for (int i = 0; i < length; ++i) {
        sum.add(fold_, run[i]);
        run[i] = sum.value();
      }
      work.runs[thread] = sum;
    });
    team.team_barrier();
    share_in_team(team, work.lines << groups_bits, [&](int group) {
      work.groups[group] = scan_exclusive(work.runs + (group << lanes_bits), 1 << lanes_bits, {});
    });
    team.team_barrier();
    share_in_team(team, work.lines, [&](int line) {
      carry(work, term, line, work.groups + (line << groups_bits), 1 << groups_bits);
    });
    team.team_barrier();
    for_each_run(team, work, count, tile, [&](int thread, Sum* run, int length) {
      Partial<Sum> before = work.groups[thread >> lanes_bits];
      before.merge(fold_, work.runs[thread]);
      if (!before.is_set) return;
      KUFUNC_UNROLL_BY(3)
      for (int i = 0; i < length; ++i) run[i] = fold_(before.value(), run[i]);
    });
  }

  /// Replaces each sum with `base` plus those before it. Returns the total of the sums alone.
  KOKKOS_FORCEINLINE_FUNCTION Partial<Sum> scan_exclusive(Partial<Sum>* sums, int count,
                                                          const Partial<Sum>& base) const {
    Partial<Sum> total;
    KUFUNC_UNROLL_BY(2)
    for (int i = 0; i < count; ++i) {
      Partial<Sum> before = base;
      before.merge(fold_, total);
      total.merge(fold_, sums[i]);
      sums[i] = before;
    }
    return total;
  }

  /// The part's own carry is kept apart from the larger sum before it, which would round it off.
  KOKKOS_FORCEINLINE_FUNCTION void carry(const Work& work, std::int64_t term, int line,
                                         Partial<Sum>* groups, int count) const {
    const std::int64_t number = work.first_line + line;
    Partial<Sum> carried;
    if (term != work.range.begin) carried = work.carries[line];
    Partial<Sum> base = work.part == 0 ? seeds_.of(fold_, lineup_, number)
                                       : totals_[number * shape_.parts + work.part - 1];
    base.merge(fold_, carried);
    carried.merge(fold_, scan_exclusive(groups, count, base));
    if (has_chunks_) work.carries[line] = carried;
  }

  F fold_;
  Lineup lineup_;
  Seeds<F> seeds_;
  ScanShape shape_;
  Divider strips_;
  Divider parts_;
  const Partial<Sum>* totals_;
  int pitch_;
  int tile_size_;
  bool has_chunks_;
  BlockWalk loads_;
  BlockWalk stores_;
};

template <class Stored, class Space, Fold F>
void scan_on_device(const Space& exec, const F& fold, Reduction scan) {
  using Sum = F::Sum;
  constexpr std::size_t partial_size = sizeof(Partial<Sum>);
  const ScanShape shape = shape_scan(scan, sizeof(Sum), partial_size);
  const Workspace totals(
      &exec, shape.parts > 1 ? scan.lines.size() * shape.parts * std::int64_t{partial_size} : 0);
  if (shape.parts > 1) {
    ReduceShape by_parts = shape_reduction(scan, partial_size);
    by_parts.parts = shape.parts;
    by_parts.part_length = shape.part_length;
    ReduceKernel<F, Stored>::launch(exec, fold, scan, by_parts, totals.data(), false);

    // A Partial starts with its sum, so these can be scanned in place as an array of sums.
    Reduction next = over_parts(scan, totals.data(), shape.parts, partial_size);
    next.results = next.values = {totals.data(), dtype_of<Sum>};
    next.lines.make_dense(track::results, shape.parts * std::int64_t{partial_size});
    scan_on_device<Stored>(exec, fold, next);
  }
  ScanKernel<F, Stored>::launch(exec, fold, scan, shape, totals.data());
}

}  // namespace kufunc::detail
