#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/engine/reduce/reduce_schedule.hpp>

namespace kufunc::detail {

/// A scan of many interleaved rows, which a warp can read in order without passing them through
/// scratch. A thread sums a run of elements, and after a barrier reads them again, from cache, to
/// scan.
template <Fold F>
class StripKernel {
  using Accumulator = F::Accumulator;
  /// A team's chunk is then 16 KiB, which the first-level cache holds until the second reading.
  static constexpr int run = 64 / sizeof(Accumulator);
  /// Two sets, for alternate chunks, of each thread's accumulator and each row's carry.
  static constexpr std::size_t scratch_bytes = sizeof(Accumulator) * 4 * team_threads;

 public:
  static bool takes(const Reduction& scan, const ScanShape& shape) {
    return shape.parts == 1 && shape.lane_bits >= 1 && shape.lane_bits <= 5 &&
           scan.rows_interleave() && scan.values.holds<Accumulator>() &&
           scan.results.holds<Accumulator>();
  }

  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& scan,
                     const ScanShape& shape) {
    const StripKernel kernel(fold, scan, shape);
    const std::int64_t teams = kernel.strips_.divisor() * (scan.rows.size() / scan.rows.run());
    launch_kernel(kernel_label(scan.name, "strips"), team_policy<scratch_bytes>(exec, teams),
                  kernel);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    auto* const scratch = reinterpret_cast<Accumulator*>(team_scratch<scratch_bytes>(team));
    const FoldIndexer& rows = layout_.rows;
    auto rest = static_cast<std::uint32_t>(team.league_rank());
    const std::int64_t in_run = std::int64_t{strips_.split(rest)} << row_bits_;
    const std::int64_t first = rest * rows.run() + in_run;
    const Strip strip{
        first, static_cast<int>(Kokkos::min<std::int64_t>(1 << row_bits_, rows.run() - in_run)),
        layout_.values.data + rows.offset(fold_operand::values, first),
        layout_.results.data + rows.offset(fold_operand::results, first)};

    const auto elements = static_cast<int>(layout_.elements.size());
    for (int element = 0, set = 0; element < elements;
         element += run * (team_threads >> row_bits_), set = 2 * team_threads - set) {
      Accumulator* const accs = scratch + set;
      for_each_run(team, strip, element,
                   [&](int thread, int /*row*/, int /*start*/, const Elements& values, int count) {
                     accs[thread] = add_up(values, count, [](const Accumulator& /*acc*/) {});
                   });
      team.team_barrier();
      for_each_run(team, strip, element,
                   [&](int thread, int row, int start, const Elements& values, int count) {
                     Partial<Accumulator> earlier;
                     for (int other = row; other < thread; other += 1 << row_bits_)
                       earlier.add(fold_, accs[other]);
                     const Partial<Accumulator> carried =
                         element == 0 ? initials_.of(fold_, layout_, strip.first_row + row)
                                      : Partial<Accumulator>{accs[team_threads + row], true};
                     // The carries are nested, for the reason that scan_kernel.hpp gives.
                     Accumulator running{};
                     std::byte* to =
                         strip.results + (row * rows.stride(fold_operand::results) +
                                          start * layout_.elements.stride(fold_operand::results));
                     add_up(values, count, [&](const Accumulator& acc) {
                       running = earlier.is_set ? fold_(earlier.value(), acc) : acc;
                       if (carried.is_set) running = fold_(carried.value(), running);
                       *reinterpret_cast<Accumulator*>(to) = running;
                       to += layout_.elements.stride(fold_operand::results);
                     });
                     if (thread - row == team_threads - (1 << row_bits_))
                       scratch[3 * team_threads - set + row] = running;
                   });
    }
  }

 private:
  using Elements = Kokkos::Array<Accumulator, run>;

  struct Strip {
    std::int64_t first_row;
    int rows;
    const std::byte* values;
    std::byte* results;
  };

  StripKernel(const F& fold, const Reduction& scan, const ScanShape& shape)
      : fold_(fold),
        layout_(scan),
        initials_(fold, scan),
        row_bits_(shape.row_bits),
        strips_(ceil_div<std::int64_t>(scan.rows.run(), 1 << shape.row_bits)) {}

  /// Calls `visit(thread, row, first element, elements, their number)` for each run that has any.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_run(const Team& team, const Strip& strip, int element,
                                                const Visit& visit) const {
    share_in_team(team, team_threads, [&](int thread) {
      const int row = thread & ((1 << row_bits_) - 1);
      const int start = element + (thread >> row_bits_) * run;
      const int count = static_cast<int>(layout_.elements.size()) - start;
      if (row >= strip.rows || count <= 0) return;
      const std::int64_t step = layout_.elements.stride(fold_operand::values);
      const std::byte* from =
          strip.values + (row * layout_.rows.stride(fold_operand::values) + start * step);
      Elements values{};
      KUFUNC_UNROLL
      for (int i = 0; i < run; ++i, from += step) {
        if (i < count) values[i] = *reinterpret_cast<const Accumulator*>(from);
      }
      visit(thread, row, start, values, count);
    });
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION Accumulator add_up(const Elements& values, int count,
                                                 const Visit& visit) const {
    Accumulator acc = values[0];
    KUFUNC_UNROLL
    for (int i = 0; i < run; ++i) {
      if (i >= count) continue;
      if (i > 0) acc = fold_(acc, values[i]);
      visit(acc);
    }
    return acc;
  }

  F fold_;
  ReductionLayout layout_;
  InitialValues<F> initials_;
  int row_bits_;
  Divider strips_;
};

}  // namespace kufunc::detail
