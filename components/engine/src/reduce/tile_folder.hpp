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

/// One thread's rows of sums and its buffers, and what it does with one tile.
class TileFolder {
 public:
  /// How a thread's scratch is divided: a row of seeds, rows of sums and of carries, and two
  /// buffers.
  struct Scratch {
    std::int64_t row_bytes;
    std::int64_t buffer_bytes;
    std::int64_t levels;
    std::int64_t carry_rows;

    Scratch(const Reduction& reduction, const HostLoops& loops, const HostTiling& tiling) {
      const auto whole_lines = [](std::int64_t bytes) {
        return ceil_div(bytes, cache_line) * cache_line;
      };
      const bool has_blocks = !tiling.is_direct || (reduction.scans && !tiling.stores_directly);
      const std::int64_t block =
          tiling.width * (has_blocks ? tiling.depth * tiling.rows_as_one : 1);
      row_bytes = whole_lines(tiling.width * tiling.rows_as_one * loops.sum_size);
      buffer_bytes = whole_lines(block * std::max(loops.term_size, loops.result_size));
      levels = std::int64_t{1} +
               static_cast<int>(std::bit_width(static_cast<std::uint64_t>(reduction.terms.size())));
      carry_rows = reduction.scans ? ScanCarries::row_count(reduction.terms.size()) : 0;
    }

    std::int64_t bytes() const { return (1 + levels + carry_rows) * row_bytes + 2 * buffer_bytes; }
  };

  TileFolder(const Reduction& reduction, const HostLoops& loops, const void* fold,
             const HostTiling& tiling, const Scratch& layout, std::byte* scratch)
      : reduction_(reduction),
        loops_(loops),
        fold_(fold),
        tiling_(tiling),
        evaluator_(reduction, loops.term_size),
        row_bytes_(layout.row_bytes),
        seeds_(scratch),
        sums_(seeds_ + row_bytes_),
        carries_(sums_ + layout.levels * row_bytes_),
        terms_buffer_(carries_ + layout.carry_rows * row_bytes_),
        results_buffer_(terms_buffer_ + layout.buffer_bytes) {}

  void go_to(std::int64_t tile) {
    const std::int64_t in_run = tile % tiling_.tiles_per_run * tiling_.width;
    first_line_ = tile / tiling_.tiles_per_run * reduction_.lines.run() + in_run;
    lines_ = std::min(tiling_.width, reduction_.lines.run() - in_run);
  }

  TermRange range_of(std::int64_t part) const {
    const TermRange all = reduction_.range_of(first_line_);
    const auto start = [&](std::int64_t i) {
      return all.begin + share_start(all.end - all.begin, tiling_.parts, i);
    };
    return tiling_.parts == 1 ? all : TermRange{start(part), start(part + 1)};
  }

  Cascade new_cascade() const { return {loops_, fold_, sums_, row_bytes_, lines_}; }
  std::size_t bytes_of_row() const { return static_cast<std::size_t>(lines_ * loops_.sum_size); }

  /// The sums of some terms; null if there are none.
  std::byte* add(TermRange range) const {
    Cascade cascade = new_cascade();
    while (range.begin < range.end) {
      range.begin += tiling_.rows_as_one > 1 && terms_in_run(range) >= 32
                         ? add_wide(range, cascade.next())
                         : add_block(range, cascade.next(), true);
      cascade.push();
    }
    return cascade.total();
  }

  void finish_with(std::byte* sums) {
    const std::byte* const seeds = load_seeds();
    if (seeds != nullptr && sums != nullptr) loops_.combine(fold_, seeds, sums, sums, lines_);
    deliver(sums == nullptr ? seeds : sums);
  }

  void fold_left(TermRange range) {
    bool starts = load_seeds() == nullptr;
    for (; range.begin < range.end; starts = false) {
      range.begin += reduction_.scans ? scan_block(range, {}, seeds_, starts, true)
                                      : add_block(range, seeds_, starts);
    }
    if (!reduction_.scans) deliver(seeds_);
  }

  ScanCarries new_carries() const { return {loops_, fold_, carries_, row_bytes_, lines_}; }

  /// `carries` has all that precedes the range, and takes in the range. Without `stores`, the
  /// results go no further than a buffer.
  void scan(TermRange range, ScanCarries& carries, bool stores) const {
    while (range.begin < range.end) {
      range.begin += scan_block(range, stores ? carries.rows() : CarryRows{}, sums_, true, stores);
      carries.push(sums_);
    }
  }

