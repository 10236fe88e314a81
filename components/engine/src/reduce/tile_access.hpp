#pragma once

#include <kufunc/engine/map/host/block_copy.hpp>

#include <algorithm>
#include <cstring>

#include "block_evaluator.hpp"
#include "host_tiling.hpp"

namespace kufunc::detail {

/// Reads and writes the arrays of one tile for a host thread. Whatever the fold's loops cannot use
/// where it lies passes through one of two buffers.
class TileAccess {
 public:
  TileAccess(const Reduction& reduction, const HostLoops& loops, const HostTiling& tiling,
             std::byte* elements_buffer, std::byte* results_buffer)
      : reduction_(reduction),
        loops_(loops),
        tiling_(tiling),
        evaluator_(reduction, loops.element_size),
        elements_buffer_(elements_buffer),
        results_buffer_(results_buffer) {}

  void go_to(std::int64_t tile) {
    const std::int64_t together = tiling_.interleaved_runs;
    const std::int64_t turn = tile / together;
    const std::int64_t in_run = turn % tiling_.tiles_per_run * tiling_.width;
    const std::int64_t run = turn / tiling_.tiles_per_run * together + tile % together;
    first_row_ = run * reduction_.rows.run() + in_run;
    rows_ = std::min(tiling_.width, reduction_.rows.run() - in_run);
  }

  /// Any rows of one run, up to a tile's width.
  void go_to(std::int64_t first_row, std::int64_t rows) {
    first_row_ = first_row;
    rows_ = rows;
  }

  std::int64_t first_row() const { return first_row_; }
  std::int64_t rows() const { return rows_; }
  std::byte* elements_buffer() const { return elements_buffer_; }
  std::byte* results_buffer() const { return results_buffer_; }

  /// How many of these elements lie one stride apart, before the row goes on along another axis.
  std::int64_t run_length(ElementRange range) const {
    const FoldIndexer& elements = reduction_.elements;
    return elements.is_one_axis()
               ? range.end - range.begin
               : std::min(range.end - range.begin, elements.run() - range.begin % elements.run());
  }

  /// The tile's `count` columns from `element` on, in the array at `data`.
  ElementBlock block_of(const std::byte* data, std::size_t operand, std::int64_t element,
                        std::int64_t count) const {
    const FoldIndexer& rows = reduction_.rows;
    const FoldIndexer& elements = reduction_.elements;
    return {const_cast<std::byte*>(data) + rows.offset(operand, first_row_) +
                elements.offset(operand, element),
            rows.stride(operand),
            elements.stride(operand),
            rows_,
            count,
            elements.offset(fold_operand::index, element),
            elements.stride(fold_operand::index)};
  }

  ElementBlock results(std::int64_t element, std::int64_t count) const {
    return block_of(reduction_.results.data, fold_operand::results, element, count);
  }

  /// A dense block of the same shape, in a buffer.
  ElementBlock packed(ElementBlock block, std::byte* buffer, std::int64_t size) const {
    block.data = buffer;
    block.row_step = tiling_.by_columns ? size : block.elements * size;
    block.element_step = tiling_.by_columns ? block.rows * size : size;
    return block;
  }

  /// Gives some columns of the values in the form that the loops read.
  ElementBlock load(std::int64_t element, std::int64_t count) const {
    const ElementBlock values =
        block_of(reduction_.values.data, fold_operand::values, element, count);
    if (tiling_.reads_directly) return values;
    const ElementBlock elements = packed(values, elements_buffer_, loops_.element_size);
    if (reduction_.fused.body != nullptr) {
      evaluator_.fill(first_row_, element, elements, packed(elements, results_buffer_, 1));
    } else if (!is_builtin(loops_.element_dtype) ||
               reduction_.values.dtype == loops_.element_dtype) {
      gather(fold_operand::values, element, values, elements, loops_.element_size);
    } else {
      // Conversions are compiled for contiguous elements, and the other buffer is free for them.
      const std::int64_t size = reduction_.value_size;
      const bool gathers = step_along(values) != size && size <= loops_.element_size;
      const ElementBlock from = gathers ? packed(values, results_buffer_, size) : values;
      if (gathers) gather(fold_operand::values, element, values, from, size);
      convert_block(from, reduction_.values.dtype, elements, loops_.element_dtype,
                    loops_.element_size);
    }
    return elements;
  }

