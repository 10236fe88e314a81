#include <kufunc/engine/map/device/map_schedule.hpp>

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace kufunc::detail {
namespace {

/// Whether the first output's order leaves an input's own before it has covered a few cache lines.
bool crosses(const Plan& plan, const PlanOperand& input) {
  std::int64_t covered = plan.first_output().element_size;
  for (int axis = 0; axis < plan.rank() && covered < 256; ++axis) {
    for (int later = axis + 1; later < plan.rank(); ++later) {
      const std::int64_t pace = std::abs(input.strides[later]);
      if (pace != 0 && pace < std::abs(input.strides[axis])) return true;
    }
    covered *= plan.extents[axis];
  }
  return false;
}

std::int64_t bytes_of(const Plan& plan, const PlanOperand& operand) {
  std::int64_t bytes = operand.element_size;
  for (int axis = 0; axis < plan.rank(); ++axis)
    bytes *= operand.strides[axis] == 0 ? 1 : plan.extents[axis];
  return bytes;
}

/// The shorter side takes the next free axis in its array's order. The largest input that crosses
/// leads y; without one, x has them all.
Sides deal_axes(const Plan& plan) {
  const PlanOperand* crossing = nullptr;
  for (const PlanOperand& input : plan.inputs()) {
    if (crosses(plan, input) &&
        (crossing == nullptr || bytes_of(plan, input) > bytes_of(plan, *crossing)))
      crossing = &input;
  }
  std::array<bool, max_rank> is_dealt{};
  const auto take = [&](Shape& axes, std::int64_t& length, const auto& pace) {
    int next = -1;
    for (int axis = 0; axis < plan.rank(); ++axis) {
      if (!is_dealt[static_cast<std::size_t>(axis)] && (next < 0 || pace(axis) < pace(next)))
        next = axis;
    }
    is_dealt[static_cast<std::size_t>(next)] = true;
    axes.push_back(next);
    length *= plan.extents[next];
  };
  Sides sides;
  for (int dealt = 0; dealt < plan.rank(); ++dealt) {
    if (crossing == nullptr || sides.width <= sides.height) {
      take(sides.x_axes, sides.width, std::identity{});
    } else {
      // A stride of 0 wraps around, and so comes last.
      take(sides.y_axes, sides.height, [&](int axis) {
        return static_cast<std::uint64_t>(std::abs(crossing->strides[axis]) - 1);
      });
    }
  }
  return sides;
}

/// The size of the first stride other than 0 along these axes, if there is one.
std::int64_t pace_along(const PlanOperand& operand, const Shape& axes) {
  for (const std::int64_t axis : axes) {
    if (const std::int64_t stride = operand.strides[static_cast<int>(axis)])
      return std::abs(stride);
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

}  // namespace

Strategy choose_device_strategy(const Plan& plan, int packet_width, int tile_area) {
  const std::int64_t row = plan.extents[0];
  if (const Sides sides = deal_axes(plan); sides.height > 1) {
    // With a shorter side, a warp or a team spans it, and so already reads across it.
    const bool fills_tile =
        std::min(sides.width, sides.height) >= 8 && sides.width * sides.height >= team_threads;
    return tile_area > 0 && fills_tile ? Strategy::tiles : Strategy::strided;
  }
  // A row may start and end with a partial packet, which only whole ones in between repay. It takes
  // many where a packet has many elements.
  const auto is_aligned = [&](const PlanOperand& operand) {
    return has_whole_packets(plan, operand, packet_width);
  };
  std::int64_t least_packets = 4;
  if (packet_width >= 8 && !std::ranges::all_of(plan.operands, is_aligned))
    least_packets = is_aligned(plan.first_output()) ? 16 : 64;
  const bool long_rows = row >= least_packets * packet_width;
  const bool packs = packet_width > 1 && long_rows && plan.first_output().is_unit_stride();
  return packs ? Strategy::packets : Strategy::strided;
}

bool writes_between_gaps(const Plan& plan) {
  // Only packets know a run's ends. The other kernels read all of it, which longer runs do not
  // repay.
  constexpr std::int64_t longest_run = 512;
  const PlanOperand& output = plan.first_output();
  std::int64_t run = output.element_size;
  for (int axis = 0; axis < plan.rank() && run < longest_run; ++axis) {
    // Whole sectors are written without reading.
    const auto edges = reinterpret_cast<std::intptr_t>(output.data) | run | output.strides[axis];
    if (output.strides[axis] != run) return edges % sector_bytes != 0;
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
  const Sides sides = deal_axes(plan);
  Shape order = sides.x_axes;
  for (const std::int64_t axis : sides.y_axes) order.push_back(axis);

  // A warp takes neighbouring elements. If y is short, the next warps take its other lines, and so
  // share what they read.
  constexpr std::int64_t run = 32;
  const bool spans_y = sides.height > 1 && sides.height < sides.width;

  // Step along the first axis that keeps the threads busy, or else along the best.
  Stepping best{};
  double best_use = 0;
  std::int64_t before = 1;
  for (const std::int64_t dealt : order) {
    const auto axis = static_cast<int>(dealt);
    const std::int64_t extent = plan.extents[axis];
    const std::int64_t step = std::min(ceil_div(run, before), extent);
    const std::int64_t places = ceil_div(extent, step * max_steps) * step * max_steps;
    const double use = std::min(static_cast<double>(extent) / static_cast<double>(places), 0.875);
    if (use > best_use) {
      best = {{}, axis, step, even_part(ceil_div(extent, step), max_steps)};
      best_use = use;
    }
    before *= extent;
  }

  // That axis has two digits: within a step, and beyond a thread's steps.
  const std::int64_t stretch = best.step * best.count;
  const SubAxis upper{best.axis, ceil_div(plan.extents[best.axis], stretch), stretch};
  std::size_t digit = 0;
  for (const std::int64_t dealt : order) {
    const auto axis = static_cast<int>(dealt);
    best.digits[digit++] = {axis, axis == best.axis ? best.step : plan.extents[axis]};
    if (axis == best.axis && !spans_y) best.digits[digit++] = upper;
  }
  if (spans_y) best.digits[digit] = upper;
  return best;
}

TileReading TileLayout::reading_of(const PlanOperand& input) const {
  const std::int64_t x = pace_along(input, sides.x_axes);
  const std::int64_t y = pace_along(input, sides.y_axes);
  return {.is_along_y = y != 0 && (x == 0 || y < x), .has_one_line = x == 0 || y == 0};
}

TileLayout arrange_tiles(const Plan& plan, int tile_area) {
  const Sides sides = deal_axes(plan);

  // Square if both sides are long. What a short side cannot use goes to the other.
  const int area_bits = ceil_log2(tile_area);
  const int short_bits =
      std::clamp(ceil_log2(std::min(sides.width, sides.height)), shortest_tile_bits, area_bits / 2);
  const int long_bits = std::min(area_bits - short_bits, team_bits);
  const bool is_tall = ceil_log2(sides.width) <= short_bits;
  const TileShape shape =
      is_tall ? TileShape{short_bits, long_bits} : TileShape{long_bits, short_bits};

  // Tiles share cache lines with their neighbours on all sides, which should therefore run soon.
  const std::int64_t rows = ceil_div(sides.height, std::int64_t{1} << shape.height_bits);
  return {sides, shape, even_part(rows, 8)};
}

}  // namespace kufunc::detail
