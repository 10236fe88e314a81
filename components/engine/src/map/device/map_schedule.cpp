#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace kufunc::detail {
namespace {

/// The shorter side takes the next free axis in its array's order. The largest input that disagrees
/// leads y; without one, x has all the axes.
MatrixSides split_into_sides(const Plan& plan) {
  const PlanOperand* y_leader = nullptr;
  for (const PlanOperand& input : plan.inputs()) {
    if (disagrees(plan, input) &&
        (y_leader == nullptr || plan.bytes_of(input) > plan.bytes_of(*y_leader)))
      y_leader = &input;
  }
  std::array<bool, max_rank> is_taken{};
  const auto take = [&](Shape& axes, std::int64_t& length, const auto& stride) {
    int next = -1;
    for (int axis = 0; axis < plan.rank(); ++axis) {
      if (!is_taken[static_cast<std::size_t>(axis)] && (next < 0 || stride(axis) < stride(next)))
        next = axis;
    }
    is_taken[static_cast<std::size_t>(next)] = true;
    axes.push_back(next);
    length *= plan.extents[next];
  };
  MatrixSides sides;
  for (int taken = 0; taken < plan.rank(); ++taken) {
    if (y_leader == nullptr || sides.width <= sides.height) {
      take(sides.x_axes, sides.width, std::identity{});
    } else {
      // A stride of 0 wraps around, and so comes last.
      take(sides.y_axes, sides.height, [&](int axis) {
        return static_cast<std::uint64_t>(std::abs(y_leader->strides[axis]) - 1);
      });
    }
  }
  return sides;
}

/// The size of the first stride other than 0 along these axes, if there is one.
std::int64_t first_stride_along(const PlanOperand& operand, const Shape& axes) {
  for (const std::int64_t axis : axes) {
    if (const std::int64_t stride = operand.strides[axis]) return std::abs(stride);
  }
  return 0;
}

/// Whether all of an array's rows start and end on the boundaries of packets, or are one element.
bool has_whole_packets(const Plan& plan, const PlanOperand& operand, int packet_width) {
  if (operand.strides[0] == 0) return true;
  std::int64_t edges =
      reinterpret_cast<std::intptr_t>(operand.data) | plan.extents[0] * operand.element_size;
  for (int axis = 1; axis < plan.rank(); ++axis) edges |= operand.strides[axis];
  return operand.is_unit_stride() && edges % (packet_width * operand.element_size) == 0;
}

/// The distance in bytes to the first earlier input of which input `i` is a shifted copy, or 0.
std::int64_t shift_of(const Plan& plan, std::size_t i) {
  const PlanOperand& input = plan.operands[i];
  const std::int64_t reach =
      DeviceTuning::Map::max_stencil_shift * std::abs(input.strides[plan.rank() - 1]);
  for (const PlanOperand& other : plan.inputs().first(i)) {
    const std::int64_t distance = std::abs(reinterpret_cast<std::intptr_t>(input.data) -
                                           reinterpret_cast<std::intptr_t>(other.data));
    if (distance != 0 && distance <= reach && input.strides == other.strides) return distance;
  }
  return 0;
}

}  // namespace

bool disagrees(const Plan& plan, const PlanOperand& input) {
  std::int64_t covered = plan.first_output().element_size;
  for (int axis = 0; axis < plan.rank() && covered < DeviceTuning::Map::min_agreeing_bytes;
       ++axis) {
    for (int later = axis + 1; later < plan.rank(); ++later) {
      const std::int64_t stride = std::abs(input.strides[later]);
      if (stride != 0 && stride < std::abs(input.strides[axis])) return true;
    }
    covered *= plan.extents[axis];
  }
  return false;
}

Strategy choose_device_strategy(const Plan& plan, int packet_width, bool has_tiles) {
  const std::int64_t row = plan.extents[0];
  if (const MatrixSides sides = split_into_sides(plan); sides.height > 1) {
    const bool fills_tile =
        std::min(sides.width, sides.height) >= DeviceTuning::Map::min_tiled_extent &&
        sides.width * sides.height >= team_threads;
    return has_tiles && fills_tile ? Strategy::tiles : Strategy::strided;
  }
  const auto is_aligned = [&](const PlanOperand& operand) {
    return has_whole_packets(plan, operand, packet_width);
  };
  std::int64_t min_packets = DeviceTuning::Map::min_packets_per_row;
  if (packet_width >= DeviceTuning::Map::min_costly_packet_width &&
      !std::ranges::all_of(plan.operands, is_aligned)) {
    min_packets = is_aligned(plan.first_output())
                      ? DeviceTuning::Map::min_packets_per_misaligned_input_row
                      : DeviceTuning::Map::min_packets_per_misaligned_output_row;
  }
  const bool long_rows = row >= min_packets * packet_width;
  const bool packs = packet_width > 1 && long_rows && plan.first_output().is_unit_stride();
  return packs ? Strategy::packets : Strategy::strided;
}

bool is_stencil(const Plan& plan) {
  using Tuning = DeviceTuning::Map;
  if (plan.rank() < 2 || plan.rank() > 3 || plan.extents[0] < DeviceTuning::warp_size ||
      plan.extents[1] < Tuning::min_stencil_height ||
      element_count(plan.extents) < Tuning::min_stencil_elements)
    return false;
  std::size_t shifted = 0;
  for (std::size_t i = 0; i < plan.input_count; ++i) {
    if (disagrees(plan, plan.operands[i])) return false;
    if (shift_of(plan, i) != 0) ++shifted;
  }
  return shifted + 1 >= Tuning::min_stencil_points;
}

