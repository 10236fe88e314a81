#pragma once

#include <kufunc/core/integers.hpp>
#include <kufunc/engine/reduce/host_loops.hpp>

namespace kufunc::detail {

/// A host thread takes one part of a tile of neighbouring rows, a block at a time. Only shapes and
/// strides decide their sizes, so the number of threads does not change a result.
struct HostTiling {
  HostTiling(const Reduction& reduction, const HostLoops& loops);

  bool by_columns;         ///< the loops go a column at a time, as suits rows that interleave
  bool reads_directly;     ///< the loops read the values where they are, and not from a buffer
  bool is_narrow;          ///< `add_narrow` replaces the fold's loop
  bool stores_directly;    ///< the results need no conversion
  std::int64_t width = 1;  ///< the rows of a tile
  std::int64_t depth;      ///< the columns of a block
  /// Up to this many short columns that follow each other in memory are folded as one long column.
  std::int64_t joined_columns = 1;
  /// This many runs of rows share their cache lines, so their tiles are taken in turn.
  std::int64_t interleaved_runs = 1;
  std::int64_t tiles_per_run;  ///< along the first axis of the rows
  std::int64_t tiles;
  std::int64_t parts = 1;
  /// A scan in parts finds their totals by a first scan that keeps no results. Otherwise it stores
  /// each part's own running values, and applies the carries to them afterwards.
  bool scans_twice = false;
};

}  // namespace kufunc::detail
