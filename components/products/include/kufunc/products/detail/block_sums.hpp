#pragma once

#include <kufunc/backend/hints.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

// Cascade summation, whose rounding error grows with the logarithm of the number of terms. A kernel
// adds a block of terms into a running sum. Level 0 adds up to 32 such sums and passes the result
// on to level 1, and so on, as the digits of a counter carry. The kernel holds the levels, which
// need no initial value, because the block's number says which of them are in use.
namespace kufunc::detail {

/// About this many terms are added one after another. This bounds the error, and is not tuned.
inline constexpr int max_chain_length = 256;

inline constexpr int cascade_radix = 32;

/// The last level never carries. It holds only 256 sums after 2^31 terms.
inline constexpr int cascade_levels = 4;

/// How many levels a sum of this many blocks uses.
constexpr int levels_for(std::int64_t blocks) {
  int levels = 0;
  for (std::int64_t rest = blocks - 1; rest > 0 && levels < cascade_levels; rest /= cascade_radix)
    ++levels;
  return levels;
}

/// A kernel calls this after the block with this number. `add(level)` adds a level to the running
/// sum, and `store(level)` moves the running sum there. After the last block, the running sum is
/// the total.
KUFUNC_TAKES_HOST_LAMBDAS
template <class Count, class Add, class Store>
KOKKOS_FORCEINLINE_FUNCTION void end_block(Count block, bool is_last, const Add& add,
                                           const Store& store) {
  // Left rolled, the loop keeps the levels in memory, and so out of a device's scarce registers.
  KUFUNC_DO_NOT_UNROLL
  for (int level = 0; block > 0 || !is_last; ++level, block /= cascade_radix) {
    const bool is_top = level == cascade_levels - 1;
    const Count held = is_top ? block : block % cascade_radix;
    if (held > 0) add(level);
    if (!is_last && (is_top || held < cascade_radix - 1)) return store(level);
    if (is_top) return;
  }
}

/// Adds up `block_sum(begin, end)` for each block of `block_length` indices below `length`.
KUFUNC_TAKES_HOST_LAMBDAS
template <class Index, class BlockSum>
KOKKOS_FORCEINLINE_FUNCTION auto cascade_sum(Index length, Index block_length,
                                             const BlockSum& block_sum) {
  using Sum = decltype(block_sum(length, length));
  Sum levels[cascade_levels]{};
  Index first = 0;
  for (std::make_unsigned_t<Index> block = 0;; ++block, first += block_length) {
    const bool is_last = length - first <= block_length;
    Sum sum = block_sum(first, is_last ? length : first + block_length);
    end_block(
        block, is_last, [&](int level) { sum += levels[level]; },
        [&](int level) { levels[level] = sum; });
    if (is_last) return sum;
  }
}

}  // namespace kufunc::detail
