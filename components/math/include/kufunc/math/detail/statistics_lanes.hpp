#pragma once

#include <kufunc/engine/reduce/host_lanes.hpp>
#include <kufunc/math/detail/order.hpp>

#include <cstdint>

// How a host vectorises the built-in reducers. See host_lanes.hpp.
namespace kufunc::detail {

template <class T>
concept FillsLanes = std::is_arithmetic_v<T> && sizeof(T) <= 8;

/// `Accumulator` is a sum and a count.
template <class Total, class Accumulator>
struct MeanLanes : SelectedLanes<Total> {
  [[gnu::always_inline]] void run(const auto& /*fold*/, const auto& sweep) {
    SelectedLanes<Total>::run({}, sweep);
  }

  Partial<Accumulator> total(const auto& /*fold*/, std::int64_t lane,
                             const auto&... /*row*/) const {
    return {Accumulator{this->accs[lane], this->counts[lane]}, this->counts[lane] != 0};
  }
};

/// `Accumulator` is a value and its index.
template <class T, bool Largest, class Accumulator>
struct ExtremeLanes {
  using Position = LaneInt<T>;

  T values[max_block_lanes];
  Position positions[max_block_lanes];  ///< -1 until the lane has an element

  [[gnu::always_inline]] static int beats(T a, T b) {
    return int{!(Largest ? is_less_or_equal(a, b) : is_less_or_equal(b, a))} & int{!is_nan(b)};
  }

  /// Either is as likely to win, so a branch would be mispredicted half of the time.
  [[gnu::always_inline]] static Accumulator better_of(Accumulator a, Accumulator b) {
    const int takes_b = int{a.index == initial_index} | beats(b.value, a.value) |
                        (int{b.index < a.index} & (1 - beats(a.value, b.value)));
    return {chosen(takes_b, b.value, a.value), chosen(takes_b, b.index, a.index)};
  }

  [[gnu::always_inline]] void run(const auto& /*fold*/, const auto& sweep) {
    sweep.each_lane([&](std::int64_t lane) { values[lane] = {}, positions[lane] = -1; });
    const auto offer = [&](std::int64_t lane, int is_better, Position is_set, T value,
                           Position at) {
      const bool takes = ((is_better | int{positions[lane] < 0}) & int{is_set != 0}) != 0;
      values[lane] = chosen(takes, value, values[lane]);
      positions[lane] = chosen(takes, at, positions[lane]);
    };
    sweep.each_element([&](std::int64_t lane, T value, Position is_selected, Position at) {
      offer(lane, beats(value, values[lane]), is_selected, value, at);
    });
    sweep.merge_lanes([&](std::int64_t lane, std::int64_t other) {
      const int is_earlier_equal =
          int{positions[other] < positions[lane]} & (1 - beats(values[lane], values[other]));
      offer(lane, beats(values[other], values[lane]) | is_earlier_equal, positions[other] >= 0,
            values[other], positions[other]);
    });
  }

  Partial<Accumulator> total(const auto& /*fold*/, std::int64_t lane, const ElementBlock& block,
                             const auto&... /*row*/) const {
    return {Accumulator{values[lane], block.index_of(positions[lane])}, positions[lane] >= 0};
  }
};

/// Finds a centre for each row of a block, and then the deviations from it. `Accumulator` is the
/// `Deviations`.
template <class T, class Accumulator>
struct VarianceLanes {
  static constexpr int steps = HostTuning::Reduce::steps_in_registers;

  double centres[max_block_lanes];
  double sums[max_block_lanes];
  double squares[max_block_lanes];
  LaneInt<T> counts[max_block_lanes];

  /// The centre is the mean, which takes a pass over the block and leaves it in cache.
  template <bool IsMasked>
  [[gnu::always_inline]] void find_centres(const LaneSweep<T, IsMasked>& sweep) {
    sweep.each_lane([&](std::int64_t lane) { centres[lane] = 0, counts[lane] = 0; });
    sweep.template each_element<steps>(
        [&](std::int64_t lane, T value, auto is_selected, auto /*at*/) {
          centres[lane] += static_cast<double>(chosen(is_selected, value, T{}));
          counts[lane] += is_selected;
        });
    sweep.merge_lanes([&](std::int64_t lane, std::int64_t other) {
      centres[lane] += centres[other];
      counts[lane] += counts[other];
    });
    sweep.below(sweep.is_one_row ? 1 : sweep.values.rows, [&](std::int64_t lane) {
      centres[lane] /= std::max(static_cast<int>(counts[lane]), 1);
    });
  }

  /// Any one of n floats will do: that loses at most log2 n bits, and double has 29 to spare.
  [[gnu::always_inline]] void find_centres(const LaneSweep<float, false>& sweep) {
    const ElementBlock& block = sweep.values;
    const auto count = static_cast<LaneInt<T>>(
        sweep.is_one_row ? block.rows * block.elements + sweep.tail : block.elements);
    sweep.below(sweep.is_one_row ? 1 : block.rows, [&](std::int64_t lane) {
      centres[lane] = block.at<float>(lane, 0), counts[lane] = count;
    });
  }

  [[gnu::always_inline]] void run(const auto& /*fold*/, const auto& sweep) {
    find_centres(sweep);
    if (sweep.is_one_row) std::fill_n(centres + 1, sweep.values.rows - 1, centres[0]);
    sweep.each_lane([&](std::int64_t lane) { sums[lane] = squares[lane] = 0; });
    sweep.template each_element<steps>([&](std::int64_t lane, T value, auto is_selected,
                                           auto /*at*/) {
      const double deviation = chosen(is_selected, static_cast<double>(value) - centres[lane], 0.);
      sums[lane] += deviation;
      squares[lane] += deviation * deviation;
    });
    sweep.merge_lanes([&](std::int64_t lane, std::int64_t other) {
      sums[lane] += sums[other];
      squares[lane] += squares[other];
    });
  }

  /// The fold itself takes a row that overflows here, since it may not there.
  Partial<Accumulator> total(const auto& fold, std::int64_t lane, const ElementBlock& block,
                             const ElementBlock* mask, std::int64_t row) const {
    if (!ieee::isfinite(squares[lane])) return fold_in_turn(fold, block, mask, row);
    return {
        Accumulator{centres[lane], static_cast<double>(counts[lane]), sums[lane], squares[lane]},
        counts[lane] != 0};
  }
};

}  // namespace kufunc::detail
