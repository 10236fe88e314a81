#include <kufunc/engine/detail/reduce/device_schedule.hpp>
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

}  // namespace

bool Reduction::lines_interleave() const {
  // Eight floats are the least that a GPU fetches.
  const bool are_enough = lines.run() >= 8 || (lines.is_one_axis() && lines.run() > 1);
  return are_enough && (terms.size() <= 1 || std::abs(lines.stride(track::values)) <
                                                 std::abs(terms.stride(track::values)));
}

ReduceShape shape_reduction(const Reduction& reduction, std::size_t partial_size) {
  const std::int64_t terms = reduction.terms_per_line();
  const std::int64_t lines = reduction.lines.size();
  const bool lines_first = reduction.lines_interleave();

  // A lane should have 32 terms, to repay combining the lanes. It gets as few as 4 if that lets a
  // warp read neighbouring terms, or if there are too few lines to fill a team.
  const int most_lane_bits = std::min(ceiling_bits(divide_up<std::int64_t>(terms, 4)), slot_bits);
  int lane_bits = floor_bits(terms / 32);
  lane_bits = lines_first ? std::min(lane_bits,
                                     slot_bits - std::min(ceiling_bits(reduction.lines.run()), 7))
                          : std::max(lane_bits, 5);
  lane_bits = std::min(std::max(lane_bits, slot_bits - ceiling_bits(lines)), most_lane_bits);

  // A lane adds its terms one after another, so their number bounds the rounding error.
  const bool is_large = lines * terms >= teams_to_fill_a_device * team_slots * 256;
  const std::int64_t length = std::max<std::int64_t>(std::int64_t{is_large ? 64 : 32} << lane_bits,
                                                     reduction.shortest_part(partial_size));
  if (terms < 2 * length) return {lane_bits, lines_first, 1, terms};
  return {lane_bits, lines_first, divide_up(terms, length), length};
}

ScanShape shape_scan(Reduction& scan, std::size_t sum_size, std::size_t partial_size) {
  const std::int64_t terms = scan.terms.size();
  // 60 bytes for a thread. An odd run keeps neighbouring threads in different memory banks.
  const auto longest_run =
      std::min<std::int64_t>((std::max<std::int64_t>(60 / as_signed(sum_size), 1) - 1) | 1, 15);
  int lane_bits = std::min(ceiling_bits(divide_up(terms, longest_run)), team_bits);
  if (scan.lines_interleave()) {
    // Strips are 32 lines wide, or down to 8 if that saves cutting the lines into parts.
    const int width_bits = std::clamp(floor_bits(scan.lines.size() / teams_to_fill_a_device), 3, 5);
    lane_bits =
        std::min(lane_bits, team_bits - std::min(width_bits, ceiling_bits(scan.lines.run())));
  }
  if (2 * scan.lines.run() <= team_threads >> lane_bits) scan.lines.lead_with_longest();

  const std::int64_t run =
      std::min(longest_run, divide_up(terms, std::int64_t{1} << lane_bits) | 1);
  ScanShape shape{team_bits - lane_bits, lane_bits, static_cast<int>(run), 1, terms};

  // Parts cost a second reading of the input. They are for lines too few to fill the device, or so
  // long that carrying from chunk to chunk would let rounding errors grow.
  const std::int64_t chunks = divide_up<std::int64_t>(terms, shape.chunk());
  const std::int64_t teams = divide_up<std::int64_t>(scan.lines.run(), 1 << shape.line_bits) *
                             (scan.lines.size() / scan.lines.run());
  constexpr std::int64_t most_chunks = 256;
  if (chunks <= (teams >= teams_to_fill_a_device / 2 ? most_chunks : 8)) return shape;
  const std::int64_t by_teams =
      std::clamp<std::int64_t>(chunks * teams / (8 * teams_to_fill_a_device), 4, 32);
  shape.part_length =
      shape.chunk() *
      std::max(by_teams, divide_up<std::int64_t>(scan.shortest_part(partial_size), shape.chunk()));
  shape.parts = divide_up(terms, shape.part_length);
  return shape;
}

Reduction over_parts(const Reduction& reduction, std::byte* data, std::int64_t parts,
                     std::size_t partial_size) {
  const std::int64_t size = as_signed(partial_size);
  Reduction next = reduction;
  next.values.data = data;
  next.value_size = size;
  next.mask = nullptr;
  next.segments = 0;
  next.lines.make_dense(track::values, parts * size);
  Tracks::Steps strides{};
  strides[track::values] = strides[track::results] = size;
  next.terms = {};
  next.terms.add_axis(parts, strides, track::values);
  next.terms.close();
  return next;
}

}  // namespace kufunc::detail
