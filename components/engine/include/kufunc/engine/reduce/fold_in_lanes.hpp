#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/engine/reduce/fold.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

KUFUNC_BEGIN_VECTOR_LOOPS

// Folds one row on a host, in vectors.
namespace kufunc::detail {

template <class Accumulator>
void set_each(Accumulator* accs, std::int64_t count, const auto& value_of) {
  KUFUNC_INDEPENDENT_ITERATIONS
  for (std::int64_t i = 0; i < count; ++i) accs[i] = value_of(i);
}

/// Accumulators live in memory, so four elements at a time save three loads and stores.
template <Fold F>
F::Accumulator combine_four(const F& fold, const auto& element) {
  return fold(fold(element(0), element(1)), fold(element(2), element(3)));
}

template <std::int64_t Count, Fold F>
F::Accumulator combine_lanes(const F& fold, typename F::Accumulator* lanes) {
  if constexpr (Count == 1) {
    return lanes[0];
  } else {
    set_each(lanes, Count / 2,
             [&](std::int64_t lane) { return fold(lanes[lane], lanes[lane + Count / 2]); });
    return combine_lanes<Count / 2>(fold, lanes);
  }
}

/// Combines the accumulators `at(i)`, of which there is at least one. Lane l takes l, l + width and
/// so on. Before it reads some of them it calls `prepare(first, how many)`, which may prefetch.
template <Fold F>
F::Accumulator fold_in_lanes(const F& fold, std::int64_t count, const auto& at,
                             const auto& prepare) {
  using Accumulator = F::Accumulator;
  constexpr std::int64_t width = std::bit_floor(std::clamp<std::size_t>(
      HostTuning::Reduce::lane_bytes / sizeof(Accumulator), 2, HostTuning::Reduce::max_lanes));
  prepare(0, width);
  Accumulator acc = at(0);
  std::int64_t element = 1;
  if (count >= width) {
    Uninitialized<Accumulator, width> storage;
    Accumulator* const lanes = storage.items;
    set_each(lanes, width, at);
    for (element = width; element + 4 * width <= count; element += 4 * width) {
      prepare(element, 4 * width);
      set_each(lanes, width, [&](std::int64_t lane) {
        return fold(lanes[lane],
                    combine_four(fold, [&](int k) { return at(element + k * width + lane); }));
      });
    }
    for (; element + width <= count; element += width) {
      prepare(element, width);
      set_each(lanes, width,
               [&](std::int64_t lane) { return fold(lanes[lane], at(element + lane)); });
    }
    acc = combine_lanes<width>(fold, lanes);
  }
  for (; element < count; ++element) acc = fold(acc, at(element));
  return acc;
}

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
