#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/engine/reduce/reduce_schedule.hpp>

namespace kufunc::detail {

/// A scan of many interleaved lines, which a warp can read in order without passing them through
/// scratch. A thread sums a run of terms, and after a barrier reads them again, from cache, to
/// scan.
template <Fold F>
class StripKernel {
  using Sum = F::Sum;
  /// A team's chunk is then 16 KiB, which the first-level cache holds until the second reading.
  static constexpr int run = 64 / sizeof(Sum);
  /// Two sets, for alternate chunks, of each thread's sum and each line's carry.
  static constexpr std::size_t scratch_bytes = sizeof(Sum) * 4 * team_threads;

 public:
  static bool takes(const Reduction& scan, const ScanShape& shape) {
    return shape.parts == 1 && shape.lane_bits >= 1 && shape.lane_bits <= 5 &&
           scan.lines_interleave() && scan.values.holds<Sum>() && scan.results.holds<Sum>();
  }

  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& scan,
                     const ScanShape& shape) {
    const StripKernel kernel(fold, scan, shape);
    const std::int64_t teams = kernel.strips_.divisor() * (scan.lines.size() / scan.lines.run());
    launch_kernel(kernel_label(scan.name, "strips"), team_policy<scratch_bytes>(exec, teams),
                  kernel);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    auto* const scratch = reinterpret_cast<Sum*>(
        team_scratch_bytes<scratch_level_for<typename Team::execution_space, scratch_bytes>>(
            team, scratch_bytes));
    const Tracks& lines = lineup_.lines;
    auto rest = static_cast<std::uint32_t>(team.league_rank());
    const std::int64_t in_run = std::int64_t{strips_.split(rest)} << line_bits_;
    const std::int64_t first = rest * lines.run() + in_run;
    const Strip strip{
        first, static_cast<int>(Kokkos::min<std::int64_t>(1 << line_bits_, lines.run() - in_run)),
        lineup_.values.data + lines.offset(track::values, first),
        lineup_.results.data + lines.offset(track::results, first)};

    const auto terms = static_cast<int>(lineup_.terms.size());
    for (int term = 0, set = 0; term < terms;
         term += run * (team_threads >> line_bits_), set = 2 * team_threads - set) {
      Sum* const sums = scratch + set;
      for_each_run(team, strip, term,
                   [&](int thread, int /*line*/, int /*start*/, const Terms& values, int count) {
                     sums[thread] = add_up(values, count, [](const Sum& /*sum*/) {});
                   });
      team.team_barrier();
      for_each_run(
          team, strip, term, [&](int thread, int line, int start, const Terms& values, int count) {
            Partial<Sum> earlier;
            for (int other = line; other < thread; other += 1 << line_bits_)
              earlier.add(fold_, sums[other]);
            const Partial<Sum> carried = term == 0
                                             ? seeds_.of(fold_, lineup_, strip.first_line + line)
                                             : Partial<Sum>{sums[team_threads + line], true};
            // The carries are nested, for the reason that scan_kernel.hpp gives.
            Sum running{};
            std::byte* to = strip.results + (line * lines.stride(track::results) +
                                             start * lineup_.terms.stride(track::results));
            add_up(values, count, [&](const Sum& sum) {
              running = earlier.is_set ? fold_(earlier.value(), sum) : sum;
              if (carried.is_set) running = fold_(carried.value(), running);
              *reinterpret_cast<Sum*>(to) = running;
              to += lineup_.terms.stride(track::results);
            });
            if (thread - line == team_threads - (1 << line_bits_))
              scratch[3 * team_threads - set + line] = running;
          });
    }
  }

 private:
  using Terms = Kokkos::Array<Sum, run>;

  struct Strip {
    std::int64_t first_line;
    int lines;
    const std::byte* values;
    std::byte* results;
  };

  StripKernel(const F& fold, const Reduction& scan, const ScanShape& shape)
      : fold_(fold),
        lineup_(scan),
        seeds_(fold, scan),
        line_bits_(shape.line_bits),
        strips_(ceil_div<std::int64_t>(scan.lines.run(), 1 << shape.line_bits)) {}

  /// Calls `visit(thread, line, first term, terms, their number)` for each run that has any.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_run(const Team& team, const Strip& strip, int term,
                                                const Visit& visit) const {
    share_in_team(team, team_threads, [&](int thread) {
      const int line = thread & ((1 << line_bits_) - 1);
      const int start = term + (thread >> line_bits_) * run;
      const int count = static_cast<int>(lineup_.terms.size()) - start;
      if (line >= strip.lines || count <= 0) return;
      const std::int64_t step = lineup_.terms.stride(track::values);
      const std::byte* from =
          strip.values + (line * lineup_.lines.stride(track::values) + start * step);
      Terms values{};
      KUFUNC_UNROLL
      for (int i = 0; i < run; ++i, from += step) {
        if (i < count) values[i] = *reinterpret_cast<const Sum*>(from);
      }
      visit(thread, line, start, values, count);
    });
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION Sum add_up(const Terms& values, int count, const Visit& visit) const {
    Sum sum = values[0];
    KUFUNC_UNROLL
    for (int i = 0; i < run; ++i) {
      if (i >= count) continue;
      if (i > 0) sum = fold_(sum, values[i]);
      visit(sum);
    }
    return sum;
  }

  F fold_;
  ReductionLayout lineup_;
  Seeds<F> seeds_;
  int line_bits_;
  Divider strips_;
};

}  // namespace kufunc::detail
