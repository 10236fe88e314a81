#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/scan/scan_schedule.hpp>

namespace kufunc::detail {

/// Scans many interleaved rows, which a warp can read in order without passing them through
/// scratch. A thread totals its run of a chunk and, after a barrier, reads it again from cache to
/// scan it.
template <Fold F>
class InterleavedScanKernel {
  using Accumulator = F::Accumulator;
  static constexpr int run = DeviceTuning::Scan::interleaved_run_bytes / sizeof(Accumulator);
  /// Scratch has each thread's total and each row's carry, in two sets for alternate chunks.
  static constexpr std::size_t scratch_bytes = sizeof(Accumulator) * 4 * team_threads;

 public:
  static bool takes(const Reduction& scan, const ScanShape& shape) {
    return shape.parts == 1 && shape.lane_bits >= 1 &&
           shape.lane_bits <= DeviceTuning::Scan::max_interleaved_lane_bits &&
           scan.rows_interleave() && scan.values.holds<Accumulator>() &&
           scan.results.holds<Accumulator>();
  }

  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& scan,
                     const ScanShape& shape) {
    const InterleavedScanKernel kernel(fold, scan, shape);
    const std::int64_t teams = kernel.tiles_.divisor() * (scan.rows.size() / scan.rows.run());
    launch_kernel(kernel_label(scan.name, "interleaved"), team_policy<scratch_bytes>(exec, teams),
                  kernel);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    auto* const scratch = reinterpret_cast<Accumulator*>(team_scratch<scratch_bytes>(team));
    const FoldIndexer& rows = layout_.rows;
    auto rest = static_cast<std::uint32_t>(team.league_rank());
    const std::int64_t in_run = std::int64_t{tiles_.split(rest)} << row_bits_;
    const std::int64_t first = rest * rows.run() + in_run;
    const RowTile tile{
        first, static_cast<int>(Kokkos::min<std::int64_t>(1 << row_bits_, rows.run() - in_run)),
        layout_.values.data + rows.offset(fold_operand::values, first),
        layout_.results.data + rows.offset(fold_operand::results, first)};

    const auto elements = static_cast<int>(layout_.elements.size());
    for (int element = 0, set = 0; element < elements;
         element += run * (team_threads >> row_bits_), set = 2 * team_threads - set) {
      Accumulator* const accs = scratch + set;
      for_each_run(team, tile, element,
                   [&](int thread, int /*row*/, int /*start*/, const Run& values, int count) {
                     accs[thread] = scan_run(values, count, [](const Accumulator& /*acc*/) {});
                   });
      team.team_barrier();
      for_each_run(
          team, tile, element, [&](int thread, int row, int start, const Run& values, int count) {
            Partial<Accumulator> earlier;
            for (int other = row; other < thread; other += 1 << row_bits_)
              earlier.add(fold_, accs[other]);
            const Partial<Accumulator> carried =
                element == 0 ? initials_.of(fold_, layout_, tile.first_row + row)
                             : Partial<Accumulator>{accs[team_threads + row], true};
            // The carries are nested, for the reason that scan_kernel.hpp gives.
            Accumulator running{};
            std::byte* to = tile.results + (row * rows.stride(fold_operand::results) +
                                            start * layout_.elements.stride(fold_operand::results));
            scan_run(values, count, [&](const Accumulator& acc) {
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
  using Run = Kokkos::Array<Accumulator, run>;

  struct RowTile {
    std::int64_t first_row;
    int rows;
    const std::byte* values;
    std::byte* results;
  };

  InterleavedScanKernel(const F& fold, const Reduction& scan, const ScanShape& shape)
      : fold_(fold),
        layout_(scan),
        initials_(fold, scan),
        row_bits_(shape.row_bits),
        tiles_(ceil_div<std::int64_t>(scan.rows.run(), 1 << shape.row_bits)) {}

  /// Calls `visit(thread, row, first element, elements, their number)` for each run that has any.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_run(const Team& team, const RowTile& tile, int element,
                                                const Visit& visit) const {
    share_in_team(team, team_threads, [&](int thread) {
      const int row = thread & ((1 << row_bits_) - 1);
      const int start = element + (thread >> row_bits_) * run;
      const int count = static_cast<int>(layout_.elements.size()) - start;
      if (row >= tile.rows || count <= 0) return;
      const std::int64_t step = layout_.elements.stride(fold_operand::values);
      const std::byte* from =
          tile.values + (row * layout_.rows.stride(fold_operand::values) + start * step);
      Run values{};
      KUFUNC_UNROLL
      for (int i = 0; i < run; ++i, from += step) {
        if (i < count) values[i] = *reinterpret_cast<const Accumulator*>(from);
      }
      visit(thread, row, start, values, count);
    });
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION Accumulator scan_run(const Run& values, int count,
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
  Divider tiles_;
};

}  // namespace kufunc::detail
