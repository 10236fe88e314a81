#pragma once

#include <kufunc/backend/device_prefetch.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/engine/layout/block_walk.hpp>
#include <kufunc/engine/reduce/row_elements.hpp>
#include <kufunc/engine/scan/part_totals.hpp>
#include <kufunc/engine/scan/strip_kernel.hpp>

// A reorderable scan on a device. A team takes some rows through scratch a chunk at a time, and
// fetches the next while it works. Each thread sums a run of elements, and then scans it from what
// the runs before it came to. Unlike a look-back between teams, this has one order on every run.
//
// A result is `parts + (chunks + (groups + (runs + s)))`, where `s` runs through the thread's
// elements and each other name is the accumulator of what precedes at that level. Every carry is
// one of the brackets of the result before it, bit for bit. So a result differs from the one before
// only by its own element: a zero changes nothing, and a positive element never lowers it. Adding
// the carries to each other first would save work, but lose that.
namespace kufunc::detail {

template <Fold F, class Stored>
class ScanKernel {
  using Element = F::Element;
  using Accumulator = F::Accumulator;
  using Result = F::Result;
  /// The square root of a team, so that both levels of adding the threads' accumulators are equally
  /// short.
  static constexpr int group_bits = 4;
  static constexpr int group = 1 << group_bits;
  static constexpr int accumulator_count =
      team_threads + team_threads / group;  ///< of runs and of groups
  static constexpr std::size_t max_scratch_bytes =
      (2 * (team_threads * longest_run<Accumulator> + 32) + accumulator_count) *
          sizeof(Accumulator) +
      team_threads * sizeof(Partial<Accumulator>);

 public:
  /// With `finds_totals` it gives no results, and leaves the total of each part instead.
  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& scan,
                     const ScanShape& shape, Accumulator* totals, bool finds_totals) {
    const ScanKernel kernel(fold, scan, shape, totals, finds_totals);
    const std::int64_t teams =
        kernel.strips_.divisor() * shape.parts * (scan.rows.size() / scan.rows.run());
    launch_kernel(kernel_label(scan.name, finds_totals ? "totals" : "scan"),
                  team_policy<max_scratch_bytes>(exec, teams, kernel.scratch_bytes()), kernel);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    constexpr int level = scratch_level_for<typename Team::execution_space, max_scratch_bytes>;
    // The totals are found from the end, so that the scan starts with what is still in the cache.
    const int index =
        finds_totals_ ? team.league_size() - 1 - team.league_rank() : team.league_rank();
    Work work = locate(static_cast<std::uint32_t>(index),
                       team_scratch<max_scratch_bytes>(team, scratch_bytes()));
    fetch<level>(team, work, work.range.begin, work.tiles);
    int buffer = 0;
    for (std::int64_t element = work.range.begin; element < work.range.end;
         element += shape_.chunk()) {
      Accumulator* const tile = work.tiles + buffer;
      buffer = tile_size_ - buffer;
      finish_prefetches();
      team.team_barrier();
      if (element + shape_.chunk() < work.range.end)
        fetch<level>(team, work, element + shape_.chunk(), work.tiles + buffer);
      scan_tile(team, work, element, tile);
      if (finds_totals_) continue;
      team.team_barrier();
      store(team, work, element, tile);
    }
  }

 private:
  struct Work {
    std::int64_t first_row;
    int rows;
    std::uint32_t part;
    ElementRange range;
    std::int64_t values;
    std::int64_t results;
    Partial<Accumulator>*
        bases;  ///< for each row, the part's earlier chunks, after any initial value
    Partial<Accumulator>* carries;  ///< the same, for the next chunk
    Accumulator* runs;              ///< for each thread
    Accumulator* groups;
    Accumulator* tiles;
  };

  ScanKernel(const F& fold, const Reduction& scan, const ScanShape& shape, Accumulator* totals,
             bool finds_totals)
      : fold_(fold),
        reader_(scan.fused),
        layout_(scan),
        initials_(fold, scan),
        shape_(shape),
        strips_(ceil_div<std::int64_t>(scan.rows.run(), 1 << shape.row_bits)),
        parts_(shape.parts),
        totals_{fold, totals, shape.parts},
        finds_totals_(finds_totals),
        pitch_(shape.chunk() | 1),
        by_pitch_(pitch_),
        tile_size_(pitch_ << shape.row_bits),
        has_chunks_(shape.part_length > shape.chunk()),
        loads_(walk(scan, fold_operand::values)),
        stores_(walk(scan, fold_operand::results)) {}

  BlockWalk walk(const Reduction& scan, std::size_t array) const {
    const std::int64_t rows = std::min<std::int64_t>(1 << shape_.row_bits, scan.rows.run());
    const std::int64_t elements = std::min<std::int64_t>(shape_.chunk(), scan.elements.size());
    return {{{{1, 0, 0},
              {rows, scan.rows.stride(array), pitch_},
              {elements, scan.elements.stride(array), 1}}},
            team_threads};
  }

