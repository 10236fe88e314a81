#include <kufunc/products/detail/device_dots.hpp>
#include <kufunc/products/detail/device_tiles.hpp>

#include <algorithm>
#include <bit>

// How a product is shared among a device's threads.
namespace kufunc::detail {
namespace {

/// About what an H100 holds at once.
constexpr std::int64_t threads_to_fill_a_device = 1 << 18;

/// Leaves room for six teams on an H100's multiprocessor, and for a 64 x 64 tile of doubles.
constexpr std::int64_t tile_bytes = 35 << 10;
constexpr std::int64_t min_tile_threads = 128;

/// The shortest length, up to `most`, that covers `extent` in as few pieces as `most` does.
int even_piece(std::int64_t extent, std::int64_t most) {
  return static_cast<int>(ceil_div(extent, ceil_div(extent, most)));
}

int patches_along(int extent) { return ceil_div(extent, patch_side); }

/// Rows an odd distance apart fall in different memory banks. Slices are then padded so that the
/// first rows of each continue that pattern.
Panel lay_out_panel(int rows, int columns, int patches, std::int64_t element_size) {
  const int row_pitch = columns | 1;
  const int banks = static_cast<int>(128 / std::max<std::int64_t>(element_size, 4));
  const int padding = (banks - (rows - patches) * row_pitch % banks) % banks;
  return {0, rows * row_pitch + padding, row_pitch};
}

/// Square where both sides are long. What a short side leaves goes to the other.
void choose_sides(Tiling& tiling, const Product& product, std::int64_t room) {
  const std::int64_t side = room >= 64 * 66 ? 64 : 40;
  // A long side still leaves room for this many terms, so that rows are fetched in whole sectors.
  const std::int64_t terms = std::min<std::int64_t>(product.depth, 16) | 1;
  const auto longest_beside = [&](int other) {
    const std::int64_t by_threads = team_threads / patches_along(other) * std::int64_t{patch_side};
    return std::max(side, std::min({by_threads, room / (other + 2), room / (terms + 1) - other}));
  };
  if (product.rows < product.columns) {
    tiling.rows = even_piece(product.rows, side);
    tiling.columns = even_piece(product.columns, longest_beside(tiling.rows));
  } else {
    tiling.columns = even_piece(product.columns, side);
    tiling.rows = even_piece(product.rows, longest_beside(tiling.columns));
  }
  const std::int64_t max_terms =
      std::min<std::int64_t>(room / (tiling.rows + tiling.columns), longest_chain);
  tiling.depth = even_piece(product.depth, max_terms - (max_terms % 2 == 0 ? 1 : 0));
  tiling.patches_down = patches_along(tiling.rows);
  tiling.patches_across = patches_along(tiling.columns);
}

/// Makes axis 0 the longest if it is too short to give a team the slices that it can take.
void lengthen_first_axis(Plan& plan, std::int64_t slices) {
  if (2 * plan.extents[0] > slices) return;
  const auto longest =
      static_cast<int>(std::ranges::max_element(plan.extents) - plan.extents.begin());
  std::swap(plan.extents[0], plan.extents[longest]);
  for (PlanOperand& stream : plan.operands) std::swap(stream.strides[0], stream.strides[longest]);
}

}  // namespace

DotSplit split_dots(const Plan& plan, const Product& product) {
  // Two packets of each operand for a lane; less, and adding up the lanes costs more than the
  // terms.
  const std::int64_t terms_for_a_lane =
      std::max<std::int64_t>(32 / plan.operands[0].element_size, 4);
  const auto by_depth =
      static_cast<unsigned>(std::clamp<std::int64_t>(product.depth / terms_for_a_lane, 1, 32));
  const std::int64_t lanes = dots_interleave(plan, product) ? 1 : std::bit_floor(by_depth);

  // A part has at least 64 terms for each lane, which repays the second kernel, and is counted in
  // an int. Its length keeps packets aligned.
  const std::int64_t by_threads = threads_to_fill_a_device / (element_count(plan.extents) * lanes);
  const std::int64_t parts = std::max(
      {std::min(by_threads, product.depth / (64 * lanes)), product.depth >> 29, std::int64_t{1}});
  const std::int64_t length = std::max<std::int64_t>(ceil_div(product.depth, parts * 16), 1) * 16;
  return {static_cast<int>(lanes), std::max<std::int64_t>(ceil_div(product.depth, length), 1),
          length};
}

bool starves_tiles(const SliceCall& call, const Product& product) {
  const std::int64_t sums = call.slice_count() * product.rows * product.columns;
  return sums <= 16 * 64 * 64 && product.depth >= 1024;
}

Tiling choose_tiling(Plan& plan, const Product& product, bool has_all_threads) {
  const std::int64_t element_size = plan.operands[0].element_size;
  const std::int64_t room = tile_bytes / element_size;
  Tiling tiling{};
  choose_sides(tiling, product, room);
  tiling.a = lay_out_panel(tiling.rows, tiling.depth, tiling.patches_down, element_size);
  tiling.b = lay_out_panel(tiling.columns, tiling.depth, tiling.patches_across, element_size);
  tiling.c = lay_out_panel(tiling.rows, tiling.columns, tiling.patches_down, element_size);

  const int patches = tiling.patches_down * tiling.patches_across;
  const std::int64_t fitting =
      room / std::max(tiling.a.slice_pitch + tiling.b.slice_pitch, tiling.c.slice_pitch);
  const std::int64_t slices =
      std::clamp<std::int64_t>(fitting, 1, std::int64_t{team_threads} / patches);
  lengthen_first_axis(plan, slices);
  tiling.slices = static_cast<int>(std::min(slices, plan.extents[0]));
  tiling.threads = static_cast<int>(
      std::max<std::int64_t>(ceil_div<std::int64_t>(tiling.patches(), 32) * 32, min_tile_threads));

  // An operand that the slices share is fetched once.
  const auto place = [&](Panel& panel, const PlanOperand& stream, int start) {
    const int size = panel.slice_pitch;
    panel.start = start;
    if (stream.strides[0] == 0) panel.slice_pitch = 0;
    return start + size + (tiling.slices - 1) * panel.slice_pitch;
  };
  const int inputs_end = place(tiling.b, plan.operands[1], place(tiling.a, plan.operands[0], 0));
  tiling.elements =
      std::max(inputs_end, place(tiling.c, plan.operands[2], has_all_threads ? 0 : inputs_end));
  return tiling;
}

}  // namespace kufunc::detail
