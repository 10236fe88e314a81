#pragma once

#include <kufunc/backend/cpu_features.hpp>
#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/integers.hpp>
#include <kufunc/core/tuple.hpp>
#include <kufunc/core/word.hpp>
#include <kufunc/engine/reduce/element_block.hpp>
#include <kufunc/engine/reduce/fold.hpp>

#include <algorithm>
#include <bit>
#include <cstdlib>

KUFUNC_BEGIN_VECTOR_LOOPS

// A compiler vectorises neither a fold under a mask, nor one whose accumulator is a struct. Such a
// fold may have `Lanes`: an array for each part of its state, and two functions.
//
//   run(fold, sweep)                       folds a block, through the loops of a LaneSweep
//   total(fold, lane, block, mask, row)    then gives the Partial of that row of the block
//
// A lane is a whole row or, where rows are few or long, every so many elements of one.
namespace kufunc::detail {

inline constexpr std::int64_t max_block_lanes = HostTuning::Reduce::max_block_lanes;

/// Whether each row of a block is one lane. Otherwise each is split into several.
inline bool are_rows_lanes(std::int64_t rows, std::int64_t elements, bool rows_interleave) {
  constexpr std::int64_t enough = HostTuning::Reduce::min_block_lanes;
  const bool is_short = elements < HostTuning::Reduce::min_split_row;
  return elements < 2 * enough || (rows >= enough && (rows_interleave || is_short));
}

/// `a` where `flag` is 1, and `b` where it is 0. g++ would make a branch of the plain form.
template <class T, class Flag>
[[gnu::always_inline]] inline T chosen(Flag flag, T a, T b) {
  using Word = UnsignedOfSize<sizeof(T)>;
  const auto ones = static_cast<Word>(Word{0} - static_cast<Word>(flag));
  return std::bit_cast<T>(
      static_cast<Word>((std::bit_cast<Word>(a) & ones) | (std::bit_cast<Word>(b) & ~ones)));
}

/// A signed integer as wide as a `T`, for counts and positions that share its vectors' lanes.
template <class T>
using LaneInt = std::conditional_t<(sizeof(T) > 4), std::int64_t, std::int32_t>;

/// The loops over a block of `T` whose rows are the lanes. With `is_one_row`, all lanes are parts
/// of one row, whose last `tail` elements follow the block.
template <class T, bool IsMasked>
struct LaneSweep {
  ElementBlock values;
  ElementBlock mask;
  bool is_one_row = false;
  std::int64_t tail = 0;
  /// A prefetch runs this many elements of each lane ahead.
  std::int64_t steps_ahead =
      1 + HostTuning::Prefetch::distance / (std::abs(values.rows * values.row_step) + 1);

  [[gnu::always_inline]] static void below(std::int64_t count, const auto& visit) {
    KUFUNC_INDEPENDENT_ITERATIONS
    for (std::int64_t lane = 0; lane < count; ++lane) visit(lane);
  }

  [[gnu::always_inline]] void each_lane(const auto& visit) const { below(values.rows, visit); }

  /// Calls `visit(lane, element, 1 if it is selected or else 0, its position in its row)`. A lane
  /// takes `Steps` elements at a time, with its state in registers. g++ vectorises that only if
  /// `visit` makes no choice by that state.
  template <int Steps = 1>
  [[gnu::always_inline]] void each_element(const auto& visit) const {
    using Unit = std::integral_constant<std::int64_t, 1>;
    if (values.row_step == sizeof(T) && (!IsMasked || mask.row_step == 1))
      return step_through<Steps>(visit, std::integral_constant<std::int64_t, sizeof(T)>{}, Unit{});
    step_through<1>(visit, values.row_step, mask.row_step);
  }

  /// Calls `merge(lane, other)` until each row has all of its state in one lane.
  [[gnu::always_inline]] void merge_lanes(const auto& merge) const {
    for (std::int64_t half = is_one_row ? values.rows / 2 : 0; half > 0; half /= 2)
      below(half, [&](std::int64_t lane) { merge(lane, lane + half); });
  }

 private:
  template <int, class Same>
  using Each = Same;

  template <int Steps>
  [[gnu::always_inline]] void step_through(const auto& visit, auto lane_step,
                                           auto mask_step) const {
    std::int64_t step = 0;
    for (; Steps > 1 && step + Steps <= values.elements; step += Steps)
      take(std::make_integer_sequence<int, Steps>{}, step, values.rows, visit, lane_step,
           mask_step);
    for (; step <= values.elements; ++step) {
      take(std::integer_sequence<int, 0>{}, step, step < values.elements ? values.rows : tail,
           visit, lane_step, mask_step);
    }
  }