  KOKKOS_FORCEINLINE_FUNCTION int base_count() const { return team_threads >> shape_.lane_bits; }
  KOKKOS_FORCEINLINE_FUNCTION int carry_count() const { return has_chunks_ ? base_count() : 0; }
  KOKKOS_FORCEINLINE_FUNCTION std::size_t scratch_bytes() const {
    return static_cast<std::size_t>(base_count() + carry_count()) * sizeof(Partial<Accumulator>) +
           static_cast<std::size_t>(accumulator_count +
                                    (has_chunks_ ? 2 * tile_size_ : tile_size_)) *
               sizeof(Accumulator);
  }

  KOKKOS_FORCEINLINE_FUNCTION Work locate(std::uint32_t index, std::byte* scratch) const {
    const FoldIndexer& rows = layout_.rows;
    const std::int64_t in_run = std::int64_t{strips_.split(index)} << shape_.row_bits;
    const std::uint32_t part = parts_.split(index);
    const std::int64_t first = index * rows.run() + in_run;
    const std::int64_t begin = part * shape_.part_length;
    auto* const bases = reinterpret_cast<Partial<Accumulator>*>(scratch);
    auto* const runs = reinterpret_cast<Accumulator*>(bases + base_count() + carry_count());
    return {first,
            static_cast<int>(Kokkos::min<std::int64_t>(1 << shape_.row_bits, rows.run() - in_run)),
            part,
            {begin, Kokkos::min(begin + shape_.part_length, layout_.elements.size())},
            rows.offset(fold_operand::values, first),
            rows.offset(fold_operand::results, first),
            bases,
            bases + base_count(),
            runs,
            runs + team_threads,
            runs + accumulator_count};
  }

  KOKKOS_FORCEINLINE_FUNCTION int count_from(const Work& work, std::int64_t element) const {
    return static_cast<int>(Kokkos::min<std::int64_t>(shape_.chunk(), work.range.end - element));
  }

