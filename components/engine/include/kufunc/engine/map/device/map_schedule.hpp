#pragma once

#include <kufunc/engine/layout/plan.hpp>
#include <kufunc/engine/map/device/pieces.hpp>

#include <array>
#include <cstdint>

// The device's decisions, which depend on a body only through a few numbers.
namespace kufunc::detail {

/// A thread of a team this size may still have all 255 registers, and eight such teams fill a
/// multiprocessor.
inline constexpr int team_bits = 8;
inline constexpr int team_threads = 1 << team_bits;

/// The least that a GPU's memory reads or writes.
inline constexpr int sector_bytes = 32;

/// Picks among the kernels that a body has: packets if `packet_width` is above 1, and tiles if
/// `tile_area` is above 0.
Strategy choose_device_strategy(const Plan& plan, int packet_width, int tile_area);

/// Whether the first output has such short runs between gaps that a kernel should bring their ends
/// into the cache before it writes. Memory that corrects errors must read what it writes in part,
/// and does so far more slowly when the cache evicts it.
bool writes_between_gaps(const Plan& plan);

/// The packets that cover any one row, given that they start on the first output's boundaries.
std::int64_t packets_per_row(const Plan& plan, int packet_width);

/// A thread's number, in these digits, gives its first element. It takes up to `count` elements,
/// `step` apart along `axis`.
struct Stepping {
  std::array<SubAxis, max_rank + 1> digits;  ///< the lowest first; one more than the plan has axes
  int axis;
  std::int64_t step;
  std::int64_t count;
};

Stepping arrange_steps(const Plan& plan, int max_steps);

/// A plan's axes, dealt to the two sides of a matrix: x runs as the first output does, and y as an
/// input whose layout disagrees. Each side lists its fastest axis first.
struct Sides {
  Shape x_axes;
  Shape y_axes;
  std::int64_t width = 1;
  std::int64_t height = 1;
};

/// A tile has sides of at least 16 and at most `team_threads` elements.
inline constexpr int shortest_tile_bits = 4;

/// A tile's sides, as powers of two.
struct TileShape {
  int width_bits;
  int height_bits;
};

/// How a team reads an input's part of a tile, line by line.
struct TileReading {
  bool is_along_y;    ///< the lines are columns, and not rows
  bool has_one_line;  ///< the input is broadcast from line to line
};

struct TileLayout {
  Sides sides;
  TileShape shape;
  std::int64_t band;  ///< so many neighbours along y run one after another

  TileReading reading_of(const PlanOperand& input) const;
};

/// A tile has `tile_area` elements, or fewer if a side is short.
TileLayout arrange_tiles(const Plan& plan, int tile_area);

}  // namespace kufunc::detail
