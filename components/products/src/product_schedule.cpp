#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/products/detail/device_dots.hpp>
#include <kufunc/products/detail/device_tiles.hpp>

#include <algorithm>
#include <bit>

// How a product is shared among a device's threads.
namespace kufunc::detail {
namespace {

using ProductsTuning = DeviceTuning::Products;

int tile_extent(std::int64_t extent, std::int64_t max_extent) {
  return static_cast<int>(even_part(extent, max_extent));
}

int patches_along(int extent) { return ceil_div(extent, patch_side); }

/// Rows an odd distance apart fall in different memory banks. Slices are then padded so that the
/// first rows of each continue that pattern.
Panel lay_out_panel(int rows, int columns, int patches, std::int64_t element_size) {
  const int row_pitch = columns | 1;
  const int banks =
      static_cast<int>(4 * ProductsTuning::banks / std::max<std::int64_t>(element_size, 4));
  const int padding = (banks - (rows - patches) * row_pitch % banks) % banks;
  return {0, rows * row_pitch + padding, row_pitch};
}

/// A tile is square where both sides are long. What a short side leaves goes to the other.
void choose_sides(Tiling& tiling, const Product& product, std::int64_t capacity) {
  constexpr std::int64_t large = ProductsTuning::tile_side;
  const std::int64_t side =
      capacity >= large * (large + 2) ? large : ProductsTuning::small_tile_side;
  const std::int64_t min_depth =
      std::min<std::int64_t>(product.depth, ProductsTuning::min_tile_depth) | 1;
  const auto longest_beside = [&](int other) {
    const std::int64_t by_threads = team_threads / patches_along(other) * std::int64_t{patch_side};
    return std::max(
        side, std::min({by_threads, capacity / (other + 2), capacity / (min_depth + 1) - other}));
  };
  if (product.rows < product.columns) {
    tiling.rows = tile_extent(product.rows, side);
    tiling.columns = tile_extent(product.columns, longest_beside(tiling.rows));
  } else {
    tiling.columns = tile_extent(product.columns, side);
    tiling.rows = tile_extent(product.rows, longest_beside(tiling.columns));
  }
  const std::int64_t max_depth =
      std::min<std::int64_t>(capacity / (tiling.rows + tiling.columns), max_chain_length);
  tiling.depth = tile_extent(product.depth, max_depth - (max_depth % 2 == 0 ? 1 : 0));
  tiling.patches_down = patches_along(tiling.rows);
  tiling.patches_across = patches_along(tiling.columns);
}

/// Makes axis 0 the longest if it is too short to give a team the slices that it can take.
void lengthen_first_axis(Plan& plan, std::int64_t slices) {
  if (2 * plan.extents[0] > slices) return;
  const auto longest =
      static_cast<int>(std::ranges::max_element(plan.extents) - plan.extents.begin());
  std::swap(plan.extents[0], plan.extents[longest]);
  for (PlanOperand& operand : plan.operands)
    std::swap(operand.strides[0], operand.strides[longest]);
}

}  // namespace

DotSplit split_dots(const Plan& plan, const Product& product) {
  const std::int64_t lane_length =
      std::max<std::int64_t>(ProductsTuning::min_lane_bytes / plan.operands[0].element_size,
                             ProductsTuning::min_lane_length);
  const auto by_depth = static_cast<unsigned>(
      std::clamp<std::int64_t>(product.depth / lane_length, 1, DeviceTuning::warp_size));
  const std::int64_t lanes = dots_interleave(plan, product) ? 1 : std::bit_floor(by_depth);

  // A part's length fits an int, and is a multiple of 16, which keeps packets aligned.
  const std::int64_t by_threads =
      DeviceTuning::resident_threads / (element_count(plan.extents) * lanes);
  const std::int64_t parts =
      std::max({std::min(by_threads, product.depth / (ProductsTuning::min_part_length * lanes)),
                product.depth >> 29, std::int64_t{1}});
  const std::int64_t length = std::max<std::int64_t>(ceil_div(product.depth, parts * 16), 1) * 16;
  return {static_cast<int>(lanes), std::max<std::int64_t>(ceil_div(product.depth, length), 1),
          length};
}

bool starves_tiles(const SliceCall& call, const Product& product) {
  const std::int64_t sums = call.slice_count() * product.rows * product.columns;
  return sums <= ProductsTuning::max_starved_results &&
         product.depth >= ProductsTuning::min_starved_depth;
}

Tiling choose_tiling(Plan& plan, const Product& product, bool has_all_threads) {
  const std::int64_t element_size = plan.operands[0].element_size;
  const std::int64_t capacity = ProductsTuning::tile_bytes / element_size;
  Tiling tiling{};
  choose_sides(tiling, product, capacity);
  tiling.a = lay_out_panel(tiling.rows, tiling.depth, tiling.patches_down, element_size);
  tiling.b = lay_out_panel(tiling.columns, tiling.depth, tiling.patches_across, element_size);
  tiling.c = lay_out_panel(tiling.rows, tiling.columns, tiling.patches_down, element_size);

  const int patches = tiling.patches_down * tiling.patches_across;
  const std::int64_t fitting =
      capacity / std::max(tiling.a.slice_pitch + tiling.b.slice_pitch, tiling.c.slice_pitch);
  const std::int64_t slices =
      std::clamp<std::int64_t>(fitting, 1, std::int64_t{team_threads} / patches);
  lengthen_first_axis(plan, slices);
  tiling.slices = static_cast<int>(std::min(slices, plan.extents[0]));
  tiling.threads = static_cast<int>(std::max<std::int64_t>(
      round_up(tiling.patches(), DeviceTuning::warp_size), ProductsTuning::min_tile_threads));

  // An operand that the slices share is fetched once.
  const auto assign = [&](Panel& panel, const PlanOperand& operand, int start) {
    const int size = panel.slice_pitch;
    panel.start = start;
    if (operand.strides[0] == 0) panel.slice_pitch = 0;
    return start + size + (tiling.slices - 1) * panel.slice_pitch;
  };
  const int inputs_end = assign(tiling.b, plan.operands[1], assign(tiling.a, plan.operands[0], 0));
  tiling.elements =
      std::max(inputs_end, assign(tiling.c, plan.operands[2], has_all_threads ? 0 : inputs_end));
  return tiling;
}

}  // namespace kufunc::detail
