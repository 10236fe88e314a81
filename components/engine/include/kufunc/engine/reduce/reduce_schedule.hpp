#pragma once

#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/reduce/reduction.hpp>

// How a device shares a reduction or a scan, in plain host code. Only shapes and strides have a
// say, so a call combines its elements in the same order on every run.
namespace kufunc::detail {

inline constexpr int max_slot_bits = team_bits + 2;

/// A team has 2 to this power slots. Each thread keeps four accumulators, so that its additions do
/// not wait for each other, or one if four would not fit in its registers and the team's scratch.
constexpr int slot_bits_for(std::size_t partial_size) {
  return partial_size <= 40 ? max_slot_bits : team_bits;
}

/// A team's slots are some rows times some lanes. Lane l of L takes elements l, l + L and so on.
struct ReduceShape {
  int lane_bits;
  bool rows_first;  ///< neighbouring threads take neighbouring rows, and not lanes
  std::int64_t parts;
  std::int64_t part_length;
};

ReduceShape shape_reduction(const Reduction& reduction, std::size_t partial_size);

/// A thread's four accumulators can take four neighbouring elements.
inline constexpr int packet_elements = 1 << (max_slot_bits - team_bits);

/// Whether every four neighbouring slots of a plain reduction read one aligned packet, which
/// only the end of a row may cut short.
bool fits_packets(const Reduction& reduction, const ReduceShape& shape, std::int64_t element_size);

/// A team scans some rows, a chunk at a time. Each thread has `run` consecutive elements of a
/// chunk.
struct ScanShape {
  int row_bits;
  int lane_bits;
  int run;
  std::int64_t parts;
  std::int64_t part_length;

  KOKKOS_FORCEINLINE_FUNCTION int chunk() const { return run << lane_bits; }
};

/// Up to 60 bytes. An odd run keeps neighbouring threads in different memory banks.
template <class Accumulator>
inline constexpr int longest_run =
    static_cast<int>((std::clamp<std::size_t>(60 / sizeof(Accumulator), 1, 15) - 1) | 1U);

/// May reorder the rows.
ScanShape shape_scan(Reduction& scan, std::int64_t longest_run, std::size_t partial_size);

/// The reduction of each row's partial results, which lie together at `data`.
Reduction over_parts(const Reduction& reduction, std::byte* data, std::int64_t parts,
                     std::size_t partial_size);

}  // namespace kufunc::detail
