#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/map/fused.hpp>
#include <kufunc/engine/reduce/element_block.hpp>
#include <kufunc/engine/reduce/fold.hpp>
#include <kufunc/engine/reduce/fold_in_lanes.hpp>

#include <algorithm>

KUFUNC_BEGIN_VECTOR_LOOPS

// The host's vectorised loops over a block of a reorderable fold's elements, without a mask.
namespace kufunc::detail {

/// Sets an accumulator for each row of a block. A Body computes the elements from one block of each
/// of its inputs, in all of which either the rows or the columns are contiguous.
template <Fold F, Body B, class Inputs = B::Inputs>
class BlockFolder;

template <Fold F, Body B, std::size_t... I, class... In>
class BlockFolder<F, B, IndexedTuple<std::index_sequence<I...>, In...>> {
  using Accumulator = F::Accumulator;

 public:
  KUFUNC_FLATTEN static void add(const F& fold, const B& body, const ElementBlock* blocks,
                                 Accumulator* accs) {
    const BlockFolder folder(fold, body, blocks);
    const ElementBlock& block = blocks[0];
    const auto rows_are = [&](std::int64_t length) {
      return ((blocks[I].row_step == length * std::int64_t{sizeof(In)}) && ...);
    };
    if (rows_are(1) && (block.rows > 1 || ((blocks[I].element_step != sizeof(In)) || ...)))
      return folder.fold_columns(accs);
    // Short rows that follow each other in memory are vectorised across the rows.
    if constexpr (std::is_arithmetic_v<Accumulator> && !Compact<F>) {
      if (block.elements == 2 && rows_are(2)) return folder.fold_short_rows<2>(accs);
      if (block.elements == 4 && rows_are(4)) return folder.fold_short_rows<4>(accs);
    }
    for (std::int64_t row = 0; row < block.rows; ++row)
      accs[row] = folder.fold_row(folder.pointers_to(row, 0));
  }

 private:
  /// Each of these points to contiguous elements of one input.
  using Pointers = Tuple<const In*...>;

  BlockFolder(const F& fold, const B& body, const ElementBlock* blocks)
      : fold_(fold), body_(body), blocks_{blocks[I]...} {}

  Pointers pointers_to(std::int64_t row, std::int64_t element) const {
    return {{&blocks_[I].template at<In>(row, element)}...};
  }

  static void read_ahead_of(const Pointers& from, std::int64_t first, std::int64_t count) {
    (read_ahead(get<I>(from) + first, count), ...);
  }

  [[gnu::always_inline]] Accumulator mapped(const Pointers& from, std::int64_t i,
                                            std::int64_t element) const {
    typename B::Inputs inputs{{get<I>(from)[i]}...};
    return fold_.map(alone_or_all(body_(inputs)), blocks_[0].index_of(element));
  }

  /// Sets every row's accumulator, and prefetches `Length` elements for each row as it goes.
  template <int Length>
  void set_rows(Accumulator* accs, const Pointers& from, const auto& value_of) const {
    stream_through<std::max({sizeof(In)...}) * Length>(
        blocks_[0].rows,
        [&](std::int64_t first, std::int64_t count) {
          read_ahead_of(from, first * Length, count * Length);
        },
        [&](std::int64_t row) { accs[row] = value_of(row); });
  }

  /// Four columns are also four sequences of addresses, which a core reads almost twice as fast as
  /// one.
  void fold_columns(Accumulator* accs) const {
    const std::int64_t elements = blocks_[0].elements;
    const Pointers first = pointers_to(0, 0);
    set_rows<1>(accs, first, [&](std::int64_t row) { return mapped(first, row, 0); });
    std::int64_t element = 1;
    for (; element + 4 <= elements; element += 4) {
      const Pointers columns[]{pointers_to(0, element), pointers_to(0, element + 1),
                               pointers_to(0, element + 2), pointers_to(0, element + 3)};
      set_each(accs, blocks_[0].rows, [&](std::int64_t row) {
        return fold_(accs[row], combine_four(fold_, [&](int k) {
                       return mapped(columns[k], row, element + k);
                     }));
      });
    }
    for (; element < elements; ++element) {
      const Pointers column = pointers_to(0, element);
      set_rows<1>(accs, column,
                  [&](std::int64_t row) { return fold_(accs[row], mapped(column, row, element)); });
    }
  }

  template <int Length>
  void fold_short_rows(Accumulator* accs) const {
    const Pointers all = pointers_to(0, 0);
    set_rows<Length>(accs, all, [&](std::int64_t row) {
      Accumulator acc = mapped(all, row * Length, 0);
      for (int element = 1; element < Length; ++element)
        acc = fold_(acc, mapped(all, row * Length + element, element));
      return acc;
    });
  }

  Accumulator fold_row(const Pointers& from) const {
    return fold_in_lanes(
        fold_, blocks_[0].elements, [&](std::int64_t i) { return mapped(from, i, i); },
        [&](std::int64_t first, std::int64_t count) { read_ahead_of(from, first, count); });
  }

  F fold_;
  B body_;
  ElementBlock blocks_[sizeof...(In)];
};

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
