#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/engine/slices/host_runs.hpp>
#include <kufunc/products/detail/block_sums.hpp>
#include <kufunc/products/detail/product.hpp>

#include <algorithm>
#include <array>

KUFUNC_BEGIN_VECTOR_LOOPS

// A host thread computes one tile of C at a time. It packs A and B into shallow strips,
// which stay in cache whatever their layouts, and keeps a patch of the sums in registers.
namespace kufunc::detail {

template <class T>
class HostTiles {
  using Sum = ProductSum<T>;
  static constexpr int side = HostTuning::Products::tile_side;
  static constexpr int panel_depth = HostTuning::Products::panel_depth_bytes / sizeof(Sum);
  static constexpr int patch_rows = HostTuning::Products::patch_rows;
  static constexpr int patch_columns = HostTuning::Products::patch_row_bytes / sizeof(Sum);
  /// A tile's totals take this depth, a panel's sum at a time, before they join the cascade.
  static constexpr int block_depth = cascade_radix * panel_depth;
  template <std::size_t Width>
  using Patch = std::array<std::array<Sum, Width>, patch_rows>;

 public:
  static void run(const SliceCall& call, const Product& given) {
    const auto across = ceil_div<std::int64_t>(given.columns, side);
    const std::int64_t tiles = across * ceil_div<std::int64_t>(given.rows, side);
    // Two threads may divide a slice of several tiles, and neither could store it whole.
    constexpr std::uint64_t inputs = 0b011;
    const BufferedRuns runs(call, inputs, /*may_buffer=*/tiles == 1);
    const Product product = product_of(runs.visited_call());
    const auto share = [&](std::int64_t first, std::int64_t last, std::byte* scratch) {
      std::int64_t start = first / tiles * tiles;
      const auto run = [&](std::byte* const* data, std::int64_t count) {
        for (std::int64_t slice = 0; slice < count; ++slice, start += tiles) {
          const auto at = [&](std::size_t i) {
            return reinterpret_cast<T*>(data[i] + slice * call.plan.operands[i].strides[0]);
          };
          for (std::int64_t tile = std::max<std::int64_t>(first - start, 0);
               tile < std::min(tiles, last - start); ++tile) {
            const std::int64_t down = tile < across ? 0 : tile / across;
            compute_tile(product, at(0), at(1), at(2), down * side, (tile - down * across) * side,
                         reinterpret_cast<Sum*>(scratch));
          }
        }
      };
      runs.visit(first / tiles, ceil_div(last, tiles), std::cref(run));
    };
    const std::int64_t scratch_bytes =
        (1 + levels_for(ceil_div<std::int64_t>(product.depth, block_depth))) *
        totals_size(up_to(side, product.rows)) * as_signed(sizeof(Sum));
    share_on_host(call.exec, call.name,
                  {"tiles", call.slice_count() * tiles, call.elements_per_slice(), scratch_bytes},
                  std::cref(share));
  }

 private:
  static int up_to(int limit, std::int64_t count) {
    return static_cast<int>(std::min<std::int64_t>(limit, count));
  }

  /// A tile's totals cover whole patches, in rows that are `side` apart.
  static std::int64_t totals_size(int rows) {
    return std::int64_t{ceil_div(rows, patch_rows)} * patch_rows * side;
  }

  /// Packs rows of A, or of B's transpose, as strips of `Width` rows. The last strip repeats the
  /// last row, whose sums are left out.
  template <int Width>
  static void pack(const T* from, std::int64_t row_step, std::int64_t depth_step, int rows,
                   int length, Sum* to) {
    for (int first = 0; first < rows; first += Width) {
      std::array<const T*, Width> starts;
      for (int i = 0; i < Width; ++i)
        starts.data()[i] = from + std::min(first + i, rows - 1) * row_step;
      for (int k = 0; k < length; ++k) {
        for (const T* const start : starts) *to++ = as_factor(start[k * depth_step]);
      }
    }
  }

  /// B's rows are `b_step` apart, and are contiguous.
  template <std::size_t Width>
  static Patch<Width> multiply(const Sum* a, MatrixStrides a_steps, const Sum* b,
                               std::int64_t b_step, int length) {
    // The first products start the sums, because g++ takes longer to clear a patch than to fill it.
    Patch<Width> sums;
    const auto add_products = [&](auto is_first) {
      for (std::size_t i = 0; i < patch_rows; ++i) {
        const Sum factor = a[as_signed(i) * a_steps.row];
        KUFUNC_INDEPENDENT_ITERATIONS
        for (std::size_t j = 0; j < Width; ++j)
          sums[i][j] = (is_first ? Sum{} : sums[i][j]) + factor * b[j];
      }
      a += a_steps.column;
      b += b_step;
    };
    add_products(std::true_type{});
    for (int k = 1; k < length; ++k) add_products(std::false_type{});
    return sums;
  }

