#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/scan/scan_schedule.hpp>

namespace kufunc::detail {

/// The totals of the parts of a device's scan, and the kernel that turns them into carries.
///
/// Each level scans groups of 32 in place: first the totals, then the last of each group, and so
/// on. What precedes a part is then one carry for each nonzero digit of its number in base 32. Part
/// 70 = 2 * 32 + 6 takes entry 69, which holds parts 64 to 69, and entry 63, which holds 0 to 63.
template <Fold F>
struct PartTotals {
  using Accumulator = F::Accumulator;
  static constexpr int digit_bits = DeviceTuning::Scan::part_group_bits;
  static constexpr int group = 1 << digit_bits;

  F fold;
  Accumulator* totals;  ///< by row, and then by part
  std::int64_t parts;

  template <class Space>
  void launch(const Space& exec, const Reduction& scan) const {
    launch_kernel(kernel_label(scan.name, "carries"), team_policy<0>(exec, scan.rows.size()),
                  *this);
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Accumulator* const row = totals + team.league_rank() * parts;
    for (std::int64_t step = 1; step < parts; step *= group) {
      const auto count = static_cast<int>(parts / step);
      share_in_team(team, (count + group - 1) / group, [&](int own) {
        scan_group(row + ((own * std::int64_t{group} + 1) * step - 1), step,
                   Kokkos::min(count - own * group, int{group}));
      });
      team.team_barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool has_level(std::int64_t part, int level) {
    return part >> digit_bits * level != 0;
  }

  /// Returns null if nothing precedes the part at that level.
  KOKKOS_FORCEINLINE_FUNCTION const Accumulator* carry(std::int64_t row, std::int64_t part,
                                                       int level) const {
    const std::int64_t number = part >> digit_bits * level;
    if (number % group == 0) return nullptr;
    return totals + (row * parts + (number << digit_bits * level) - 1);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void scan_group(Accumulator* accs, std::int64_t step,
                                              int count) const {
    constexpr int ahead = LoadsAhead<F> ? DeviceTuning::Scan::loads_ahead : 1;
    Accumulator acc = accs[0];
    KUFUNC_DO_NOT_UNROLL
    for (int first = 1; first < count; first += ahead) {
      Kokkos::Array<Slot<Accumulator>, ahead> loaded;
      KUFUNC_UNROLL
      for (int i = 0; i < ahead; ++i) loaded[i] = accs[Kokkos::min(first + i, count - 1) * step];
      KUFUNC_UNROLL
      for (int i = 0; i < ahead; ++i) {
        if (first + i < count) accs[(first + i) * step] = acc = fold(acc, loaded[i].value);
      }
    }
  }
};

}  // namespace kufunc::detail
