#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/engine/scatter/atomic_fold.hpp>
#include <kufunc/engine/scatter/sorted_batch.hpp>
#include <kufunc/engine/scatter/update_readers.hpp>

// A scatter whose updates do not commute, and so reach each cell in the order of the indexer. A
// host applies them on one thread. A device sorts them by cell, and gives each cell to a thread.
namespace kufunc::detail {

/// Lists a batch of updates as keys and values. All folds of one type share it.
template <class Element, class Reader>
struct RecordKernel {
  using Arrangement = StripedArrangement<updates_per_thread>;

  Reader reader;
  std::int64_t begin;
  std::int64_t end;
  SortedBatch::Key* keys;
  Element* values;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t first = Arrangement::first_item(thread);
    const ThreadItems<Element> items = reader.load(begin + first, end, team_threads);
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      const std::int64_t number = first + std::int64_t{k} * team_threads;
      if (begin + number >= end) continue;
      // What a mask leaves out is sorted beyond the last cell.
      const bool is_left_out = items.cells[k] == no_cell;
      keys[number] =
          SortedBatch::key_of(is_left_out ? reader.layout().cell_count : items.cells[k], number);
      values[number] = items.values[k].value;
    }
  }
};

/// Puts the values in the order of the keys. A busy cell's thread would wait for each in turn if it
/// had to look them up itself.
template <class Element>
struct ArrangeKernel {
  const SortedBatch::Key* keys;
  const Element* values;
  Element* arranged;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint32_t i) const {
    arranged[i] = values[SortedBatch::number_of(keys[i])];
  }
};

/// The thread of each cell's first update applies them all.
template <Fold F, class Cell>
struct ApplyKernel {
  using Element = F::Element;
  using Tuning = DeviceTuning::Scatter;
  static constexpr int ahead =
      sizeof(Element) <= Tuning::max_small_element && !Compact<F> ? Tuning::loads_ahead : 1;

  F fold;
  Cell* cells;
  std::int64_t cell_count;
  const SortedBatch::Key* keys;
  const Element* values;
  int count;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int first) const {
    const std::int64_t cell = SortedBatch::cell_of(keys[first]);
    if (cell == cell_count || (first > 0 && SortedBatch::cell_of(keys[first - 1]) == cell)) return;
    const int end = end_of(cell, first);
    // Only another call can be updating this cell too.
    if constexpr (Swappable<Cell>) {
      atomic_update(&cells[cell], [&](const Cell& old) { return updated(old, first, end); });
    } else {
      cells[cell] = updated(cells[cell], first, end);
    }
  }

 private:
  /// The steps double until one passes the end, and then halve.
  KOKKOS_FORCEINLINE_FUNCTION int end_of(std::int64_t cell, int last) const {
    const auto is_own = [&](int i) { return i < count && SortedBatch::cell_of(keys[i]) == cell; };
    int step = 1;
    for (; is_own(last + step); step *= 2) last += step;
    for (step /= 2; step > 0; step /= 2) last += is_own(last + step) ? step : 0;
    return last + 1;
  }

  KOKKOS_FORCEINLINE_FUNCTION Cell updated(Cell held, int next, int end) const {
    const auto apply = [&](int i) {
      held = convert<Cell>(fold(convert<Element>(held), values[i]));
    };
    if constexpr (ahead > 1) {
      KUFUNC_DO_NOT_UNROLL
      for (; next + ahead <= end; next += ahead) {
        KUFUNC_UNROLL
        for (int k = 0; k < ahead; ++k) apply(next + k);
      }
    }
    KUFUNC_DO_NOT_UNROLL
    for (; next < end; ++next) apply(next);
    return held;
  }
};

template <class Cell, class Reader, class Space, Fold F>
  requires(!UpdatesCommute<F, Cell>)
void scatter_on_device(const Space& exec, const F& fold, const Scatter& scatter) {
  using Element = F::Element;
  using Record = RecordKernel<Element, Reader>;
  const SortedBatch batch(scatter, sizeof(Element));
  auto* const values = reinterpret_cast<Element*>(batch.values());
  Element* const arranged = values + batch.capacity();
  for (std::int64_t begin = 0; begin < scatter.indexer.size(); begin += batch.capacity()) {
    const auto count = static_cast<int>(std::min(batch.capacity(), scatter.indexer.size() - begin));
    launch_kernel(kernel_label(scatter.name, "record"), Record::Arrangement::policy(exec, count),
                  Record{Reader(scatter), begin, begin + count, batch.keys(), values});
    const SortedBatch::Key* const keys = batch.sort(count);
    launch_kernel(kernel_label(scatter.name, "arrange"),
                  thread_policy(exec, static_cast<std::uint32_t>(count)),
                  ArrangeKernel<Element>{keys, values, arranged});
    launch_kernel(kernel_label(scatter.name, "ordered"),
                  Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>(exec, 0, count),
                  ApplyKernel<F, Cell>{fold, reinterpret_cast<Cell*>(scatter.cells),
                                       scatter.cell_count, keys, arranged, count});
  }
}

/// The updates are still atomic, since other calls may be updating the same target.
template <class Cell, class Reader, Fold F>
void scatter_in_order_on_host(const F& fold, const Scatter& scatter) {
  auto* const cells = reinterpret_cast<Cell*>(scatter.cells);
  const auto all = [&](std::int64_t /*first*/, std::int64_t /*last*/, std::byte* /*scratch*/) {
    Reader(scatter).for_each(0, scatter.indexer.size(), sizeof(Cell),
                             [&](std::int64_t cell, const F::Element& value) {
                               atomic_fold(fold, &cells[cell], value);
                             });
  };
  share_on_host(scatter.exec, scatter.name, {"ordered", 1, scatter.indexer.size()}, std::cref(all));
}

}  // namespace kufunc::detail
