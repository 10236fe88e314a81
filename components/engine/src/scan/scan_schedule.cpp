#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/scan/scan_schedule.hpp>

#include <algorithm>

namespace kufunc::detail {

ScanShape shape_scan(Reduction& scan, std::int64_t max_run, std::size_t partial_size) {
  using Tuning = DeviceTuning::Scan;
  constexpr std::int64_t resident_teams = DeviceTuning::resident_threads / team_threads;
  const std::int64_t elements = scan.elements.size();
  int lane_bits = std::min(ceil_log2(ceil_div(elements, max_run)), team_bits);
  // A team reads each sector twice and writes it in part, so even two rows that share it count.
  if (scan.rows.run() > 1 && scan.rows_are_closer()) {
    // Narrower tiles may fill half of the device, and so save cutting the rows into parts.
    const int tile_bits = std::clamp(floor_log2(scan.rows.size() / (resident_teams / 2)),
                                     Tuning::min_tile_bits, ceil_log2(DeviceTuning::warp_size));
    lane_bits = std::min(lane_bits, team_bits - std::min(tile_bits, ceil_log2(scan.rows.run())));
  }
  // A tile lies along the first axis, so a short one would leave most of a team idle.
  if (2 * scan.rows.run() <= team_threads >> lane_bits) scan.rows.lead_with_longest();

  // This is the shortest run that needs no more chunks than the longest does.
  const std::int64_t run =
      ceil_div(elements, ceil_div(elements, max_run << lane_bits) << lane_bits) | 1;
  // A thread takes several rows if they are much shorter than the longest run.
  const int more_rows = lane_bits == 0 && run >= elements ? floor_log2(max_run / run) : 0;
  ScanShape shape{team_bits - lane_bits + more_rows, lane_bits, static_cast<int>(run), 1, elements};

  const auto chunks = ceil_div<std::int64_t>(elements, shape.chunk());
  const std::int64_t teams = ceil_div<std::int64_t>(scan.rows.run(), 1 << shape.row_bits) *
                             (scan.rows.size() / scan.rows.run());
  const bool are_few = teams < resident_teams / 4;
  if (chunks <= (are_few ? Tuning::max_chunks_of_few_rows : Tuning::max_chunks)) return shape;
  const std::int64_t part_chunks = std::clamp(chunks * teams / (Tuning::waves * resident_teams),
                                              Tuning::min_part_chunks, Tuning::max_part_chunks);
  shape.part_length =
      shape.chunk() * std::max(part_chunks, ceil_div<std::int64_t>(
                                                scan.min_part_length(partial_size), shape.chunk()));
  shape.parts = ceil_div(elements, shape.part_length);
  return shape;
}

}  // namespace kufunc::detail
