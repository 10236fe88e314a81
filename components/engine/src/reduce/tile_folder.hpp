#pragma once

#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/engine/map/host/share.hpp>

#include <bit>

#include "../scan/scan_carries.hpp"
#include "block_evaluator.hpp"
#include "cascade.hpp"
#include "convert_block.hpp"
#include "host_tiling.hpp"
#include "narrow_sum.hpp"

namespace kufunc::detail {

/// One thread's columns of accumulators and its buffers, and what it does with one tile.
class TileFolder {
 public:
  /// How a thread's scratch is divided: a column of initial values, columns of accumulators and of
  /// carries, and two buffers.
  struct Scratch {
    std::int64_t column_bytes;
    std::int64_t buffer_bytes;
    std::int64_t levels;
    std::int64_t carry_columns;

    Scratch(const Reduction& reduction, const HostLoops& loops, const HostTiling& tiling) {
      const auto whole_cache_lines = [](std::int64_t bytes) {
        return ceil_div(bytes, cache_line) * cache_line;
      };
      const bool has_blocks = !tiling.is_direct || (reduction.is_scan && !tiling.stores_directly);
      const std::int64_t block =
          tiling.width * (has_blocks ? tiling.depth * tiling.joined_columns : 1);
      column_bytes =
          whole_cache_lines(tiling.width * tiling.joined_columns * loops.accumulator_size);
      buffer_bytes = whole_cache_lines(block * std::max(loops.element_size, loops.result_size));
      levels =
          std::int64_t{1} +
          static_cast<int>(std::bit_width(static_cast<std::uint64_t>(reduction.elements.size())));
      carry_columns = reduction.is_scan ? ScanCarries::column_count(reduction.elements.size()) : 0;
    }

    std::int64_t bytes() const {
      return (1 + levels + carry_columns) * column_bytes + 2 * buffer_bytes;
    }
  };

  TileFolder(const Reduction& reduction, const HostLoops& loops, const void* fold,
             const HostTiling& tiling, const Scratch& layout, std::byte* scratch)
      : reduction_(reduction),
        loops_(loops),
        fold_(fold),
        tiling_(tiling),
        evaluator_(reduction, loops.element_size),
        column_bytes_(layout.column_bytes),
        initials_(scratch),
        accs_(initials_ + column_bytes_),
        carries_(accs_ + layout.levels * column_bytes_),
        elements_buffer_(carries_ + layout.carry_columns * column_bytes_),
        results_buffer_(elements_buffer_ + layout.buffer_bytes) {}

  void go_to(std::int64_t tile) {
    const std::int64_t in_run = tile % tiling_.tiles_per_run * tiling_.width;
    first_row_ = tile / tiling_.tiles_per_run * reduction_.rows.run() + in_run;
    rows_ = std::min(tiling_.width, reduction_.rows.run() - in_run);
  }

  ElementRange range_of(std::int64_t part) const {
    const ElementRange all = reduction_.range_of(first_row_);
    const auto start = [&](std::int64_t i) {
      return all.begin + share_start(all.end - all.begin, tiling_.parts, i);
    };
    return tiling_.parts == 1 ? all : ElementRange{start(part), start(part + 1)};
  }

  Cascade new_cascade() const { return {loops_, fold_, accs_, column_bytes_, rows_}; }
  std::size_t bytes_of_column() const {
    return static_cast<std::size_t>(rows_ * loops_.accumulator_size);
  }

  /// The accumulators of some elements; null if there are none.
  std::byte* add(ElementRange range) const {
    Cascade cascade = new_cascade();
    while (range.begin < range.end) {
      range.begin += tiling_.joined_columns > 1 && elements_in_run(range) >= 32
                         ? add_wide(range, cascade.next())
                         : add_block(range, cascade.next(), true);
      cascade.push();
    }
    return cascade.total();
  }

  void finish_with(std::byte* accs) {
    const std::byte* const initials = load_initials();
    if (initials != nullptr && accs != nullptr) loops_.combine(fold_, initials, accs, accs, rows_);
    deliver(accs == nullptr ? initials : accs);
  }

  void fold_left(ElementRange range) {
    bool starts = load_initials() == nullptr;
    for (; range.begin < range.end; starts = false) {
      range.begin += reduction_.is_scan ? scan_block(range, {}, initials_, starts, true)
                                        : add_block(range, initials_, starts);
    }
    if (!reduction_.is_scan) deliver(initials_);
  }

  ScanCarries new_carries() const { return {loops_, fold_, carries_, column_bytes_, rows_}; }

