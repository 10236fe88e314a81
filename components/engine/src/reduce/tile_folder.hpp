#pragma once

#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/map/host/share.hpp>

#include "../scan/scan_carries.hpp"
#include "cascade.hpp"
#include "narrow_sum.hpp"
#include "tile_access.hpp"

// What one host thread does with one part of one tile.
//
// Summing a row-major 1000 x 5000 float matrix along axis 0 reduces 5000 interleaved rows of 1000
// elements. HostTiling makes tiles of 4096 and 904 rows and cuts each into 3 parts, for 6 tasks.
// The first has 334 columns, which it takes in blocks of 64:
//
//   columns    0..63  64..127  128..191  192..255  256..319  320..333
//   block        b0      b1       b2        b3        b4        b5
//
// The fold's loop turns each block into one column of 4096 accumulators, and a Cascade combines
// those as ((b0 + b1) + (b2 + b3)) + (b4 + b5). A second pass combines the three parts in the same
// way, and puts the initial value before them. A scan takes the same blocks, and ScanCarries holds
// what precedes each.
namespace kufunc::detail {

class TileFolder {
 public:
  /// A thread's scratch holds a column of initial values, the columns of a Cascade and of
  /// ScanCarries, and TileAccess's two buffers.
  struct ScratchLayout {
    std::int64_t column_bytes;
    std::int64_t buffer_bytes;
    std::int64_t levels;
    std::int64_t carry_columns;

    ScratchLayout(const Reduction& reduction, const HostLoops& loops, const HostTiling& tiling) {
      const bool has_blocks =
          !tiling.reads_directly || (reduction.is_scan && !tiling.stores_directly);
      const std::int64_t block =
          tiling.width * (has_blocks ? tiling.depth * tiling.joined_columns : 1);
      column_bytes = round_up(tiling.width * tiling.joined_columns * loops.accumulator_size,
                              HostTuning::cache_line);
      buffer_bytes =
          round_up(block * std::max(loops.element_size, loops.result_size), HostTuning::cache_line);
      levels = 1 + ceil_log2(reduction.elements.size() + 1);
      carry_columns = reduction.is_scan ? ScanCarries::column_count(reduction.elements.size()) : 0;
    }

    std::int64_t buffers() const { return (1 + levels + carry_columns) * column_bytes; }
    std::int64_t bytes() const { return buffers() + 2 * buffer_bytes; }
  };

  TileFolder(const Reduction& reduction, const HostLoops& loops, const void* fold,
             const HostTiling& tiling, const ScratchLayout& layout, std::byte* scratch)
      : reduction_(reduction),
        loops_(loops),
        fold_(fold),
        tiling_(tiling),
        tile_(reduction, loops, tiling, scratch + layout.buffers(),
              scratch + layout.buffers() + layout.buffer_bytes),
        column_bytes_(layout.column_bytes),
        initials_(scratch),
        accs_(initials_ + column_bytes_),
        carries_(accs_ + layout.levels * column_bytes_) {}

  void go_to(std::int64_t tile) { tile_.go_to(tile); }
  void go_to(std::int64_t first_row, std::int64_t rows) { tile_.go_to(first_row, rows); }
  const TileAccess& access() const { return tile_; }

  ElementRange range_of(std::int64_t part) const {
    const ElementRange all = reduction_.range_of(tile_.first_row());
    const auto start = [&](std::int64_t i) {
      return all.begin + share_start(all.end - all.begin, tiling_.parts, i);
    };
    return tiling_.parts == 1 ? all : ElementRange{start(part), start(part + 1)};
  }

  Cascade new_cascade() const { return Cascade(columns_at(accs_)); }
  ScanCarries new_carries() const { return ScanCarries(columns_at(carries_)); }
  std::size_t bytes_of_column() const {
    return static_cast<std::size_t>(tile_.rows() * loops_.accumulator_size);
  }

  /// Returns the column of the range's totals, or null if the range is empty.
  std::byte* reduce(ElementRange range) const {
    Cascade cascade = new_cascade();
    while (range.begin < range.end) {
      const bool joins = tiling_.joined_columns > 1 &&
                         tile_.run_length(range) >= HostTuning::Reduce::min_columns_to_join;
      range.begin +=
          joins ? fold_joined(range, cascade.next()) : fold_block(range, cascade.next(), true);
      cascade.push();
    }
    return cascade.total();
  }

  /// Puts the initial values before the totals, which may be null, and writes the results.
  void finish_with(std::byte* totals) {
    if (loops_.starts_empty && totals != nullptr && !reduction_.leaves_partials)
      return tile_.store(fold_, totals);
    const std::byte* const initials = load_initials();
    if (initials != nullptr && totals != nullptr)
      loops_.combine(fold_, initials, totals, totals, tile_.rows());
    tile_.store(fold_, totals == nullptr ? initials : totals);
  }

  /// Reduces or scans whole rows in order, with the column of initial values as the accumulators.
  void fold_left(ElementRange range) {
    bool starts = load_initials() == nullptr;
    for (; range.begin < range.end; starts = false) {
      range.begin += reduction_.is_scan ? scan_block(range, {}, initials_, starts, true)
                                        : fold_block(range, initials_, starts);
    }
    if (!reduction_.is_scan) tile_.store(fold_, initials_);
  }

