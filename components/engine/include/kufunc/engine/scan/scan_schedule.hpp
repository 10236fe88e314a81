#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/reduce/reduction.hpp>

#include <algorithm>

// How a device's teams share a scan. Only shapes and strides decide it, so a call combines its
// elements in the same order on every run.
namespace kufunc::detail {

/// A team scans a tile of rows, a chunk at a time. Each row has some lanes, each of which is a
/// thread that takes `run` consecutive elements of the chunk.
struct ScanShape {
  int row_bits;
  int lane_bits;
  int run;
  std::int64_t parts;
  std::int64_t part_length;

  KOKKOS_FORCEINLINE_FUNCTION int chunk() const { return run << lane_bits; }
};

/// Runs are odd, which keeps neighbouring threads in different banks of shared memory.
template <class Accumulator>
inline constexpr int max_run_for = static_cast<int>(
    (std::clamp<std::size_t>(DeviceTuning::Scan::max_run_bytes / sizeof(Accumulator), 1,
                             DeviceTuning::Scan::max_run) -
     1) |
    1U);

/// Whether a serial scan loads several accumulators before it uses them.
template <class F>
concept LoadsAhead =
    sizeof(typename F::Accumulator) <= DeviceTuning::Scan::max_bytes_loaded_ahead && !Compact<F>;

/// It may reorder the axes of `scan.rows`.
ScanShape shape_scan(Reduction& scan, std::int64_t max_run, std::size_t partial_size);

}  // namespace kufunc::detail
