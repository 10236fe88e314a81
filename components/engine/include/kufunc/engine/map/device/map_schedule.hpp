#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/core/divider.hpp>
#include <kufunc/engine/layout/plan.hpp>
#include <kufunc/engine/map/device/pieces.hpp>

#include <array>
#include <cstdint>

// The device's decisions, which depend on a body only through a few numbers.
namespace kufunc::detail {

inline constexpr int team_bits = DeviceTuning::Map::team_bits;
inline constexpr int team_threads = 1 << team_bits;

/// Every team's scratch starts on this boundary.
inline constexpr std::int64_t scratch_boundary = 64;

/// Whether an input's layout disagrees with the first output's: the output's order leaves the
/// input's own before it has covered a few cache lines.
bool disagrees(const Plan& plan, const PlanOperand& input);

/// Picks among the kernels that a body has. It has packets if `packet_width` is above 1.
Strategy choose_device_strategy(const Plan& plan, int packet_width, bool has_tiles);

/// Whether the stencil kernel suits a plan: it has two or three axes, and several inputs are
/// another one shifted by a few places.
bool is_stencil(const Plan& plan);

/// How the stencil kernel cuts a plan into bricks, each a warp wide. A team's warps lie side by
/// side along z if the inputs are shifted that way, and otherwise along y.
struct Bricks {
  std::uint32_t x_extent;
  std::uint32_t y_extent;
  std::uint32_t z_extent;
  std::uint32_t height;
  std::uint32_t depth;
  Divider along_x;
  Divider along_y;
  std::uint32_t count;
};

/// A thread takes `steps` elements along y.
Bricks arrange_bricks(const Plan& plan, int steps);

/// Whether the first output has such short runs between gaps that a kernel should bring their ends
/// into the cache before it writes. Memory that corrects errors must read what it writes in part,
/// and does so far more slowly when the cache evicts it.
bool writes_between_gaps(const Plan& plan);

/// How many packets cover any one row, given that they start on the first output's boundaries.
std::int64_t packets_per_row(const Plan& plan, int packet_width);

/// How the strided kernel shares a plan among threads. A thread's number is a flat index over
/// `sub_axes`, which gives its first element. It takes up to `count` elements, `step` apart along
/// `axis`.
struct Stepping {
  std::array<SubAxis, max_rank + 1> sub_axes;  ///< the fastest first; `axis` is split into two
  int axis;
  std::int64_t step;
  std::int64_t count;
};

Stepping arrange_steps(const Plan& plan, int max_steps);

/// A plan seen as one matrix: x runs as the first output does, and y as an input whose layout
/// disagrees. Each side lists its fastest axis first.
struct MatrixSides {
  Shape x_axes;
  Shape y_axes;
  std::int64_t width = 1;
  std::int64_t height = 1;
};

/// A tile's sides, as powers of two.
struct TileShape {
  int width_bits;
  int height_bits;
};

/// A team reads an input's part of a tile in runs, which follow that input's own order.
struct TileReading {
  bool is_along_y;   ///< the runs are the tile's columns, and not its rows
  bool has_one_run;  ///< the input is broadcast from run to run
};

struct TileLayout {
  MatrixSides sides;
  TileShape shape;
  std::int64_t band;  ///< this many neighbouring tiles along y run one after another

  TileReading reading_of(const PlanOperand& input) const;
};

/// A tile has `tile_area` elements, or fewer if a side is short.
TileLayout arrange_tiles(const Plan& plan, int tile_area);

}  // namespace kufunc::detail
