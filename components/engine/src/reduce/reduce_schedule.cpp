#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/reduce/reduce_schedule.hpp>

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace kufunc::detail {
namespace {

/// How many consecutive rows lie closer together than a row's elements do, or 0 if too few. A tile
/// may span several axes of rows, such as those that only their indices keep from merging.
std::int64_t count_interleaved_rows(const Reduction& reduction) {
  // The segments of one line follow each other, although their axis has no stride.
  if (reduction.segments > 0 && reduction.rows.stride(fold_operand::index) != 0) return 0;
  std::int64_t rows = 1;
  for (const auto& axis : reduction.rows.listed_axes()) {
    const std::int64_t stride = std::abs(axis.strides[fold_operand::values]);
    if (stride == 0 || stride >= std::abs(reduction.elements.stride(fold_operand::values))) break;
    rows *= axis.extent;
  }
  if (reduction.rows_interleave()) return std::max(rows, reduction.rows.run());
  return rows >= DeviceTuning::Reduce::min_interleaved_rows ? rows : 0;
}

}  // namespace

ReduceShape shape_reduction(const Reduction& reduction, std::size_t partial_size) {
  using Tuning = DeviceTuning::Reduce;
  constexpr int warp_bits = ceil_log2(DeviceTuning::warp_size);
  constexpr std::int64_t resident_slots = DeviceTuning::resident_threads
                                          << Tuning::thread_slot_bits;
  // With a tree, no segment has more to read than a short one.
  const std::int64_t elements = reduction.totals == nullptr ? reduction.elements_per_row()
                                                            : std::min(reduction.elements_per_row(),
                                                                       Tuning::min_long_segment);
  const std::int64_t rows = reduction.rows.size();
  const std::int64_t interleaved = count_interleaved_rows(reduction);
  const bool rows_first = interleaved > 0;
  const int slot_bits = slot_bits_for(partial_size);

  // Each lane would get this many elements if the work filled the device as often as is wanted.
  const bool merges_slowly = partial_size > Tuning::max_cheap_partial;
  const std::int64_t share =
      rows * elements / ((merges_slowly ? 1 : Tuning::waves) * resident_slots);
  // Bytes, which add up without rounding, need four times as many elements to move as much as
  // floats.
  const int byte_bits = reduction.value_size == 1 ? 2 : 0;
  const bool has_long_lanes =
      rows_first && share >= Tuning::max_per_lane && interleaved >= DeviceTuning::warp_size;
  const std::int64_t per_lane = has_long_lanes
                                    ? Tuning::long_lane
                                    : std::clamp(share, Tuning::min_per_lane, Tuning::max_per_lane)
                                          << (max_slot_bits - slot_bits + byte_bits);
  int lane_bits = floor_log2(elements / per_lane);
  if (rows_first) {
    const int min_lane_bits =
        per_lane >= Tuning::max_per_lane ? 1 : Tuning::min_interleaved_lane_bits;
    const int tile_bits = has_long_lanes ? warp_bits + byte_bits : slot_bits - min_lane_bits;
    lane_bits = std::min(lane_bits, slot_bits - std::min(ceil_log2(interleaved), tile_bits));
  } else {
    // Up to a warp of neighbouring threads reads one row together.
    const std::int64_t wanted =
        reduction.segments > 0 ? Tuning::per_segment_lane
                               : Tuning::min_per_lane * (elements > Tuning::max_brief_row ? 2 : 1)
                                     << (max_slot_bits - slot_bits);
    lane_bits = std::max(lane_bits, std::min(ceil_log2(ceil_div(elements, wanted)), warp_bits));
  }
  // If the rows are too few to fill a team, each gets more lanes.
  lane_bits = std::min({std::max(lane_bits, slot_bits - ceil_log2(rows)),
                        ceil_log2(ceil_div(elements, Tuning::min_per_lane)), slot_bits});

  const auto part_length = [&](std::int64_t at_least) {
    return std::max(std::max(per_lane, at_least) << lane_bits,
                    reduction.min_part_length(partial_size));
  };
  std::int64_t length = part_length(Tuning::min_per_lane_in_parts);
  if (elements < 2 * length || reduction.segments > 0) return {lane_bits, rows_first, 1, elements};
  if (rows * elements < Tuning::few_parts * length) length = part_length(Tuning::min_per_lane);
  return {lane_bits, rows_first, ceil_div(elements, length), length};
}

int shape_short_segments(Reduction& reduction) {
  using Tuning = DeviceTuning::Reduce;
  if (count_interleaved_rows(reduction) >= Tuning::min_interleaved_rows) return 0;
  if (reduction.segments > 1 && !reduction.rows_are_closer())
    reduction.rows.lead_with_axis_of(fold_operand::index);
  const auto lanes =
      ceil_div<std::int64_t>(reduction.elements_per_row(), Tuning::per_short_segment_lane);
  return std::min(ceil_log2(lanes), Tuning::max_short_segment_lane_bits);
}

bool fits_packets(const Reduction& reduction, const ReduceShape& shape, std::int64_t element_size) {
  const FoldIndexer& along = shape.rows_first ? reduction.rows : reduction.elements;
  const FoldIndexer& across = shape.rows_first ? reduction.elements : reduction.rows;
  // Rows so short that a warp reads each alone measure up to a quarter slower in packets.
  const bool are_enough = shape.rows_first
                              ? 1 << (max_slot_bits - shape.lane_bits) >= packet_elements
                              : 1 << shape.lane_bits > DeviceTuning::warp_size;
  const bool starts_on_packets = shape.rows_first
                                     ? along.size() % packet_elements == 0
                                     : shape.parts == 1 || shape.part_length % packet_elements == 0;
  const std::int64_t bytes = packet_elements * element_size;
  return reduction.rows.is_one_axis() && along.stride(fold_operand::values) == element_size &&
         are_enough && starts_on_packets && across.stride(fold_operand::values) % bytes == 0 &&
         std::bit_cast<std::intptr_t>(reduction.values.data) % bytes == 0;
}

}  // namespace kufunc::detail
