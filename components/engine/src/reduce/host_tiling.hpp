#pragma once

#include <kufunc/engine/reduce/host_loops.hpp>

namespace kufunc::detail {

inline std::int64_t power_of_two_within(std::int64_t limit) {
  return as_signed(std::bit_floor(static_cast<std::size_t>(std::max<std::int64_t>(limit, 1))));
}

/// A host thread takes a tile of neighbouring rows, or one part of them, a block of elements at a
/// time. Only shapes and strides have a say, so the number of threads does not change a result.
struct HostTiling {
  HostTiling(const Reduction& reduction, const HostLoops& loops);

  bool by_columns;       ///< a block's rows, and not its elements, are neighbours in memory
  bool is_direct;        ///< the loops can read the values where they are
  bool is_narrow;        ///< and `add_narrow` adds them
  bool stores_directly;  ///< the results need no conversion
  std::int64_t width;
  std::int64_t depth;
  /// Up to so many columns of a narrow array without gaps are added as one wide column.
  std::int64_t joined_columns = 1;
  std::int64_t tiles_per_run;
  std::int64_t tiles;
  std::int64_t parts = 1;
  /// A scan in parts finds their totals by a first scan that keeps no results. Otherwise it stores
  /// each part's own running values, and adds the carries to them afterwards.
  bool rehearses = false;
};

}  // namespace kufunc::detail