  /// `carries` has all that precedes the range, and gains the range. Without `stores`, that is the
  /// only effect.
  void scan(ElementRange range, ScanCarries& carries, bool stores) const {
    while (range.begin < range.end) {
      range.begin +=
          scan_block(range, stores ? carries.columns() : CarryColumns{}, accs_, true, stores);
      carries.push(accs_);
    }
  }

  /// Puts the carries before results that were scanned without them.
  void apply_carries(ElementRange range, ScanCarries& carries) const {
    // A block stays in the first-level cache from one carry to the next.
    const std::int64_t depth =
        std::max<std::int64_t>(HostTuning::Reduce::cached_bytes / as_signed(bytes_of_column()), 1);
    for (; range.begin < range.end; range.begin += depth) {
      loops_.apply_carries(fold_,
                           tile_.results(range.begin, std::min(depth, range.end - range.begin)),
                           carries.columns());
    }
  }

  /// Returns the column of initial values, as accumulators, or null if there are none.
  std::byte* load_initials() {
    const std::int64_t rows = tile_.rows();
    const bool is_shared = reduction_.initial.data != nullptr;
    if (!is_shared && reduction_.initials.data == nullptr) return nullptr;
    if (is_shared && loops_.is_reorderable && rows <= shared_initials_) return initials_;
    shared_initials_ = rows;
    ElementBlock from{reduction_.initial.data, 0, 0, rows, 1};
    if (!is_shared) from = tile_.block_of(reduction_.initials.data, fold_operand::initials, 0, 1);
    // An ordered scan has no `fold_block`, and its elements are accumulators already.
    const bool maps = loops_.fold_block != nullptr;
    const std::int64_t size = loops_.element_size;
    const ElementBlock elements{
        maps ? tile_.elements_buffer() : initials_, size, size, rows, 1, initial_index};
    convert_block(from, is_shared ? reduction_.initial.dtype : reduction_.initials.dtype, elements,
                  loops_.element_dtype, size);
    if (maps) loops_.fold_block(fold_, elements, nullptr, initials_, true);
    return initials_;
  }

 private:
  AccumulatorColumns columns_at(std::byte* storage) const {
    return {loops_, fold_, storage, column_bytes_, tile_.rows()};
  }

  void fold_unmasked(std::int64_t element, const ElementBlock& block, std::int64_t joined_columns,
                     std::byte* accs, bool starts) const {
    if (tiling_.is_narrow) return add_narrow(block, reduction_.values.dtype, accs);
    if (reduction_.fused.body == nullptr || !tiling_.reads_directly)
      return loops_.fold_block(fold_, block, nullptr, accs, starts);
    loops_.fold_computed(fold_, reduction_.fused.body, tile_.leaves(element, block, joined_columns),
                         accs);
  }

  // These three take the first block of a range, and return its number of columns.

  std::int64_t fold_block(ElementRange range, std::byte* accs, bool starts) const {
    if (reduction_.reads_partials) {
      const std::int64_t size = loops_.accumulator_size;
      convert_block(tile_.block_of(reduction_.values.data, fold_operand::values, range.begin, 1),
                    DType::user, {accs, size, 0, tile_.rows(), 1}, DType::user, size);
      return 1;
    }
    const ElementBlock block = tile_.load(range);
    if (!reduction_.is_masked()) {
      fold_unmasked(range.begin, block, 1, accs, starts);
    } else {
      const ElementBlock mask = tile_.mask_of(range.begin, block);
      loops_.fold_block(fold_, block, &mask, accs, starts);
    }
    return block.elements;
  }

  /// Folds several short columns as one that fills the vectors, and then halves that until it has
  /// one accumulator for each row.
  std::int64_t fold_joined(ElementRange range, std::byte* accs) const {
    const std::int64_t left = tile_.run_length(range);
    const std::int64_t joined =
        std::min(tiling_.joined_columns, std::int64_t{1} << floor_log2(left / 4));
    const std::int64_t columns = std::min(left / joined, tiling_.depth);
    ElementBlock wide = tile_.load(range.begin, columns * joined);
    wide.elements = columns;
    wide.rows *= joined;
    wide.element_step *= joined;
    fold_unmasked(range.begin, wide, joined, accs, true);
    for (std::int64_t half = wide.rows / 2; half >= tile_.rows(); half /= 2)
      loops_.combine(fold_, accs, accs + half * loops_.accumulator_size, accs, half);
    return columns * joined;
  }

  std::int64_t scan_block(ElementRange range, CarryColumns carries, std::byte* accs, bool starts,
                          bool stores) const {
    const ElementBlock block = tile_.load(range);
    const ElementBlock results = tile_.results(range.begin, block.elements);
    const bool converts = stores && !tiling_.stores_directly;
    ElementBlock to =
        converts ? tile_.packed(results, tile_.results_buffer(), loops_.result_size) : results;
    // Results that nobody reads overwrite each other, in one column.
    if (!stores) to = {tile_.results_buffer(), loops_.result_size, 0, block.rows, block.elements};
    loops_.scan(fold_, block, to, carries, accs, starts);
    if (converts) convert_block(to, loops_.result_dtype, results, reduction_.results.dtype, 0);
    return block.elements;
  }

  const Reduction& reduction_;
  const HostLoops& loops_;
  const void* fold_;
  const HostTiling& tiling_;
  TileAccess tile_;
  std::int64_t shared_initials_ = 0;  ///< how many of `initials_` already hold the one value
  std::int64_t column_bytes_;
  std::byte* initials_;
  std::byte* accs_;
  std::byte* carries_;
};

}  // namespace kufunc::detail