  /// Puts the carries before results that were scanned without them.
  void add_carries(TermRange range, ScanCarries& carries) const {
    // A piece stays in the first-level cache from one carry to the next.
    const std::int64_t piece = std::max<std::int64_t>((16 << 10) / (lines_ * loops_.sum_size), 1);
    for (; range.begin < range.end; range.begin += piece) {
      const std::int64_t count = std::min(piece, range.end - range.begin);
      loops_.add_carries(fold_,
                         block_of(reduction_.results.data, track::results, range.begin, count),
                         carries.rows());
    }
  }

  /// The seeds as sums; null if there are none.
  std::byte* load_seeds() {
    const bool is_shared = reduction_.seed.data != nullptr;
    if (!is_shared && reduction_.seeds.data == nullptr) return nullptr;
    if (is_shared && loops_.is_reorderable && lines_ <= shared_seeds_) return seeds_;
    shared_seeds_ = lines_;
    TermBlock from{reduction_.seed.data, 0, 0, lines_, 1};
    if (!is_shared) from = block_of(reduction_.seeds.data, track::seeds, 0, 1);
    // An ordered scan has no loop that lifts, and its terms are sums already.
    const bool lifts = loops_.add != nullptr;
    const TermBlock terms{
        lifts ? terms_buffer_ : seeds_, loops_.term_size, loops_.term_size, lines_, 1, seed_place};
    convert_block(from, is_shared ? reduction_.seed.dtype : reduction_.seeds.dtype, terms,
                  loops_.term_dtype, loops_.term_size);
    if (lifts) loops_.add(fold_, terms, nullptr, seeds_, true);
    return seeds_;
  }

 private:
  bool stores_directly() const { return tiling_.stores_directly; }

  std::int64_t terms_in_run(TermRange range) const {
    const Tracks& terms = reduction_.terms;
    return terms.is_one_axis()
               ? range.end - range.begin
               : std::min(range.end - range.begin, terms.run() - range.begin % terms.run());
  }

  TermBlock block_of(const std::byte* data, std::size_t array, std::int64_t term,
                     std::int64_t count) const {
    const Tracks& lines = reduction_.lines;
    const Tracks& terms = reduction_.terms;
    return {
        const_cast<std::byte*>(data) + lines.offset(array, first_line_) + terms.offset(array, term),
        lines.stride(array),
        terms.stride(array),
        lines_,
        count,
        terms.offset(track::places, term),
        terms.stride(track::places)};
  }

  /// A block like this one, without gaps.
  TermBlock packed(TermBlock block, std::byte* buffer, std::int64_t size) const {
    block.data = buffer;
    block.line_step = tiling_.by_rows ? size : block.terms * size;
    block.term_step = tiling_.by_rows ? block.lines * size : size;
    return block;
  }

  TermBlock load_block(std::int64_t term, std::int64_t count) const {
    const TermBlock values = block_of(reduction_.values.data, track::values, term, count);
    if (tiling_.is_direct) return values;
    const TermBlock terms = packed(values, terms_buffer_, loops_.term_size);
    if (reduction_.fused.body != nullptr) {
      evaluator_.fill(first_line_, term, terms, mask_of(term, terms));
    } else {
      convert_block(values, reduction_.values.dtype, terms, loops_.term_dtype, loops_.term_size);
    }
    return terms;
  }

  TermBlock load_block(TermRange range) const {
    return load_block(range.begin, std::min(terms_in_run(range), tiling_.depth));
  }

  /// A scan has no mask, and any other fold needs the buffer of results only at its end.
  TermBlock mask_of(std::int64_t term, const TermBlock& terms) const {
    if (reduction_.mask == nullptr) return packed(terms, results_buffer_, 1);
    return block_of(reduction_.mask, track::mask, term, terms.terms);
  }

  void add_unmasked(std::int64_t term, const TermBlock& block, std::int64_t rows_as_one,
                    std::byte* sums, bool starts) const {
    if (tiling_.is_narrow) return add_narrow(block, reduction_.values.dtype, sums);
    if (reduction_.fused.body == nullptr || !tiling_.is_direct)
      return loops_.add(fold_, block, nullptr, sums, starts);
    loops_.add_computed(fold_, reduction_.fused.body,
                        evaluator_.leaves(first_line_, term, block, rows_as_one), sums);
  }

