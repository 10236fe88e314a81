#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/engine/scatter/ordered_scatter.hpp>
#include <kufunc/engine/scatter/scatter_kernel.hpp>
#include <kufunc/engine/scatter/write_back_cache.hpp>

namespace kufunc::detail {

/// Atomics that miss a device's cache are so slow that a target of a few times its size is best
/// updated a window at a time, although each window reads all the updates.
std::int64_t count_windows(const Scatter& scatter, std::int64_t cell_size);

template <class Cell, class Reader, class Space, Fold F>
  requires UpdatesCommute<F, Cell>
void scatter_on_device(const Space& exec, const F& fold, Scatter scatter) {
  using Kernel = ScatterKernel<F, Cell, Reader, true>;
  const std::int64_t windows = count_windows(scatter, sizeof(Cell));
  for (std::int64_t window = 0; window < windows; ++window) {
    scatter.window_begin = share_start(scatter.cell_count, windows, window);
    scatter.window_end = share_start(scatter.cell_count, windows, window + 1);
    const Kernel kernel(fold, scatter);
    constexpr unsigned min_teams =
        DeviceTuning::Scatter::min_resident_teams /
        (sizeof(typename F::Element) <= DeviceTuning::Scatter::max_small_element ? 1 : 2);
    const auto policy = team_policy<Kernel::scratch_bytes, min_teams>(
        exec, ceil_div(scatter.indexer.size(), kernel.share()));
    launch_kernel(kernel_label(scatter.name, "scatter"), policy, kernel);
  }
}

template <class Cell, class Reader, Fold F>
  requires CombinesFirst<F, Cell>
void scatter_on_host(const F& fold, const Scatter& scatter) {
  constexpr std::int64_t batch = HostTuning::Scatter::task_updates;
  using Cache = WriteBackCache<F, Cell>;
  const auto share = [&](std::int64_t first, std::int64_t last, std::byte* scratch) {
    const Reader reader(scatter);
    const std::int64_t end = std::min(last * batch, scatter.indexer.size());
    const Cache cache(fold, scatter, end - first * batch, scratch);
    reader.for_each(
        first * batch, end, sizeof(Cell),
        [cache](std::int64_t cell, const F::Element& value) { cache.add(cell, value); });
    cache.flush();
  };
  share_on_host(scatter.exec, scatter.name,
                {"scatter", ceil_div(scatter.indexer.size(), batch), batch,
                 Cache::scratch_bytes(scatter, scatter.indexer.size())},
                std::cref(share));
}

template <class Cell, class Reader, Fold F>
void scatter_on_host(const F& fold, const Scatter& scatter) {
  using Kernel = ScatterKernel<F, Cell, Reader, false>;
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

/// The target holds `Cell`. `Space` is the `KernelSpace`. `Stored` is the type that the values
/// probably have, or `ComputedBy` a Body.
template <class Space, class Cell, class Stored, Fold F>
void run_scatter(const F& fold, const Scatter& scatter) {
  using Reader = UpdateReader<typename F::Element, Stored, Compact<F>>;
  if constexpr (RunsOnHost<Space> && !UpdatesCommute<F, Cell>) {
    scatter_in_order_on_host<Cell, Reader>(fold, scatter);
  } else if constexpr (RunsOnHost<Space>) {
    scatter_on_host<Cell, Reader>(fold, scatter);
  } else {
    scatter_on_device<Cell, Reader>(*std::get<const Space*>(scatter.exec), fold, scatter);
  }
}

}  // namespace kufunc::detail