  template <int Level, class Team>
    requires is_computed<Stored>
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const Team& team, const Work& work, std::int64_t element,
                                         Accumulator* tile) const {
    const int across = layout_.rows.origin();
    const int along = layout_.elements.origin();
    const auto corner = reader_.moved(reader_.moved(reader_.origin(), layout_.rows, work.first_row),
                                      along, element);
    loads_(team, {1, work.rows, count_from(work, element)}, [&](std::int64_t /*from*/, int to) {
      auto row = static_cast<std::uint32_t>(to);
      const std::uint32_t in_row = by_pitch_.split(row);
      tile[to] = fold_.map(
          reader_(reader_.load(reader_.moved(reader_.moved(corner, across, row), along, in_row))),
          0);
    });
  }

  template <int Level, class Team>
    requires(!is_computed<Stored>)
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const Team& team, const Work& work, std::int64_t element,
                                         Accumulator* tile) const {
    const AnyData values{layout_.values.data + (work.values + element * layout_.elements.stride(
                                                                            fold_operand::values)),
                         layout_.values.dtype};
    const BlockWalk::Counts counts{1, work.rows, count_from(work, element)};
    if constexpr (Level == 0 && HomogeneousFold<F>) {
      if (values.holds<Accumulator>()) {
        return loads_(team, counts, [&](std::int64_t from, int to) {
          async_copy(*reinterpret_cast<const Accumulator*>(values.data + from), tile[to]);
        });
      }
    }
    loads_(team, counts, [&](std::int64_t from, int to) {
      tile[to] = fold_.map(read<Element, Stored>(values, from), 0);
    });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Team& team, const Work& work, std::int64_t element,
                                         const Accumulator* tile) const {
    const AnyData results{
        layout_.results.data +
            (work.results + element * layout_.elements.stride(fold_operand::results)),
        layout_.results.dtype};
    const BlockWalk::Counts counts{1, work.rows, count_from(work, element)};
    if (results.holds<Result>()) {
      stores_(team, counts, [&](std::int64_t to, int from) {
        *reinterpret_cast<Result*>(results.data + to) = fold_.finish(tile[from]);
      });
    } else {
      stores_(team, counts,
              [&](std::int64_t to, int from) { write(results, to, fold_.finish(tile[from])); });
    }
  }

  /// Calls `visit(row, lane, first element, number of elements)` for each run that has any.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_run(const Team& team, const Work& work, int count,
                                                Accumulator* tile, const Visit& visit) const {
    share_in_team(team, work.rows << shape_.lane_bits, [&](int thread) {
      const int row = thread >> shape_.lane_bits;
      const int lane = thread & ((1 << shape_.lane_bits) - 1);
      const int start = lane * shape_.run;
      if (start < count)
        visit(row, lane, tile + (row * pitch_ + start), Kokkos::min(shape_.run, count - start));
    });
  }

  /// Calls `visit(i, acc of the first i + 1)`, and returns the last accumulator. It loads several
  /// ahead, so that loads wait neither for each other nor for stores.
  template <int Most, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION Accumulator add_up(const Accumulator* elements, int count,
                                                 const Visit& visit) const {
    constexpr int ahead = sizeof(Accumulator) <= 8 ? Most : 1;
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
        acc = fold_(acc, values[i].value);
        visit(first + i, acc);
      }
    }
    return acc;
  }

  KOKKOS_FORCEINLINE_FUNCTION Accumulator scan_in_index(Accumulator* accs, int count) const {
    return add_up<8>(accs, count, [&](int i, const Accumulator& acc) { accs[i] = acc; });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void scan_tile(const Team& team, const Work& work,
                                             std::int64_t element, Accumulator* tile) const {
    constexpr int ahead = longest_run<Accumulator> > 1 ? longest_run<Accumulator> - 1 : 1;
    const int count = count_from(work, element);
    const bool is_one_run = shape_.lane_bits == 0 && !has_chunks_;
    if (!is_one_run) {
      for_each_run(team, work, count, tile,
                   [&](int row, int lane, const Accumulator* run, int length) {
                     work.runs[(row << shape_.lane_bits) + lane] =
                         add_up<ahead>(run, length, [](int /*i*/, const Accumulator& /*acc*/) {});
                   });
      team.team_barrier();
      scan_runs(team, work, element,
                count == shape_.chunk() ? 1 << shape_.lane_bits : (count - 1) / shape_.run + 1);
      if (finds_totals_) return;
      team.team_barrier();
    }
    for_each_run(team, work, count, tile, [&](int row, int lane, Accumulator* run, int length) {
      scan_run(work, row, lane, is_one_run ? initial_of(work, row) : work.bases[row], run, length);
    });
  }

  /// Scans a run in registers, and puts each carry before it in turn, the innermost first.
  KOKKOS_FORCEINLINE_FUNCTION void scan_run(const Work& work, int row, int lane,
                                            const Partial<Accumulator>& base, Accumulator* run,
                                            int length) const {
    Kokkos::Array<Slot<Accumulator>, longest_run<Accumulator>> accs;
    const auto for_each_sum = [&](const auto& visit) {
      KUFUNC_UNROLL
      for (int i = 0; i < longest_run<Accumulator>; ++i) {
        if (i < length) visit(i);
      }
    };
    for_each_sum([&](int i) { accs[i] = run[i]; });
    for_each_sum([&](int i) {
      if (i > 0) accs[i] = fold_(accs[i - 1].value, accs[i].value);
    });

    const int thread = (row << shape_.lane_bits) + lane;
    constexpr int levels_in_part = 3;
    KUFUNC_DO_NOT_UNROLL
    for (int level = 0;
         level < levels_in_part || totals_.has_level(work.part, level - levels_in_part); ++level) {
      Partial<Accumulator> carry;
      if (level == 0) {
        if (lane % group > 0) carry = {work.runs[thread - 1], true};
      } else if (level == 1) {
        if (lane >= group) carry = {work.groups[thread / group - 1], true};
      } else if (level == 2) {
        carry = base;
      } else if (const Accumulator* const parts =
                     totals_.carry(work.first_row + row, work.part, level - levels_in_part)) {
        carry = {*parts, true};
      }
      if (carry.is_set) for_each_sum([&](int i) { accs[i] = fold_(carry.value(), accs[i].value); });
    }
    for_each_sum([&](int i) { run[i] = accs[i].value; });
  }

  /// Scans the runs' accumulators in groups, and then the groups, and carries each row's total on.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void scan_runs(const Team& team, const Work& work,
                                             std::int64_t element, int lanes) const {
    const bool has_groups = shape_.lane_bits > group_bits;
    if (has_groups) {
      share_in_team(team, work.rows << (shape_.lane_bits - group_bits), [&](int own) {
        const int left = lanes - (own * group & ((1 << shape_.lane_bits) - 1));
        if (left > 0)
          work.groups[own] =
              scan_in_index(work.runs + own * std::ptrdiff_t{group}, Kokkos::min(left, int{group}));
      });
      team.team_barrier();
    }
    share_in_team(team, work.rows, [&](int row) {
      const int first = row << shape_.lane_bits;
      const Accumulator total =
          scan_in_index(has_groups ? work.groups + first / group : work.runs + first,
                        has_groups ? (lanes - 1) / group + 1 : lanes);
      Partial<Accumulator> carried =
          element == work.range.begin ? initial_of(work, row) : work.carries[row];
      work.bases[row] = carried;
      carried.add(fold_, total);
      if (has_chunks_) work.carries[row] = carried;
      if (finds_totals_)
        totals_.totals[(work.first_row + row) * shape_.parts + work.part] = carried.value();
    });
  }

  /// Only the first part of a row has one.
  KOKKOS_FORCEINLINE_FUNCTION Partial<Accumulator> initial_of(const Work& work, int row) const {
    return work.part == 0 ? initials_.of(fold_, layout_, work.first_row + row)
                          : Partial<Accumulator>{};
  }

  F fold_;
  ReaderFor<Stored> reader_;
  ReductionLayout layout_;
  InitialValues<F> initials_;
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
  using Accumulator = F::Accumulator;
  const ScanShape shape = shape_scan(scan, longest_run<Accumulator>, sizeof(Partial<Accumulator>));
  if constexpr (std::floating_point<Accumulator> && !is_computed<Stored>) {
    if (StripKernel<F>::takes(scan, shape)) return StripKernel<F>::launch(exec, fold, scan, shape);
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
