#pragma once

#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/engine/reproducible/bands.hpp>
#include <kufunc/engine/reproducible/binned_fold.hpp>
#include <kufunc/engine/reproducible/buckets.hpp>
#include <kufunc/engine/reproducible/cell_states.hpp>
#include <kufunc/engine/scatter/run_scatter.hpp>

// Scatters summands into BinnedCells. A host thread merges sums into a cell under the cell's lock.
// A device cannot afford locks, so one pass raises each cell's bins to its largest summand, and in
// a second the cuts of the summands are mere integers, which hardware adds atomically.
namespace kufunc::detail {

void merge_under_lock(BinnedSum& cell, const BinnedSum& sum);

/// The host's fold.
template <class T>
struct LockingFold : BinnedFold<T> {
  using Accumulator = BinnedFold<T>::Accumulator;

  /// Only a host runs it, but through `atomic_fold`, which is compiled for devices too.
  KOKKOS_FUNCTION static void add_atomically([[maybe_unused]] Accumulator* cell,
                                             [[maybe_unused]] const Accumulator& sum) {
    for (int component = 0; component < BinnedFold<T>::components; ++component) {
      KOKKOS_IF_ON_HOST((merge_under_lock((*cell)[component], sum[component]);))
    }
  }
};

/// The fold of a device's second pass, whose elements are sums with the same bins as their cell.
template <class T>
struct AlignedFold : SimpleFold<typename BinnedFold<T>::Accumulator> {
  using Accumulator = BinnedFold<T>::Accumulator;

  KOKKOS_FORCEINLINE_FUNCTION Accumulator operator()(const Accumulator& a,
                                                     const Accumulator& b) const {
    return BinnedFold<T>{}(a, b);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_atomically(Accumulator* cell,
                                                         const Accumulator& sum) {
    for (int component = 0; component < BinnedFold<T>::components; ++component) {
      KUFUNC_UNROLL
      for (int k = 0; k < BinnedSum::bins; ++k) add_to_bin((*cell)[component], k, sum[component]);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static void add_to_bin(BinnedSum& cell, int k, const BinnedSum& sum) {
    const std::int64_t units = sum.units[k];
    std::int32_t carries = sum.carries[k];
    if (units != 0) {
      using Word = unsigned long long;  // the one that CUDA's atomics take
      const auto added = static_cast<Word>(units);
      const Word before = FetchAdd{}(reinterpret_cast<Word*>(&cell.units[k]), added);
      const Word after = before + added;
      // The thread whose addition makes the units overflow corrects the carries.
      constexpr std::int32_t lap = 1 << (64 - BinnedSum::carry_bits);
      if (((before ^ after) & (added ^ after)) >> 63 != 0) carries += units < 0 ? -lap : lap;
    }
    if (carries != 0) FetchAdd{}(&cell.carries[k], carries);
  }
};

/// Reads values of type `T` as the elements of that pass.
template <class T, class Stored>
class BinnedUpdateReader {
  using Element = BinnedFold<T>::Accumulator;

 public:
  explicit BinnedUpdateReader(const Scatter& scatter)
      : reader_(scatter), states_(scatter.cell_states) {}

  KOKKOS_FORCEINLINE_FUNCTION const ScatterLayout& layout() const { return reader_.layout(); }

  KOKKOS_FORCEINLINE_FUNCTION ThreadItems<Element> load(std::int64_t first, std::int64_t end,
                                                        int step) const {
    const ThreadItems<T> values = reader_.load(first, end, step);
    ThreadItems<Element> items{values.cells, {}};
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      if (values.cells[k] == no_cell) continue;
      Element summand{};
      for (int component = 0; component < components; ++component) {
        const double value = BinnedFold<T>::component_of(values.values[k].value, component);
        BinnedSum& sum = summand[component];
        sum.state = states_[values.cells[k] * components + component];
        sum.add_cuts(BinnedSum::cut(ieee::isfinite(value) ? value * sum.scale() : 0), 1);
      }
      items.values[k] = summand;
    }
    return items;
  }

 private:
  static constexpr int components = BinnedFold<T>::components;

  UpdateReader<T, Stored> reader_;
  const std::uint32_t* states_;
};

template <class T, class Stored, class Space>
void raise_and_add(const Space& exec, Scatter scatter) {
  using Raise = RaiseKernel<T, Stored>;
  // The states lie apart from the cells, so that the caches keep them while atomics change those.
  const std::int64_t count = scatter.cell_count * Raise::components;
  const Workspace storage(scatter.exec, count * std::int64_t{sizeof(std::uint32_t)});
  auto* const states = reinterpret_cast<std::uint32_t*>(storage.data());
  fill_with_zeros(scatter.exec, scatter.name, states, count);
  launch_kernel(kernel_label(scatter.name, "raise"),
                Raise::Arrangement::policy(exec, scatter.indexer.size()),
                Raise{UpdateReader<T, Stored>(scatter), states});
  scatter.cell_states = states;
  start_cells(scatter, count);
  scatter_on_device<typename BinnedFold<T>::Accumulator, BinnedUpdateReader<T, Stored>>(
      exec, AlignedFold<T>{}, scatter);
}

template <class T, class Stored, class Space>
void bin_in_bands(const Space& exec, const Scatter& scatter) {
  const Bands bands(scatter, sizeof(SortedUpdate<T>));
  raise_and_add<T, T>(exec, sort_into<T, Stored>(bands, exec, scatter));
}

template <class T, class Stored, class Space>
void bin_on_device(const Space& exec, const Scatter& scatter) {
  if (Bands::repay(scatter, sizeof(typename BinnedFold<T>::Accumulator)))
    return bin_in_bands<T, Stored>(exec, scatter);
  raise_and_add<T, Stored>(exec, scatter);
}

/// The scatter's cells are BinnedCells if those suit it, and else the target's own.
template <class Space, class Cell, class Stored, class T>
void run_scatter(const BinnedFold<T>& /*fold*/, const Scatter& scatter) {
  if constexpr (RunsOnHost<Space>) {
    if (is_builtin(scatter.cell_dtype)) return scatter_through_buckets<T, Stored>(scatter);
    scatter_on_host<typename BinnedFold<T>::Accumulator, UpdateReader<T, Stored>>(LockingFold<T>{},
                                                                                  scatter);
  } else {
    bin_on_device<T, Stored>(*std::get<const Space*>(scatter.exec), scatter);
  }
}

}  // namespace kufunc::detail