  /// This is for shallow tiles, which would take longer to pack than to multiply. The last patches
  /// overlap their neighbours rather than the edge.
  template <int Width>
  static void compute_in_place(const Product& product, const Sum* a, const Sum* b, Sum* c, int rows,
                               int columns) {
    for (int down = 0; down < rows; down += patch_rows) {
      const int i = std::min(down, rows - patch_rows);
      for (int across = 0; across < columns; across += Width) {
        const int j = std::min(across, columns - Width);
        Sum* to = c + i * product.c.row + j;
        for (const auto& row : multiply<Width>(a + i * product.a.row, product.a, b + j,
                                               product.b.row, static_cast<int>(product.depth))) {
          std::ranges::copy(row, to);
          to += product.c.row;
        }
      }
    }
  }

  static void compute_tile(const Product& product, const T* a, const T* b, T* c, std::int64_t row,
                           std::int64_t column, Sum* scratch) {
    const int rows = up_to(side, product.rows - row);
    const int columns = up_to(side, product.columns - column);
    a += row * product.a.row;
    b += column * product.b.column;
    c += row * product.c.row + column * product.c.column;

    if constexpr (std::same_as<T, Sum>) {
      if (product.depth <= panel_depth && product.b.column == 1 && product.c.column == 1 &&
          rows >= patch_rows) {
        if (columns >= patch_columns)
          return compute_in_place<patch_columns>(product, a, b, c, rows, columns);
        if (columns >= patch_columns / 2)
          return compute_in_place<patch_columns / 2>(product, a, b, c, rows, columns);
      }
    }
    compute_packed(product, a, b, c, rows, columns, scratch);
  }

  /// The levels of the cascade follow `totals`. Inlined, this would slow the shallow tiles.
  [[gnu::noinline]] static void compute_packed(const Product& product, const T* a, const T* b, T* c,
                                               int rows, int columns, Sum* totals) {
    const auto with_level = [&](int level, const auto& visit) {
      Sum* const held = totals + (level + 1) * totals_size(rows);
      for (int i = 0; i < rows; ++i) {
        for (int j = 0; j < columns; ++j) visit(totals[i * side + j], held[i * side + j]);
      }
    };
    const auto add = [&](int level) {
      with_level(level, [](Sum& total, const Sum& held) { total += held; });
    };
    const auto store = [&](int level) {
      with_level(level, [](const Sum& total, Sum& held) { held = total; });
    };
    for (std::int64_t k = 0; k < product.depth; k += block_depth) {
      add_block(product, a + k * product.a.column, b + k * product.b.row, rows,
                up_to(block_depth, product.depth - k), columns, totals);
      end_block(k / block_depth, product.depth - k <= block_depth, add, store);
    }
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j)
        c[i * product.c.row + j * product.c.column] = convert<T>(totals[i * side + j]);
    }
  }

  static void add_block(const Product& product, const T* a, const T* b, int rows, int depth,
                        int columns, Sum* totals) {
    Uninitialized<Sum, std::size_t{side} * panel_depth> a_strips;
    Uninitialized<Sum, std::size_t{side} * panel_depth> b_strips;
    for (int k = 0; k < depth; k += panel_depth) {
      const int length = up_to(panel_depth, depth - k);
      pack<patch_rows>(a + k * product.a.column, product.a.row, product.a.column, rows, length,
                       a_strips.items);
      pack<patch_columns>(b + k * product.b.row, product.b.column, product.b.row, columns, length,
                          b_strips.items);
      for (int i = 0; i < rows; i += patch_rows) {
        for (int j = 0; j < columns; j += patch_columns) {
          const auto sums = multiply<patch_columns>(
              a_strips.items + std::ptrdiff_t{i} * length, {1, patch_rows},
              b_strips.items + std::ptrdiff_t{j} * length, patch_columns, length);
          add_patch(sums, &totals[i * side + j], k == 0);
        }
      }
    }
  }

  static void add_patch(const Patch<patch_columns>& sums, Sum* totals, bool is_first) {
    for (const auto& row : sums) {
      for (std::size_t j = 0; j < patch_columns; ++j)
        totals[j] = is_first ? row[j] : totals[j] + row[j];
      totals += side;
    }
  }
};

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
