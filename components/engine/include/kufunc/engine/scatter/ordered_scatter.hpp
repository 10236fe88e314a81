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

/// The thread of each cell's first update applies them all.
template <Fold F, class Cell>
struct ApplyKernel {
  using Element = F::Element;

  F fold;
  Cell* cells;
  std::int64_t cell_count;
  const SortedBatch::Key* keys;
  const Element* values;
  int count;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int first) const {
    const std::int64_t cell = SortedBatch::cell_of(keys[first]);
    if (cell == cell_count || (first > 0 && SortedBatch::cell_of(keys[first - 1]) == cell)) return;
    // Only another call can be updating this cell too.
    if constexpr (Swappable<Cell>) {
      atomic_update(&cells[cell], [&](const Cell& old) { return updated(old, cell, first); });
    } else {
      cells[cell] = updated(cells[cell], cell, first);
    }
  }

 private:
  /// It loads several values ahead, since a busy cell would otherwise wait for each in turn.
  KOKKOS_FORCEINLINE_FUNCTION Cell updated(Cell held, std::int64_t cell, int next) const {
    constexpr int ahead = sizeof(Element) <= DeviceTuning::Scatter::max_small_element
                              ? DeviceTuning::Scatter::loads_ahead
                              : 1;
    for (int found = ahead; found == ahead; next += ahead) {
      Kokkos::Array<Slot<Element>, ahead> loaded;
      found = 0;
      KUFUNC_UNROLL
      for (int i = 0; i < ahead; ++i) {
        const SortedBatch::Key key = keys[Kokkos::min(next + i, count - 1)];
        if (next + i >= count || SortedBatch::cell_of(key) != cell) continue;
        loaded[i] = values[SortedBatch::number_of(key)];
        ++found;
      }
      KUFUNC_DO_NOT_UNROLL
      for (int i = 0; i < found; ++i)
        held = convert<Cell>(fold(convert<Element>(held), loaded[i].value));
    }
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
  for (std::int64_t begin = 0; begin < scatter.indexer.size(); begin += batch.capacity()) {
    const auto count = static_cast<int>(std::min(batch.capacity(), scatter.indexer.size() - begin));
    launch_kernel(kernel_label(scatter.name, "record"), Record::Arrangement::policy(exec, count),
                  Record{Reader(scatter), begin, begin + count, batch.keys(), values});
    const SortedBatch::Key* const keys = batch.sort(count);
    launch_kernel(kernel_label(scatter.name, "ordered"),
                  Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>(exec, 0, count),
                  ApplyKernel<F, Cell>{fold, reinterpret_cast<Cell*>(scatter.cells),
                                       scatter.cell_count, keys, values, count});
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