  /// Gives the first `lanes` lanes their elements `step + K`.
  template <int... K>
  [[gnu::always_inline]] void take(std::integer_sequence<int, K...> /*steps*/, std::int64_t step,
                                   std::int64_t lanes, const auto& visit, auto lane_step,
                                   auto mask_step) const {
    const std::int64_t pitch = values.element_step;
    const std::int64_t mask_pitch = mask.element_step;
    const std::byte* const data = values.data + step * pitch;
    const std::byte* const flags = IsMasked ? mask.data + step * mask_pitch : nullptr;
    const std::int64_t span = is_one_row || lane_step == sizeof(T) ? values.rows * lane_step : 0;
    const std::int64_t ahead = std::max<std::int64_t>(steps_ahead, sizeof...(K));
    for (std::int64_t at = 0; at < span;
         at += std::max<std::int64_t>(HostTuning::cache_line, lane_step))
      (prefetch_line<CacheLevel::first>(data, (ahead + K) * pitch + at), ...);

    const auto along = static_cast<LaneInt<T>>(is_one_row ? -1 : 0);
    const auto spacing = static_cast<LaneInt<T>>(is_one_row ? values.rows : 1);
    below(lanes, [&](std::int64_t lane) {
      const LaneInt<T> first =
          static_cast<LaneInt<T>>(step) * spacing + (static_cast<LaneInt<T>>(lane) & along);
      // All loads precede the visits, whose stores might otherwise change what they read.
      Tuple<Each<K, T>...> elements{
          {*reinterpret_cast<const T*>(data + K * pitch + lane * lane_step)}...};
      Tuple<Each<K, LaneInt<T>>...> selected{
          {IsMasked ? std::to_integer<LaneInt<T>>(flags[K * mask_pitch + lane * mask_step])
                    : 1}...};
      (visit(lane, get<K>(elements), get<K>(selected), first + K * spacing), ...);
    });
  }
};

/// Folds the selected elements, and counts them. The fold may be given any values.
template <Fold F>
struct SelectedLanes {
  using Accumulator = F::Accumulator;

  Accumulator accs[max_block_lanes];
  LaneInt<Accumulator> counts[max_block_lanes];

  [[gnu::always_inline]] void run(const F& fold, const auto& sweep) {
    sweep.each_lane([&](std::int64_t lane) { accs[lane] = {}, counts[lane] = 0; });
    const auto add = [&](std::int64_t lane, Accumulator later, auto is_set, auto count) {
      const Accumulator both = chosen(counts[lane] != 0, fold(accs[lane], later), later);
      accs[lane] = chosen(is_set, both, accs[lane]);
      counts[lane] += count;
    };
    sweep.each_element([&](std::int64_t lane, F::Element element, auto is_selected, auto) {
      add(lane, fold.map(element, 0), is_selected, is_selected);
    });
    sweep.merge_lanes([&](std::int64_t lane, std::int64_t other) {
      add(lane, accs[other], counts[other] != 0, counts[other]);
    });
  }

  Partial<Accumulator> total(const F& /*fold*/, std::int64_t lane, const auto&... /*row*/) const {
    return {accs[lane], counts[lane] != 0};
  }
};

template <class F>
concept BringsLanes = !std::is_void_v<typename F::Lanes>;

template <class F>
concept SuitsSelectedLanes = F::is_pure && std::is_arithmetic_v<typename F::Accumulator> &&
                             sizeof(typename F::Accumulator) <= 8;

/// Of the compact folds, only the commonest repay their lanes.
template <class F>
concept MayGetMask = ExpectsMask<F> || (Compact<F> && F::is_often_masked);

template <class F, bool IsMasked>
concept HasLanes =
    F::is_reorderable && (IsMasked ? MayGetMask<F> : !Compact<F> && !ExpectsMask<F>) &&
    (BringsLanes<F> || (IsMasked && SuitsSelectedLanes<F>));

template <class F>
struct LanesOfFold : std::type_identity<SelectedLanes<F>> {};
template <BringsLanes F>
struct LanesOfFold<F> : std::type_identity<typename F::Lanes> {};

/// Folds one row of a block without vectors. `mask` may be null.
template <Fold F>
Partial<typename F::Accumulator> fold_in_turn(const F& fold, const ElementBlock& block,
                                              const ElementBlock* mask, std::int64_t row,
                                              Partial<typename F::Accumulator> acc = {}) {
  for (std::int64_t element = 0; element < block.elements; ++element) {
    if (mask != nullptr && !mask->at<bool>(row, element)) continue;
    acc.accumulate(fold, block.at<typename F::Element>(row, element), block.index_of(element));
  }
  return acc;
}

/// Calls `store(row, Partial)` for each row of a block.
template <Fold F, bool IsMasked>
class LaneFolder {
  using Lanes = LanesOfFold<F>::type;
  using Sweep = LaneSweep<typename F::Element, IsMasked>;
  using Tuning = HostTuning::Reduce;

 public:
  static void fold_rows(const F& fold, const ElementBlock& block, const ElementBlock* mask,
                        const auto& store) {
    const bool are_across = are_rows_lanes(block.rows, block.elements,
                                           std::abs(block.row_step) < std::abs(block.element_step));
    const std::int64_t rows = are_across ? max_block_lanes : 1;
    alignas(HostTuning::cache_line) Lanes lanes;
    for (std::int64_t first = 0; first < block.rows; first += rows) {
      const std::int64_t count = std::min(rows, block.rows - first);
      const std::int64_t split =
          std::clamp(as_signed(std::bit_floor(static_cast<std::uint64_t>(block.elements))) /
                         Tuning::min_block_lanes,
                     Tuning::min_block_lanes, Tuning::max_row_lanes);
      const auto as_lanes = [&](const ElementBlock& whole) -> ElementBlock {
        std::byte* const data = whole.data + first * whole.row_step;
        if (are_across) return {data, whole.row_step, whole.element_step, count, block.elements};
        return {data, whole.element_step, split * whole.element_step, split,
                block.elements / split};
      };
      const Sweep sweep{as_lanes(block), IsMasked ? as_lanes(*mask) : ElementBlock{}, !are_across,
                        are_across ? 0 : block.elements % split};
      run_in_wide_vectors([&lanes, fold, sweep] { lanes.run(fold, sweep); });
      for (std::int64_t lane = 0; lane < count; ++lane)
        store(first + lane, lanes.total(fold, lane, block, mask, first + lane));
    }
  }
};

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
