#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/reduce/reduction.hpp>

// How a device's teams share a reduction. Only shapes and strides decide it, so a call combines its
// elements in the same order on every run.
namespace kufunc::detail {

inline constexpr int max_slot_bits = team_bits + DeviceTuning::Reduce::thread_slot_bits;

/// A team has 2 to this power accumulators, which are called its slots.
constexpr int slot_bits_for(std::size_t partial_size) {
  return partial_size <= DeviceTuning::Reduce::max_small_partial ? max_slot_bits : team_bits;
}

/// A team's slots are some rows times some lanes. Lane l of L takes elements l, l + L and so on.
struct ReduceShape {
  int lane_bits;
  bool rows_first;  ///< neighbouring threads take neighbouring rows, and not lanes
  std::int64_t parts;
  std::int64_t part_length;
};

ReduceShape shape_reduction(const Reduction& reduction, std::size_t partial_size);

/// In the kernel for short segments, 2 to this power threads share one. It may reorder the axes of
/// `reduction.rows`, so that neighbouring rows are neighbours in memory.
int shape_short_segments(Reduction& reduction);

/// One load can give an element to each of a thread's slots.
inline constexpr int packet_elements = 1 << DeviceTuning::Reduce::thread_slot_bits;

/// Whether every four neighbouring slots of a plain reduction read one aligned packet, which only
/// the end of a row may cut short.
bool fits_packets(const Reduction& reduction, const ReduceShape& shape, std::int64_t element_size);

}  // namespace kufunc::detail
