#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/map/fused.hpp>
#include <kufunc/engine/reduce/fold.hpp>

#include <algorithm>
#include <bit>

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpass-failed"  // not every loop can be vectorised
#endif

// The host's vectorised loops over a block of a reorderable fold's terms, without a mask.
namespace kufunc::detail {

/// Some terms of some lines. Steps count bytes.
struct TermBlock {
  std::byte* data = nullptr;
  std::int64_t line_step = 0;
  std::int64_t term_step = 0;
  std::int64_t lines = 0;
  std::int64_t terms = 0;
  std::int64_t place = 0;
  std::int64_t place_step = 0;

  std::int64_t place_of(std::int64_t term) const { return place + term * place_step; }

  template <class T>
  T& at(std::int64_t line, std::int64_t term) const {
    return *reinterpret_cast<T*>(data + line * line_step + term * term_step);
  }
};

/// The Body of terms that are stored as they are.
template <class Term>
struct StoredTerm {
  using Inputs = Tuple<Term>;
  using Outputs = Tuple<Term>;
  Outputs operator()(const Inputs& inputs) const { return inputs; }
};

/// Adds the terms that a Body computes from one block of each of its inputs. In all of them alike,
/// either the terms or the lines have no gaps.
template <Fold F, Body B, class Inputs = B::Inputs>
class BlockAdder;

template <Fold F, Body B, std::size_t... I, class... In>
class BlockAdder<F, B, IndexedTuple<std::index_sequence<I...>, In...>> {
  using Sum = F::Sum;

 public:
  [[gnu::flatten]] static void add(const F& fold, const B& body, const TermBlock* blocks,
                                   Sum* sums) {
    const BlockAdder adder(fold, body, blocks);
    const TermBlock& block = blocks[0];
    const auto lines_are = [&](std::int64_t length) {
      return ((blocks[I].line_step == length * std::int64_t{sizeof(In)}) && ...);
    };
    if (lines_are(1) && (block.lines > 1 || ((blocks[I].term_step != sizeof(In)) || ...)))
      return adder.add_rows(sums);
    // Short lines without gaps between them are vectorised across the lines.
    if constexpr (std::is_arithmetic_v<Sum>) {
      if (block.terms == 2 && lines_are(2)) return adder.add_short_lines<2>(sums);
      if (block.terms == 4 && lines_are(4)) return adder.add_short_lines<4>(sums);
    }
    for (std::int64_t line = 0; line < block.lines; ++line)
      sums[line] = adder.add_line(adder.run_from(line, 0));
  }

 private:
  /// Neighbouring elements of each input.
  using Run = Tuple<const In*...>;

  BlockAdder(const F& fold, const B& body, const TermBlock* blocks)
      : fold_(fold), body_(body), blocks_{blocks[I]...} {}

  Run run_from(std::int64_t line, std::int64_t term) const {
    return {{&blocks_[I].template at<In>(line, term)}...};
  }

  static void read_ahead_of(const Run& run, std::int64_t first, std::int64_t count) {
    (read_ahead(get<I>(run) + first, count), ...);
  }

  [[gnu::always_inline]] Sum lifted(const Run& run, std::int64_t i, std::int64_t term) const {
    typename B::Inputs inputs{{get<I>(run)[i]}...};
    return fold_.lift(alone_or_all(body_(inputs)), blocks_[0].place_of(term));
  }

  static void set_each(Sum* sums, std::int64_t count, const auto& sum_of) {
    KUFUNC_INDEPENDENT_ITERATIONS
    for (std::int64_t i = 0; i < count; ++i) sums[i] = sum_of(i);
  }

  /// The same for each line, whose `Length` elements in the run are read ahead.
  template <int Length>
  void set_lines(Sum* sums, const Run& run, const auto& sum_of) const {
    stream_through<std::max({sizeof(In)...}) * Length>(
        blocks_[0].lines,
        [&](std::int64_t first, std::int64_t count) {
          read_ahead_of(run, first * Length, count * Length);
        },
        [&](std::int64_t line) { sums[line] = sum_of(line); });
  }

  /// Sums live in memory, so four terms at a time save three loads and stores.
  Sum add_four(const auto& term) const {
    return fold_(fold_(term(0), term(1)), fold_(term(2), term(3)));
  }

  /// Four rows are also four streams, which a core reads almost twice as fast as one.
  void add_rows(Sum* sums) const {
    const std::int64_t terms = blocks_[0].terms;
    const Run first = run_from(0, 0);
    set_lines<1>(sums, first, [&](std::int64_t line) { return lifted(first, line, 0); });
    std::int64_t term = 1;
    for (; term + 4 <= terms; term += 4) {
      const Run rows[]{run_from(0, term), run_from(0, term + 1), run_from(0, term + 2),
                       run_from(0, term + 3)};
      set_each(sums, blocks_[0].lines, [&](std::int64_t line) {
        return fold_(sums[line], add_four([&](int k) { return lifted(rows[k], line, term + k); }));
      });
    }
    for (; term < terms; ++term) {
      const Run row = run_from(0, term);
      set_lines<1>(sums, row,
                   [&](std::int64_t line) { return fold_(sums[line], lifted(row, line, term)); });
    }
  }

  template <int Length>
  void add_short_lines(Sum* sums) const {
    const Run all = run_from(0, 0);
    set_lines<Length>(sums, all, [&](std::int64_t line) {
      Sum sum = lifted(all, line * Length, 0);
      for (int term = 1; term < Length; ++term)
        sum = fold_(sum, lifted(all, line * Length + term, term));
      return sum;
    });
  }

  Sum add_line(const Run& run) const {
    // Independent sums, which fill four vector registers.
    constexpr std::int64_t width = std::bit_floor(std::clamp<std::size_t>(64 / sizeof(Sum), 2, 16));
    const auto at = [&](std::int64_t term) { return lifted(run, term, term); };
    const std::int64_t count = blocks_[0].terms;
    read_ahead_of(run, 0, width);
    Sum sum = at(0);
    std::int64_t term = 1;
    if (count >= width) {
      Uninitialized<Sum, width> storage;
      Sum* const lanes = storage.items;
      set_each(lanes, width, at);
      for (term = width; term + 4 * width <= count; term += 4 * width) {
        read_ahead_of(run, term, 4 * width);
        set_each(lanes, width, [&](std::int64_t lane) {
          return fold_(lanes[lane], add_four([&](int k) { return at(term + k * width + lane); }));
        });
      }
      for (; term + width <= count; term += width) {
        read_ahead_of(run, term, width);
        set_each(lanes, width,
                 [&](std::int64_t lane) { return fold_(lanes[lane], at(term + lane)); });
      }
      sum = add_lanes<width>(lanes);
    }
    for (; term < count; ++term) sum = fold_(sum, at(term));
    return sum;
  }

  template <std::int64_t Count>
  Sum add_lanes(Sum* lanes) const {
    if constexpr (Count == 1) {
      return lanes[0];
    } else {
      set_each(lanes, Count / 2,
               [&](std::int64_t lane) { return fold_(lanes[lane], lanes[lane + Count / 2]); });
      return add_lanes<Count / 2>(lanes);
    }
  }

  F fold_;
  B body_;
  TermBlock blocks_[sizeof...(In)];
};

/// More inputs would take long to compile into these loops, and gain little over a buffer.
inline constexpr std::size_t max_inputs_added_directly = 4;

}  // namespace kufunc::detail

#ifdef __clang__
#pragma clang diagnostic pop
#endif