  // These three return how many terms they took.

  std::int64_t add_block(TermRange range, std::byte* sums, bool starts) const {
    if (reduction_.reads_partials) {
      convert_block(block_of(reduction_.values.data, track::values, range.begin, 1), DType::user,
                    {sums, loops_.sum_size, 0, lines_, 1}, DType::user, loops_.sum_size);
      return 1;
    }
    const TermBlock terms = load_block(range);
    if (!reduction_.is_masked()) {
      add_unmasked(range.begin, terms, 1, sums, starts);
    } else {
      const TermBlock mask = mask_of(range.begin, terms);
      loops_.add(fold_, terms, &mask, sums, starts);
    }
    return terms.terms;
  }

  std::int64_t add_wide(TermRange range, std::byte* sums) const {
    const std::int64_t left = terms_in_run(range);
    const std::int64_t as_one = std::min(tiling_.rows_as_one, power_of_two_within(left / 4));
    const std::int64_t rows = std::min(left / as_one, tiling_.depth);
    TermBlock wide = load_block(range.begin, rows * as_one);
    wide.terms = rows;
    wide.lines *= as_one;
    wide.term_step *= as_one;
    add_unmasked(range.begin, wide, as_one, sums, true);
    for (std::int64_t half = wide.lines / 2; half >= lines_; half /= 2)
      loops_.combine(fold_, sums, sums + half * loops_.sum_size, sums, half);
    return rows * as_one;
  }

  std::int64_t scan_block(TermRange range, CarryRows carries, std::byte* sums, bool starts,
                          bool stores) const {
    const TermBlock terms = load_block(range);
    const TermBlock results =
        block_of(reduction_.results.data, track::results, range.begin, terms.terms);
    // Results that nobody reads overwrite each other, in one row.
    const TermBlock discarded{results_buffer_, loops_.result_size, 0, results.lines, results.terms};
    const TermBlock first = !stores ? discarded
                            : stores_directly()
                                ? results
                                : packed(results, results_buffer_, loops_.result_size);
    loops_.scan(fold_, terms, first, carries, sums, starts);
    if (stores && !stores_directly())
      convert_block(first, loops_.result_dtype, results, reduction_.results.dtype, 0);
    return terms.terms;
  }

  /// A Partial is a sum, and then whether it is set. `sums` may be either, or null.
  void deliver_partials(const std::byte* sums, const TermBlock& partials) const {
    const auto size = static_cast<std::size_t>(loops_.sum_size);
    for (std::int64_t line = 0; line < lines_; ++line) {
      std::byte* const partial = &partials.at<std::byte>(line, 0);
      std::memset(partial, 0, static_cast<std::size_t>(loops_.partial_size));
      if (sums == nullptr) continue;
      std::memcpy(partial, sums + line * loops_.sum_size, size);
      if (loops_.sum_size < loops_.partial_size) partial[size] = std::byte{1};
    }
  }

  void deliver(const std::byte* sums) const {
    const TermBlock results = block_of(reduction_.results.data, track::results, 0, 1);
    if (reduction_.leaves_partials) return deliver_partials(sums, results);
    if (stores_directly() && (lines_ == 1 || results.line_step == loops_.result_size)) {
      return loops_.finish(fold_, sums, results.data, lines_);
    }
    loops_.finish(fold_, sums, results_buffer_, lines_);
    convert_block({results_buffer_, loops_.result_size, 0, lines_, 1}, loops_.result_dtype, results,
                  reduction_.results.dtype, loops_.result_size);
  }

  const Reduction& reduction_;
  const HostLoops& loops_;
  const void* fold_;
  const HostTiling& tiling_;
  mutable BlockEvaluator evaluator_;
  std::int64_t first_line_ = 0;
  std::int64_t lines_ = 0;
  std::int64_t shared_seeds_ = 0;  ///< how many of `seeds_` already hold the one seed
  std::int64_t row_bytes_;
  std::byte* seeds_;
  std::byte* sums_;
  std::byte* carries_;
  std::byte* terms_buffer_;
  std::byte* results_buffer_;
};

}  // namespace kufunc::detail
