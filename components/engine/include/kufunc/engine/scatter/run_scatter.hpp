#pragma once

#include <kufunc/backend/device_facts.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/engine/scatter/in_order.hpp>
#include <kufunc/engine/scatter/scatter_kernel.hpp>
#include <kufunc/engine/scatter/write_back.hpp>

namespace kufunc::detail {

/// Atomics that miss a device's cache are so slow that a target of a few times its size is best
/// updated a window at a time, although each window reads all the updates.
std::int64_t count_windows(const Scatter& scatter, std::int64_t cell_size);

template <class Cell, class Stored, class Space, Fold F>
  requires(!UpdatesCommute<F, Cell>)
void scatter_on_device(const Space& exec, const F& fold, const Scatter& scatter) {
  scatter_in_order_on_device<Cell, Stored>(exec, fold, scatter);
}

template <class Cell, class Stored, class Space, Fold F>
  requires UpdatesCommute<F, Cell>
void scatter_on_device(const Space& exec, const F& fold, Scatter scatter) {
  using Kernel = ScatterKernel<F, Cell, Stored, true>;
  const std::int64_t windows = count_windows(scatter, sizeof(Cell));
  for (std::int64_t window = 0; window < windows; ++window) {
    scatter.window_begin = share_start(scatter.cell_count, windows, window);
    scatter.window_end = share_start(scatter.cell_count, windows, window + 1);
    const Kernel kernel(fold, scatter);
    // With fewer teams at a time, too few atomics are in flight, but large elements need the
    // registers.
    constexpr unsigned least_teams = sizeof(typename F::Element) <= 16 ? 4 : 2;
    const auto policy = team_policy<Kernel::scratch_bytes, least_teams>(
        exec, ceil_div(scatter.indexer.size(), kernel.share()));
    launch_kernel(kernel_label(scatter.name, "scatter"), policy, kernel);
  }
}

template <class Cell, class Stored, Fold F>
  requires CombinesFirst<F, Cell>
void scatter_on_host(const F& fold, const Scatter& scatter) {
  // The unit in which threads share the updates: long enough to repay finding its start.
  constexpr std::int64_t batch = 1024;
  using Cache = WriteBackCache<F, Cell>;
  const auto share = [&](std::int64_t first, std::int64_t last, std::byte* scratch) {
    const UpdateReader<typename F::Element, Stored> reader(scatter);
    const std::int64_t end = std::min(last * batch, scatter.indexer.size());
    const Cache cache(fold, scatter, end - first * batch, scratch);
    reader.for_each(first * batch, end, [cache](std::int64_t cell, const F::Element& value) {
      cache.add(cell, value);
    });
    cache.flush();
  };
  share_on_host(scatter.exec, scatter.name,
                {"scatter", ceil_div(scatter.indexer.size(), batch), batch,
                 Cache::scratch_bytes(scatter, scatter.indexer.size())},
                std::cref(share));
}

template <class Cell, class Stored, Fold F>
void scatter_on_host(const F& fold, const Scatter& scatter) {
  using Kernel = ScatterKernel<F, Cell, Stored, false>;
  const Kernel kernel(fold, scatter);
  const auto share = [&](std::int64_t first, std::int64_t last, std::byte* scratch) {
    for (std::int64_t batch = first; batch < last; ++batch)
      kernel.run_share(TeamOfOne{}, batch, scratch);
  };
  share_on_host(scatter.exec, scatter.name,
                {"scatter", ceil_div(scatter.indexer.size(), kernel.share()), kernel.share(),
                 Kernel::scratch_bytes},
                std::cref(share));
}

/// The target holds `Cell`, and the values are probably `Stored`, or else `ComputedBy` a Body.
/// `Space` is the `KernelSpace`.
template <class Space, class Cell, class Stored, Fold F>
void run_scatter(const F& fold, const Scatter& scatter) {
  if constexpr (RunsOnHost<Space> && !UpdatesCommute<F, Cell>) {
    scatter_in_order_on_host<Cell, Stored>(fold, scatter);
  } else if constexpr (RunsOnHost<Space>) {
    scatter_on_host<Cell, Stored>(fold, scatter);
  } else {
    scatter_on_device<Cell, Stored>(*std::get<const Space*>(scatter.exec), fold, scatter);
  }
}

}  // namespace kufunc::detail