  /// `carries` has all that precedes the range, and takes in the range. Without `stores`, the
  /// results go no further than a buffer.
  void scan(ElementRange range, ScanCarries& carries, bool stores) const {
    while (range.begin < range.end) {
      range.begin +=
          scan_block(range, stores ? carries.columns() : CarryColumns{}, accs_, true, stores);
      carries.push(accs_);
    }
  }

  /// Puts the carries before results that were scanned without them.
  void add_carries(ElementRange range, ScanCarries& carries) const {
    // A piece stays in the first-level cache from one carry to the next.
    const std::int64_t piece =
        std::max<std::int64_t>((16 << 10) / (rows_ * loops_.accumulator_size), 1);
    for (; range.begin < range.end; range.begin += piece) {
      const std::int64_t count = std::min(piece, range.end - range.begin);
      loops_.add_carries(
          fold_, block_of(reduction_.results.data, fold_operand::results, range.begin, count),
          carries.columns());
    }
  }

  /// The initial values as accumulators; null if there are none.
  std::byte* load_initials() {
    const bool is_shared = reduction_.initial.data != nullptr;
    if (!is_shared && reduction_.initials.data == nullptr) return nullptr;
    if (is_shared && loops_.is_reorderable && rows_ <= shared_initials_) return initials_;
    shared_initials_ = rows_;
    ElementBlock from{reduction_.initial.data, 0, 0, rows_, 1};
    if (!is_shared) from = block_of(reduction_.initials.data, fold_operand::initials, 0, 1);
    // An ordered scan has no loop that maps, and its elements are accumulators already.
    const bool maps = loops_.add != nullptr;
    const ElementBlock elements{maps ? elements_buffer_ : initials_,
                                loops_.element_size,
                                loops_.element_size,
                                rows_,
                                1,
                                initial_index};
    convert_block(from, is_shared ? reduction_.initial.dtype : reduction_.initials.dtype, elements,
                  loops_.element_dtype, loops_.element_size);
    if (maps) loops_.add(fold_, elements, nullptr, initials_, true);
    return initials_;
  }

 private:
  bool stores_directly() const { return tiling_.stores_directly; }

  std::int64_t elements_in_run(ElementRange range) const {
    const FoldIndexer& elements = reduction_.elements;
    return elements.is_one_axis()
               ? range.end - range.begin
               : std::min(range.end - range.begin, elements.run() - range.begin % elements.run());
  }

  ElementBlock block_of(const std::byte* data, std::size_t array, std::int64_t element,
                        std::int64_t count) const {
    const FoldIndexer& rows = reduction_.rows;
    const FoldIndexer& elements = reduction_.elements;
    return {const_cast<std::byte*>(data) + rows.offset(array, first_row_) +
                elements.offset(array, element),
            rows.stride(array),
            elements.stride(array),
            rows_,
            count,
            elements.offset(fold_operand::index, element),
            elements.stride(fold_operand::index)};
  }

  /// A block like this one, without gaps.
  ElementBlock packed(ElementBlock block, std::byte* buffer, std::int64_t size) const {
    block.data = buffer;
    block.row_step = tiling_.by_columns ? size : block.elements * size;
    block.element_step = tiling_.by_columns ? block.rows * size : size;
    return block;
  }

  ElementBlock load_block(std::int64_t element, std::int64_t count) const {
    const ElementBlock values =
        block_of(reduction_.values.data, fold_operand::values, element, count);
    if (tiling_.is_direct) return values;
    const ElementBlock elements = packed(values, elements_buffer_, loops_.element_size);
    if (reduction_.fused.body != nullptr) {
      evaluator_.fill(first_row_, element, elements, mask_of(element, elements));
    } else {
      convert_block(values, reduction_.values.dtype, elements, loops_.element_dtype,
                    loops_.element_size);
    }
    return elements;
  }

  ElementBlock load_block(ElementRange range) const {
    return load_block(range.begin, std::min(elements_in_run(range), tiling_.depth));
  }

  /// A scan has no mask, and any other fold needs the buffer of results only at its end.
  ElementBlock mask_of(std::int64_t element, const ElementBlock& elements) const {
    if (reduction_.mask == nullptr) return packed(elements, results_buffer_, 1);
    return block_of(reduction_.mask, fold_operand::mask, element, elements.elements);
  }

