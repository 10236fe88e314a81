#pragma once

#include <kufunc/backend/atomic_update.hpp>
#include <kufunc/engine/scan/part_totals.hpp>

#include <cstring>

namespace kufunc::detail {

/// Gives the parts of a scan the same carries as PartTotals does, but within the scan's own kernel.
///
/// Each team publishes its part's total, and reads those before it in its group of 32. The last of
/// a group also publishes the group's total, at the next level, and so on. Part 70 thus reads parts
/// 64 to 69 and groups 0 and 1. Merrill and Garland's look-back takes whichever sums are ready;
/// this one waits for fixed ones, and so gives the same bits on every run.
template <Fold F>
struct LookBack {
  using Accumulator = F::Accumulator;
  static constexpr int digit_bits = PartTotals<F>::digit_bits;
  static constexpr int group = PartTotals<F>::group;
  /// Scratch has room for a group at each level of a part's number, which is an int.
  static constexpr int scratch_count = ceil_div(31, digit_bits) * group;
  /// Each word has four bytes of a total and a flag that they are there, so no fence is needed.
  static constexpr std::size_t words_per_total = (sizeof(Accumulator) + 3) / 4;

  /// The next part to start, and then each row's totals, by level. All start as zero.
  std::uint64_t* words;
  std::int64_t parts;

  static std::int64_t word_count(std::int64_t rows, std::int64_t parts) {
    return 1 + rows * totals_per_row(parts) * std::int64_t{words_per_total};
  }

  /// Teams take parts in the order in which they start, so none waits for one that is not running.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int take_part(const Team& team, std::byte* scratch) const {
    auto* const taken = reinterpret_cast<int*>(scratch);
    if (team.team_rank() == 0)
      *taken = static_cast<int>(intrinsics::fetch_add(words, std::uint64_t{1}));
    team.team_barrier();
    return *taken;
  }

  /// Leaves the part's carries in `found`, once the team has passed a barrier. Only the first
  /// thread's `total` counts.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void exchange(const Team& team, const F& fold, std::int64_t row,
                                            std::int64_t part, Slot<Accumulator> total,
                                            Accumulator* found) const {
    if (team.team_rank() == 0) publish(slot_of(row, 0, part), total.value);
    int levels = 0;
    while (PartTotals<F>::has_level(part, levels)) ++levels;
    // Publishing a group must not wait for higher levels, or the groups would form a chain.
    KUFUNC_DO_NOT_UNROLL
    for (int first = 0, count = 0; first < levels; first += count) {
      const bool ends_group = digit(part, first) == group - 1;
      count = ends_group ? 1 : levels - first;
      share_in_team(team, count * group, [&](int i) {
        const int level = first + i / group;
        const std::int64_t start = (part >> digit_bits * level) - digit(part, level);
        if (i % group < digit(part, level))
          await(slot_of(row, level, start + i % group), found[level * group + i % group]);
      });
      team.team_barrier();
      share_in_team(team, count, [&](int i) {
        Accumulator* const totals = found + (first + i) * std::ptrdiff_t{group};
        add_up(fold, totals, digit(part, first + i));
        if (!ends_group) return;
        total = fold(totals[0], total.value);
        publish(slot_of(row, first + 1, part >> digit_bits * (first + 1)), total.value);
      });
    }
  }

  /// Returns null if nothing precedes the part at that level.
  KOKKOS_FORCEINLINE_FUNCTION static const Accumulator* carry(const Accumulator* found,
                                                              std::int64_t part, int level) {
    return digit(part, level) == 0 ? nullptr : found + level * std::ptrdiff_t{group};
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int digit(std::int64_t part, int level) {
    return static_cast<int>(part >> digit_bits * level & (group - 1));
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t totals_per_row(std::int64_t parts) {
    return parts + (parts >> (digit_bits - 1));
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t* slot_of(std::int64_t row, int level,
                                                     std::int64_t number) const {
    KUFUNC_DO_NOT_UNROLL
    for (int lower = 0; lower < level; ++lower) number += parts >> digit_bits * lower;
    return words + 1 + (row * totals_per_row(parts) + number) * std::int64_t{words_per_total};
  }

  KOKKOS_FORCEINLINE_FUNCTION static void publish(std::uint64_t* slot, const Accumulator& total) {
    std::uint32_t halves[words_per_total]{};
    std::memcpy(halves, static_cast<const void*>(&total), sizeof(total));
    KUFUNC_UNROLL
    for (std::size_t i = 0; i < words_per_total; ++i)
      store_relaxed(slot + i, std::uint64_t{1} << 32 | halves[i]);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void await(std::uint64_t* slot, Accumulator& total) {
    std::uint32_t halves[words_per_total];
    for (bool is_there = false; !is_there;) {
      is_there = true;
      KUFUNC_UNROLL
      for (std::size_t i = 0; i < words_per_total; ++i) {
        const std::uint64_t word = load_relaxed(slot + i);
        is_there = is_there && word != 0;
        halves[i] = static_cast<std::uint32_t>(word);
      }
    }
    std::memcpy(static_cast<void*>(&total), halves, sizeof(total));
  }

  /// Leaves the sum of the first `count` in the first.
  KOKKOS_FORCEINLINE_FUNCTION static void add_up(const F& fold, Accumulator* totals, int count) {
    if (count == 0) return;
    Accumulator acc = totals[0];
    KUFUNC_UNROLL_BY(4)
    for (int i = 1; i < count; ++i) acc = fold(acc, totals[i]);
    totals[0] = acc;
  }
};

}  // namespace kufunc::detail
