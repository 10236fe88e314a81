#include <kufunc/engine/reduce/reduce_schedule.hpp>
#include <kufunc/views/detail/view_concepts.hpp>

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace kufunc::detail {
namespace {

int floor_bits(std::int64_t n) {
  return static_cast<int>(
             std::bit_width(static_cast<std::uint64_t>(std::max<std::int64_t>(n, 1)))) -
         1;
}
int ceiling_bits(std::int64_t n) { return n <= 1 ? 0 : floor_bits(n - 1) + 1; }

/// Enough to give each of an H100's multiprocessors several.
constexpr std::int64_t teams_to_fill_a_device = 512;
constexpr int warp_bits = 5;

}  // namespace

bool Reduction::rows_interleave() const {
  // Eight floats are the least that a GPU fetches.
  const bool are_enough = rows.run() >= 8 || (rows.is_one_axis() && rows.run() > 1);
  return are_enough &&
         (elements.size() <= 1 || std::abs(rows.stride(fold_operand::values)) <
                                      std::abs(elements.stride(fold_operand::values)));
}

ReduceShape shape_reduction(const Reduction& reduction, std::size_t partial_size) {
  const std::int64_t elements = reduction.elements_per_row();
  const std::int64_t rows = reduction.rows.size();
  const bool rows_first = reduction.rows_interleave();
  const int slot_bits = slot_bits_for(partial_size);

  // Many elements for a lane repay combining the lanes, but make the last teams finish long after
  // the others. Their number also bounds the rounding error, since a lane adds them one after
  // another.
  const std::int64_t share = rows * elements / (8 * teams_to_fill_a_device << max_slot_bits);
  // Bytes, which add up without rounding, need four times as many elements to move as much as
  // floats.
  const int byte_bits = reduction.value_size == 1 ? 2 : 0;
  // Across the rows of a vast matrix, what counts is to leave few partial results: a team takes a
  // long strip, as wide as a warp.
  const bool takes_long_strips = rows_first && share >= 64 && slot_bits == max_slot_bits &&
                                 reduction.rows.run() >= 1 << warp_bits;
  const std::int64_t per_lane = takes_long_strips ? 256
                                                  : std::clamp<std::int64_t>(share, 4, 64)
                                                        << (max_slot_bits - slot_bits + byte_bits);
  int lane_bits = floor_bits(elements / per_lane);
  if (rows_first) {
    // Wider strips read memory better, but make fewer and longer teams.
    const int width_bits =
        takes_long_strips ? warp_bits + byte_bits : slot_bits - (per_lane >= 64 ? 1 : 3);
    lane_bits =
        std::min(lane_bits, slot_bits - std::min(ceiling_bits(reduction.rows.run()), width_bits));
  } else {
    // Up to a warp of neighbours reads one row together.
    lane_bits = std::max(
        lane_bits,
        std::min(ceiling_bits(ceil_div<std::int64_t>(elements, elements > 16 ? 8 : 4)), warp_bits));
  }
  // Too few rows to fill a team leave it to the lanes.
  lane_bits = std::min({std::max(lane_bits, slot_bits - ceiling_bits(rows)),
                        ceiling_bits(ceil_div<std::int64_t>(elements, 4)), slot_bits});

  const std::int64_t length = std::max(std::max<std::int64_t>(per_lane, 16) << lane_bits,
                                       reduction.shortest_part(partial_size));
  if (elements < 2 * length) return {lane_bits, rows_first, 1, elements};
  return {lane_bits, rows_first, ceil_div(elements, length), length};
}

bool fits_packets(const Reduction& reduction, const ReduceShape& shape, std::int64_t element_size) {
  const FoldIndexer& along = shape.rows_first ? reduction.rows : reduction.elements;
  const FoldIndexer& across = shape.rows_first ? reduction.elements : reduction.rows;
  // Rows so short that a warp reads each alone measure up to a quarter slower in packets.
  const bool are_enough = shape.rows_first
                              ? 1 << (max_slot_bits - shape.lane_bits) >= packet_elements
                              : shape.lane_bits > warp_bits;
  const bool starts_on_packets = shape.rows_first
                                     ? along.size() % packet_elements == 0
                                     : shape.parts == 1 || shape.part_length % packet_elements == 0;
  const std::int64_t bytes = packet_elements * element_size;
  return reduction.rows.is_one_axis() && along.stride(fold_operand::values) == element_size &&
         are_enough && starts_on_packets && across.stride(fold_operand::values) % bytes == 0 &&
         std::bit_cast<std::intptr_t>(reduction.values.data) % bytes == 0;
}

ScanShape shape_scan(Reduction& scan, std::int64_t longest_run, std::size_t partial_size) {
  const std::int64_t elements = scan.elements.size();
  int lane_bits = std::min(ceiling_bits(ceil_div(elements, longest_run)), team_bits);
  if (scan.rows_interleave()) {
    // Strips are 32 rows wide, or down to 8 if that saves cutting the rows into parts.
    const int width_bits = std::clamp(floor_bits(scan.rows.size() / teams_to_fill_a_device), 3, 5);
    lane_bits =
        std::min(lane_bits, team_bits - std::min(width_bits, ceiling_bits(scan.rows.run())));
  }
  if (2 * scan.rows.run() <= team_threads >> lane_bits) scan.rows.lead_with_longest();

  // The shortest run that needs no more chunks than the longest.
  const std::int64_t run =
      ceil_div(elements, ceil_div(elements, longest_run << lane_bits) << lane_bits) | 1;
  // A thread takes several rows if they are much shorter than the longest run.
  const int more_rows = lane_bits == 0 && run >= elements ? floor_bits(longest_run / run) : 0;
  ScanShape shape{team_bits - lane_bits + more_rows, lane_bits, static_cast<int>(run), 1, elements};

  // Parts cost a second reading of the input. They are for rows too few to fill the device, or so
  // long that carrying from chunk to chunk would let rounding errors grow.
  const auto chunks = ceil_div<std::int64_t>(elements, shape.chunk());
  const std::int64_t teams = ceil_div<std::int64_t>(scan.rows.run(), 1 << shape.row_bits) *
                             (scan.rows.size() / scan.rows.run());
  constexpr std::int64_t max_chunks = 256;
  if (chunks <= (teams >= teams_to_fill_a_device / 2 ? max_chunks : 8)) return shape;
  const std::int64_t by_teams =
      std::clamp<std::int64_t>(chunks * teams / (8 * teams_to_fill_a_device), 4, 32);
  shape.part_length =
      shape.chunk() *
      std::max(by_teams, ceil_div<std::int64_t>(scan.shortest_part(partial_size), shape.chunk()));
  shape.parts = ceil_div(elements, shape.part_length);
  return shape;
}

Reduction over_parts(const Reduction& reduction, std::byte* data, std::int64_t parts,
                     std::size_t partial_size) {
  const std::int64_t size = as_signed(partial_size);
  Reduction next = reduction;
  next.values.data = data;
  next.value_size = size;
  next.is_later_pass = true;
  next.mask = nullptr;
  next.fused = {};
  next.segments = 0;
  next.rows.make_dense(fold_operand::values, parts * size);
  FoldIndexer::Steps strides{};
  strides[fold_operand::values] = size;
  next.elements = {};
  next.elements.add_axis(parts, strides, fold_operand::values);
  next.elements.close();
  return next;
}

}  // namespace kufunc::detail
