#pragma once

#include <kufunc/backend/atomic_update.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/reduce/fold.hpp>

#include <cstring>

namespace kufunc::detail {

/// Gives each chunk of a running sum what precedes it, within one kernel.
///
/// Each team publishes its chunk's total, and reads those before it in its group of 32. The last of
/// a group also publishes the group's total, at the next level, and so on. Chunk 70 thus reads
/// chunks 64 to 69, and groups 0 and 1. Merrill and Garland's look-back takes whichever sums are
/// ready; this one waits for fixed ones, and so gives the same bits on every run.
template <class T>
struct LookBack {
  static constexpr int digit_bits = DeviceTuning::Scan::part_group_bits;
  static constexpr int group = 1 << digit_bits;
  static constexpr int levels = 4;
  static constexpr std::int64_t max_chunks = (std::int64_t{1} << levels * digit_bits) - 1;

  /// Afterwards, the first entry of each level is its carry.
  using Totals = Kokkos::Array<Kokkos::Array<T, group + 1>, levels>;

  /// The tickets' counter, and then each row's totals, by level. All start as zero.
  std::uint64_t* words;
  std::int64_t chunks;  ///< of a row

  static std::int64_t word_count(std::int64_t rows, std::int64_t chunks) {
    return 1 + rows * totals_per_row(chunks) * words_per_total;
  }

  /// Only the first thread's `total` counts. It ends with a barrier.
  template <class Team, class Add>
  KOKKOS_FORCEINLINE_FUNCTION void exchange(const Team& team, const Add& add, std::int64_t row,
                                            int chunk, T total, Totals& found) const {
    const auto number_at = [&](int level) { return chunk >> digit_bits * level; };
    if (team.team_rank() == 0) publish(slot_of(row, 0, chunk), total);
    // Publishing a group must not wait for higher levels, or the groups would form a chain.
    KUFUNC_DO_NOT_UNROLL
    for (int first = 0, count = 0; first < levels; first += count) {
      const bool ends_group = number_at(first) % group == group - 1;
      count = ends_group ? 1 : levels - first;
      share_in_team(team, count * group, [&](int i) {
        const int level = first + i / group;
        const int other = number_at(level) / group * group + i % group;
        found[level][i % group] =
            other < number_at(level) ? await(slot_of(row, level, other)) : neutral_term<T>();
      });
      team.team_barrier();
      share_in_team(team, count, [&](int i) {
        T carry = found[first + i][0];
        KUFUNC_UNROLL
        for (int k = 1; k + 1 < group; ++k) carry = add(carry, found[first + i][k]);
        found[first + i][0] = carry;
        if (!ends_group) return;
        total = add(carry, total);
        publish(slot_of(row, first + 1, number_at(first + 1)), total);
      });
    }
    team.team_barrier();
  }

 private:
  /// Each word has four bytes of a total and a flag that they are there, so no fence is needed.
  static constexpr int words_per_total = (sizeof(T) + 3) / 4;

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t totals_per_row(std::int64_t chunks) {
    return chunks + (chunks >> (digit_bits - 1));
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t* slot_of(std::int64_t row, int level,
                                                     std::int64_t number) const {
    KUFUNC_DO_NOT_UNROLL
    for (int lower = 0; lower < level; ++lower) number += chunks >> digit_bits * lower;
    return words + 1 + (row * totals_per_row(chunks) + number) * words_per_total;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void publish(std::uint64_t* slot, T total) {
    std::uint32_t halves[words_per_total]{};
    std::memcpy(halves, &total, sizeof(T));
    KUFUNC_UNROLL
    for (int i = 0; i < words_per_total; ++i)
      store_relaxed(slot + i, std::uint64_t{1} << 32 | halves[i]);
  }

  KOKKOS_FORCEINLINE_FUNCTION static T await(std::uint64_t* slot) {
    std::uint32_t halves[words_per_total];
    for (bool is_there = false; !is_there;) {
      is_there = true;
      KUFUNC_UNROLL
      for (int i = 0; i < words_per_total; ++i) {
        const std::uint64_t word = load_relaxed(slot + i);
        is_there = is_there && word != 0;
        halves[i] = static_cast<std::uint32_t>(word);
      }
    }
    T total;
    std::memcpy(&total, halves, sizeof(T));
    return total;
  }
};

}  // namespace kufunc::detail