  void add_unmasked(std::int64_t element, const ElementBlock& block, std::int64_t joined_columns,
                    std::byte* accs, bool starts) const {
    if (tiling_.is_narrow) return add_narrow(block, reduction_.values.dtype, accs);
    if (reduction_.fused.body == nullptr || !tiling_.is_direct)
      return loops_.add(fold_, block, nullptr, accs, starts);
    loops_.add_computed(fold_, reduction_.fused.body,
                        evaluator_.leaves(first_row_, element, block, joined_columns), accs);
  }

  // These three return how many elements they took.

  std::int64_t add_block(ElementRange range, std::byte* accs, bool starts) const {
    if (reduction_.reads_partials) {
      convert_block(block_of(reduction_.values.data, fold_operand::values, range.begin, 1),
                    DType::user, {accs, loops_.accumulator_size, 0, rows_, 1}, DType::user,
                    loops_.accumulator_size);
      return 1;
    }
    const ElementBlock elements = load_block(range);
    if (!reduction_.is_masked()) {
      add_unmasked(range.begin, elements, 1, accs, starts);
    } else {
      const ElementBlock mask = mask_of(range.begin, elements);
      loops_.add(fold_, elements, &mask, accs, starts);
    }
    return elements.elements;
  }

  std::int64_t add_wide(ElementRange range, std::byte* accs) const {
    const std::int64_t left = elements_in_run(range);
    const std::int64_t joined = std::min(tiling_.joined_columns, power_of_two_within(left / 4));
    const std::int64_t columns = std::min(left / joined, tiling_.depth);
    ElementBlock wide = load_block(range.begin, columns * joined);
    wide.elements = columns;
    wide.rows *= joined;
    wide.element_step *= joined;
    add_unmasked(range.begin, wide, joined, accs, true);
    for (std::int64_t half = wide.rows / 2; half >= rows_; half /= 2)
      loops_.combine(fold_, accs, accs + half * loops_.accumulator_size, accs, half);
    return columns * joined;
  }

  std::int64_t scan_block(ElementRange range, CarryColumns carries, std::byte* accs, bool starts,
                          bool stores) const {
    const ElementBlock elements = load_block(range);
    const ElementBlock results =
        block_of(reduction_.results.data, fold_operand::results, range.begin, elements.elements);
    // Results that nobody reads overwrite each other, in one column.
    const ElementBlock discarded{results_buffer_, loops_.result_size, 0, results.rows,
                                 results.elements};
    const ElementBlock first = !stores ? discarded
                               : stores_directly()
                                   ? results
                                   : packed(results, results_buffer_, loops_.result_size);
    loops_.scan(fold_, elements, first, carries, accs, starts);
    if (stores && !stores_directly())
      convert_block(first, loops_.result_dtype, results, reduction_.results.dtype, 0);
    return elements.elements;
  }

  /// A Partial is an accumulator, and then whether it is set. `accs` may be either, or null.
  void deliver_partials(const std::byte* accs, const ElementBlock& partials) const {
    const auto size = static_cast<std::size_t>(loops_.accumulator_size);
    for (std::int64_t row = 0; row < rows_; ++row) {
      std::byte* const partial = &partials.at<std::byte>(row, 0);
      std::memset(partial, 0, static_cast<std::size_t>(loops_.partial_size));
      if (accs == nullptr) continue;
      std::memcpy(partial, accs + row * loops_.accumulator_size, size);
      if (loops_.accumulator_size < loops_.partial_size) partial[size] = std::byte{1};
    }
  }

  void deliver(const std::byte* accs) const {
    const ElementBlock results = block_of(reduction_.results.data, fold_operand::results, 0, 1);
    if (reduction_.leaves_partials) return deliver_partials(accs, results);
    if (stores_directly() && (rows_ == 1 || results.row_step == loops_.result_size)) {
      return loops_.finish(fold_, accs, results.data, rows_);
    }
    loops_.finish(fold_, accs, results_buffer_, rows_);
    convert_block({results_buffer_, loops_.result_size, 0, rows_, 1}, loops_.result_dtype, results,
                  reduction_.results.dtype, loops_.result_size);
  }

  const Reduction& reduction_;
  const HostLoops& loops_;
  const void* fold_;
  const HostTiling& tiling_;
  mutable BlockEvaluator evaluator_;
  std::int64_t first_row_ = 0;
  std::int64_t rows_ = 0;
  std::int64_t shared_initials_ =
      0;  ///< how many of `initials_` already hold the one initial value
  std::int64_t column_bytes_;
  std::byte* initials_;
  std::byte* accs_;
  std::byte* carries_;
  std::byte* elements_buffer_;
  std::byte* results_buffer_;
};

}  // namespace kufunc::detail