  /// Gives the first block of a range.
  ElementBlock load(ElementRange range) const {
    return load(range.begin, std::min(run_length(range), tiling_.depth));
  }

  const ElementBlock* leaves(std::int64_t element, const ElementBlock& like,
                             std::int64_t joined_columns) const {
    return evaluator_.leaves(first_row_, element, like, joined_columns);
  }

  /// A mask that is computed or gathered borrows the buffer of results: a scan has no mask, and a
  /// reduction needs that buffer only at its end.
  ElementBlock mask_of(std::int64_t element, const ElementBlock& elements) const {
    if (reduction_.mask == nullptr) return packed(elements, results_buffer_, 1);
    const ElementBlock mask =
        block_of(reduction_.mask, fold_operand::mask, element, elements.elements);
    if (tiling_.reads_directly || step_along(mask) == 1) return mask;
    const ElementBlock flags = packed(elements, results_buffer_, 1);
    gather(fold_operand::mask, element, mask, flags, 1);
    return flags;
  }

  /// Writes a reduction's results from their accumulators.
  void store(const void* fold, const std::byte* accs) const {
    const ElementBlock to = results(0, 1);
    if (reduction_.leaves_partials) return store_partials(accs, to);
    if (tiling_.stores_directly && (rows_ == 1 || to.row_step == loops_.result_size))
      return loops_.finish(fold, accs, to.data, rows_);
    loops_.finish(fold, accs, results_buffer_, rows_);
    convert_block({results_buffer_, loops_.result_size, 0, rows_, 1}, loops_.result_dtype, to,
                  reduction_.results.dtype, loops_.result_size);
  }

 private:
  /// The step that the loops take most often.
  std::int64_t step_along(const ElementBlock& block) const {
    return tiling_.by_columns ? block.row_step : block.element_step;
  }

  /// Copies an operand's block, which starts at `element`, to a buffer. It prefetches the block
  /// that continues its rows or, if they end there, the first of the next tile.
  void gather(std::size_t operand, std::int64_t element, const ElementBlock& from,
              const ElementBlock& to, std::int64_t size) const {
    const FoldIndexer& elements = reduction_.elements;
    const std::int64_t next = element + from.elements;
    const std::int64_t start =
        next < elements.size() ? elements.offset(operand, next) : from.rows * from.row_step;
    load_block({from.data, size, {from.row_step, from.element_step}},
               {to.data, size, {to.row_step, to.element_step}}, {from.rows, from.elements},
               start - elements.offset(operand, element));
  }

  /// A Partial is an accumulator and then its flag. `accs` may be either kind, or null for none.
  void store_partials(const std::byte* accs, const ElementBlock& partials) const {
    const auto size = static_cast<std::size_t>(loops_.accumulator_size);
    for (std::int64_t row = 0; row < rows_; ++row) {
      std::byte* const partial = &partials.at<std::byte>(row, 0);
      std::memset(partial, 0, static_cast<std::size_t>(loops_.partial_size));
      if (accs == nullptr) continue;
      std::memcpy(partial, accs + row * loops_.accumulator_size, size);
      if (loops_.accumulator_size < loops_.partial_size) partial[size] = std::byte{1};
    }
  }

  const Reduction& reduction_;
  const HostLoops& loops_;
  const HostTiling& tiling_;
  mutable BlockEvaluator evaluator_;
  std::byte* elements_buffer_;
  std::byte* results_buffer_;
  std::int64_t first_row_ = 0;
  std::int64_t rows_ = 0;
};

}  // namespace kufunc::detail
