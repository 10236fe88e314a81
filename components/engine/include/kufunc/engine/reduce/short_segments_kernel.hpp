#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/reduce/element_readers.hpp>
#include <kufunc/engine/reduce/reduce_schedule.hpp>

namespace kufunc::detail {

/// Reduces those segments of `reduceat` that need no SegmentTree, and leaves out the others. A few
/// neighbouring threads share a segment. ReduceKernel would spend more instructions on finding each
/// than on its elements.
template <Fold F, class Stored>
class ShortSegmentsKernel {
  using Tuning = DeviceTuning::Reduce;
  using Total = Partial<typename F::Accumulator>;
  static constexpr std::size_t scratch_bytes = team_threads * sizeof(Total);

 public:
  /// Other folds never have segments, or do not repay the time to compile it.
  static constexpr bool is_worthwhile = requires {
    requires F::is_binary_ufunc && !is_computed<Stored> &&
                 sizeof(typename F::Accumulator) <= Tuning::max_batched_bytes;
  };

  static bool takes(const Reduction& reduction) {
    return reduction.elements_per_row() < Tuning::min_long_segment &&
           reduction.values.holds<Stored>();
  }

  template <class Space>
  static void launch(const Space& exec, const F& fold, Reduction reduction) {
    const int lane_bits = shape_short_segments(reduction);
    const auto teams = ceil_div<std::int64_t>(reduction.rows.size(), team_threads >> lane_bits);
    launch_kernel(kernel_label(reduction.name, "short segments"),
                  team_policy<scratch_bytes>(exec, teams),
                  ShortSegmentsKernel(fold, reduction, lane_bits));
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    auto* const totals = reinterpret_cast<Total*>(team_scratch<scratch_bytes>(team));
    const std::int64_t first_row = std::int64_t{team.league_rank()} << (team_bits - lane_bits_);
    const auto rows = static_cast<int>(
        Kokkos::min<std::int64_t>(team_threads >> lane_bits_, layout_.rows.size() - first_row));
    share_in_team(team, rows << lane_bits_, [&](int thread) {
      totals[thread] = fold_lane(first_row + (thread >> lane_bits_), thread & (lanes() - 1));
    });
    if (lane_bits_ > 0) team.team_barrier();
    share_in_team(team, rows, [&](int row) {
      Total total = totals[row << lane_bits_];
      if (!total.is_set) return;
      KUFUNC_DO_NOT_UNROLL
      for (int lane = 1; lane < lanes(); ++lane)
        total.merge(fold_, totals[(row << lane_bits_) + lane]);
      write(layout_.results, layout_.rows.offset(fold_operand::results, first_row + row),
            fold_.finish(total.value()));
    });
  }

 private:
  ShortSegmentsKernel(const F& fold, const Reduction& reduction, int lane_bits)
      : fold_(fold), layout_(reduction), lane_bits_(lane_bits) {}

  KOKKOS_FORCEINLINE_FUNCTION int lanes() const { return 1 << lane_bits_; }

  KOKKOS_FORCEINLINE_FUNCTION Total fold_lane(std::int64_t row, int lane) const {
    constexpr int batch = Compact<F> ? Tuning::loads_in_flight : Tuning::per_short_segment_lane;
    using Reader = PlainReader<typename F::Element, Stored>;
    const FoldIndexer::Steps offsets = layout_.rows.offsets(row);
    const ElementRange range = layout_.range_of_segment(offsets[fold_operand::index]);
    if (range.is_long()) return {};
    const Reader reader{layout_.values.data + offsets[fold_operand::values]};
    auto cursor = reader.stepped(reader.origin(), layout_.elements, range.begin + lane);

    Total total;
    KUFUNC_DO_NOT_UNROLL
    for (auto left = static_cast<int>(range.end - range.begin) - lane; left > 0;
         left -= batch * lanes()) {
      Kokkos::Array<Slot<Stored>, batch> loaded;
      KUFUNC_UNROLL
      for (int k = 0; k < batch; ++k, cursor = reader.stepped(cursor, layout_.elements, lanes())) {
        if (k * lanes() < left) loaded[k] = reader.load(cursor);
      }
      auto sum = fold_.map(reader(loaded[0].value), 0);
      KUFUNC_UNROLL
      for (int k = 1; k < batch; ++k) {
        if (k * lanes() < left) accumulate(fold_, sum, reader(loaded[k].value), 0);
      }
      total.add(fold_, sum);
    }
    return total;
  }

  F fold_;
  ReductionLayout layout_;
  int lane_bits_;
};

}  // namespace kufunc::detail
