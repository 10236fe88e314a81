#include <kufunc/engine/detail/device/schedule.hpp>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>
#include <vector>

namespace kufunc::detail {
namespace {

// Half of what a Divider takes, which leaves room for the idle lanes at the ends of rows.
constexpr std::int64_t most_elements_in_piece = std::int64_t{1} << 30;

std::int64_t reach_along(const Plan& plan, const Stream& stream, int axis) {
  return std::abs(stream.strides[axis]) * (plan.extents[axis] - 1);
}

int farthest_reaching_axis(const Plan& plan) {
  int farthest = 0;
  std::int64_t reach = 0;
  for (const Stream& stream : plan.streams) {
    for (int axis = 0; axis < plan.rank(); ++axis) {
      if (reach_along(plan, stream, axis) <= reach) continue;
      reach = reach_along(plan, stream, axis);
      farthest = axis;
    }
  }
  return farthest;
}

/// The axis along which some input moves faster than along the output's fastest; 0 if none does.
int crossing_axis(const Plan& plan) {
  for (const Stream& input : plan.inputs()) {
    if (input.strides[0] != 0 && input.fastest_axis() != 0) return input.fastest_axis();
  }
  return 0;
}

int bits_to_cover(std::int64_t extent) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(extent - 1)));
}

}  // namespace

bool fits_32_bits(const Plan& plan) {
  for (const Stream& stream : plan.streams) {
    std::int64_t reach = 0;
    for (int axis = 0; axis < plan.rank(); ++axis) reach += reach_along(plan, stream, axis);
    if (reach > std::numeric_limits<std::int32_t>::max()) return false;
  }
  return element_count(plan.extents) <= most_elements_in_piece;
}

void for_each_piece(const Plan& plan, const std::function<void(const Plan&)>& visit) {
  if (fits_32_bits(plan)) return visit(plan);

  // Cutting at a power of two keeps the second part as well aligned as the first.
  const int axis = farthest_reaching_axis(plan);
  const std::int64_t cut = std::int64_t{1} << (bits_to_cover(plan.extents[axis]) - 1);
  Plan part = plan;
  part.extents[axis] = cut;
  for_each_piece(part, visit);

  std::vector<Stream> shifted(plan.streams.begin(), plan.streams.end());
  for (Stream& stream : shifted) stream.data += cut * stream.strides[axis];
  part.streams = shifted;
  part.extents[axis] = plan.extents[axis] - cut;
  for_each_piece(part, visit);
}

Strategy choose_device_strategy(const Plan& plan, int packet_width, int tile_area) {
  const std::int64_t row = plan.extents[0];
  if (const int across = crossing_axis(plan); across != 0) {
    // With shorter rows, one warp spans several, and so already reads across them.
    constexpr std::int64_t shortest_tiled_row = 8;
    const bool fills_team = row * plan.extents[across] >= team_threads;
    return tile_area > 0 && row >= shortest_tiled_row && fills_team ? Strategy::tiles
                                                                    : Strategy::strided;
  }
  // A row may start and end with a partial packet, which only whole ones in between repay.
  const bool long_rows = row >= std::int64_t{4} * packet_width;
  const bool packs = packet_width > 1 && long_rows && plan.first_output().is_unit_stride();
  return packs ? Strategy::packets : Strategy::strided;
}

std::int64_t packets_per_row(const Plan& plan, int packet_width) {
  const Stream& output = plan.first_output();
  const std::int64_t width = packet_width;
  std::int64_t lead = reinterpret_cast<std::intptr_t>(output.data) / output.element_size % width;
  for (int axis = 1; axis < plan.rank(); ++axis) {
    if (output.strides[axis] % (width * output.element_size) != 0) lead = width - 1;
  }
  return divide_up(lead + plan.extents[0], width);
}

TileShape arrange_tiles(Plan& plan, int tile_area) {
  const int across = crossing_axis(plan);
  std::swap(plan.extents[1], plan.extents[across]);
  for (Stream& stream : plan.streams) std::swap(stream.strides[1], stream.strides[across]);

  // Square if both axes are long. What a short axis cannot use goes to the other, up to one
  // element per thread.
  const int area_bits = bits_to_cover(tile_area);
  const int most_width = std::min(bits_to_cover(plan.extents[0]), team_bits);
  const int most_height = std::min(bits_to_cover(plan.extents[1]), team_bits);
  const int width = std::min(most_width, std::max((area_bits + 1) / 2, area_bits - most_height));
  return {width, std::min(most_height, area_bits - width)};
}

}  // namespace kufunc::detail