Bricks arrange_bricks(const Plan& plan, int steps) {
  constexpr std::int64_t warps = team_threads / DeviceTuning::warp_size;
  const std::int64_t z_extent = plan.rank() == 3 ? plan.extents[2] : 1;
  bool is_deep = false;
  for (std::size_t i = 0; z_extent >= warps && i < plan.input_count; ++i)
    is_deep = is_deep || 2 * shift_of(plan, i) > std::abs(plan.operands[i].strides[2]);
  const std::int64_t height = is_deep ? steps : steps * warps;
  const std::int64_t depth = is_deep ? warps : 1;
  const std::int64_t along_x = ceil_div(plan.extents[0], std::int64_t{DeviceTuning::warp_size});
  const std::int64_t along_y = ceil_div(plan.extents[1], height);
  const auto narrow = [](std::int64_t n) { return static_cast<std::uint32_t>(n); };
  return {narrow(plan.extents[0]), narrow(plan.extents[1]),
          narrow(z_extent),        narrow(height),
          narrow(depth),           Divider(along_x),
          Divider(along_y),        narrow(along_x * along_y * ceil_div(z_extent, depth))};
}

bool writes_between_gaps(const Plan& plan) {
  const PlanOperand& output = plan.first_output();
  std::int64_t run = output.element_size;
  for (int axis = 0; axis < plan.rank() && run < DeviceTuning::Map::max_prefetched_run_bytes;
       ++axis) {
    // Whole sectors are written without reading.
    const auto edges = reinterpret_cast<std::intptr_t>(output.data) | run | output.strides[axis];
    if (output.strides[axis] != run) return edges % DeviceTuning::Map::sector_bytes != 0;
    run *= plan.extents[axis];
  }
  return false;
}

std::int64_t packets_per_row(const Plan& plan, int packet_width) {
  const PlanOperand& output = plan.first_output();
  const std::int64_t width = packet_width;
  std::int64_t lead = reinterpret_cast<std::intptr_t>(output.data) / output.element_size % width;
  for (int axis = 1; axis < plan.rank(); ++axis) {
    if (output.strides[axis] % (width * output.element_size) != 0) lead = width - 1;
  }
  return ceil_div(lead + plan.extents[0], width);
}

Stepping arrange_steps(const Plan& plan, int max_steps) {
  const MatrixSides sides = split_into_sides(plan);
  Shape order = sides.x_axes;
  for (const std::int64_t axis : sides.y_axes) order.push_back(axis);

  // A warp takes neighbouring elements. If y is short, the next warps take its other rows, and so
  // share what they read.
  constexpr std::int64_t run = DeviceTuning::warp_size;
  const bool spans_y = sides.height > 1 && sides.height < sides.width;

  // Step along the first axis that keeps the threads busy, or else along the best.
  Stepping best{};
  double best_use = 0;
  std::int64_t before = 1;
  for (const std::int64_t listed : order) {
    const auto axis = static_cast<int>(listed);
    const std::int64_t extent = plan.extents[axis];
    const std::int64_t step = std::min(ceil_div(run, before), extent);
    const std::int64_t slots = ceil_div(extent, step * max_steps) * step * max_steps;
    const double use = std::min(static_cast<double>(extent) / static_cast<double>(slots),
                                DeviceTuning::Map::enough_step_use);
    if (use > best_use) {
      best = {{}, axis, step, even_part(ceil_div(extent, step), max_steps)};
      best_use = use;
    }
    before *= extent;
  }

  // That axis is split in two: within a step, and beyond a thread's steps.
  const std::int64_t thread_span = best.step * best.count;
  const SubAxis upper{best.axis, ceil_div(plan.extents[best.axis], thread_span), thread_span};
  std::size_t next = 0;
  for (const std::int64_t listed : order) {
    const auto axis = static_cast<int>(listed);
    best.sub_axes[next++] = {axis, axis == best.axis ? best.step : plan.extents[axis]};
    if (axis == best.axis && !spans_y) best.sub_axes[next++] = upper;
  }
  if (spans_y) best.sub_axes[next] = upper;
  return best;
}

TileReading TileLayout::reading_of(const PlanOperand& input) const {
  const std::int64_t x = first_stride_along(input, sides.x_axes);
  const std::int64_t y = first_stride_along(input, sides.y_axes);
  return {.is_along_y = y != 0 && (x == 0 || y < x), .has_one_run = x == 0 || y == 0};
}

TileLayout arrange_tiles(const Plan& plan, int tile_area) {
  const MatrixSides sides = split_into_sides(plan);

  // A tile is square if both sides are long. What a short side cannot use goes to the other.
  const int area_bits = ceil_log2(tile_area);
  const int short_bits = std::clamp(ceil_log2(std::min(sides.width, sides.height)),
                                    DeviceTuning::Map::min_tile_bits, area_bits / 2);
  const int long_bits = std::min(area_bits - short_bits, team_bits);
  const bool is_tall = ceil_log2(sides.width) <= short_bits;
  const TileShape shape =
      is_tall ? TileShape{short_bits, long_bits} : TileShape{long_bits, short_bits};

  const std::int64_t rows = ceil_div(sides.height, std::int64_t{1} << shape.height_bits);
  return {sides, shape, even_part(rows, DeviceTuning::Map::max_tiles_per_band)};
}

}  // namespace kufunc::detail
