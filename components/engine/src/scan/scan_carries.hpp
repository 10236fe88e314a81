#pragma once

#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/reduce/host_loops.hpp>

#include <array>
#include <bit>
#include <cstring>

#include "../reduce/cascade.hpp"

namespace kufunc::detail {

/// What precedes a block of a host's scan, as a few columns of accumulators. Level 0 adds up the
/// latest blocks, and each higher level adds up full chains of the one below, so no chain is long.
///
/// A result is `c2 + (c1 + (c0 + s))`, where `s` runs through its block. The next block's `c0` is
/// `c0 + s`, the very bracket inside the last result, and likewise at each level. scan_kernel.hpp
/// says why the carries are nested like this.
class ScanCarries {
 public:
  /// The totals of a row's earlier parts go to this level, which the blocks of one part never
  /// reach.
  static int part_level(std::int64_t elements) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(elements))) /
               HostTuning::Scan::chain_bits +
           1;
  }

  /// Two levels hold the totals of all parts.
  static int column_count(std::int64_t elements) { return part_level(elements) + 2; }

  explicit ScanCarries(const AccumulatorColumns& levels) : levels_(levels) {}

  /// Adds a column of accumulators. The levels below `level` must be empty.
  void push(const std::byte* accs, int level = 0) {
    // Integers do not round, so one level serves them.
    for (level = levels_.loops.is_exact ? 0 : level;; ++level) {
      std::byte* const own = levels_[level];
      int& count = counts_[static_cast<std::size_t>(level)];
      if (count == 0) {
        std::memcpy(own, accs,
                    static_cast<std::size_t>(levels_.width * levels_.loops.accumulator_size));
      } else {
        levels_.combine(own, accs, own);
      }
      top_ = std::max(top_, level);
      count = levels_.loops.is_exact ? 1 : (count + 1) % longest_chain(level);
      if (count > 0) return;
      accs = own;
    }
  }

  CarryColumns columns() {
    std::size_t count = 0;
    for (int level = 0; level <= top_; ++level) {
      if (counts_[static_cast<std::size_t>(level)] > 0) columns_[count++] = levels_[level];
    }
    return {columns_.data(), count};
  }

  /// Returns the total of all that was pushed, with the bits of the last result. It ends the use of
  /// the columns.
  const std::byte* total() {
    const CarryColumns all = columns();
    auto* const accs = const_cast<std::byte*>(all.front());
    for (const std::byte* const earlier : all.subspan(1)) levels_.combine(earlier, accs, accs);
    return accs;
  }

 private:
  static constexpr std::size_t max_levels = 16;

  static int longest_chain(int level) {
    return level == 0 ? HostTuning::Scan::first_chain : 1 << HostTuning::Scan::chain_bits;
  }

  AccumulatorColumns levels_;
  int top_ = -1;
  std::array<int, max_levels> counts_{};
  std::array<const std::byte*, max_levels> columns_{};
};

}  // namespace kufunc::detail
