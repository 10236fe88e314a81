#pragma once

#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/reproducible/binned_fold.hpp>
#include <kufunc/engine/scatter/update_readers.hpp>
#include <kufunc/scalars/atomic_operations.hpp>

// The first pass of a device's reproducible scatter, which raises each cell's bins to its largest
// summand.
namespace kufunc::detail {

/// Makes each of a scatter's first `count` sums empty, in the bins that its state names.
void start_cells(const Scatter& scatter, std::int64_t count);

/// After its first few updates a state is only read, so hot cells need no table.
template <class T, class Stored>
struct RaiseKernel {
  static constexpr int components = BinnedFold<T>::components;
  using Arrangement = StripedArrangement<updates_per_thread>;

  UpdateReader<T, Stored> reader;
  std::uint32_t* states;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t thread) const {
    const ThreadItems<T> items =
        reader.load(Arrangement::first_item(thread), reader.layout().indexer.size(), team_threads);
    for (int component = 0; component < components; ++component) raise(items, component);
  }

 private:
  /// A device may answer from its first-level cache. A state only rises, so an old one costs one
  /// swap.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t load_state(std::uint32_t* state) {
    KOKKOS_IF_ON_DEVICE((return *state;))
    KOKKOS_IF_ON_HOST((return load_relaxed(state);))
  }

  /// Each step is taken for all of a thread's items, so that their accesses are in flight together.
  KOKKOS_FORCEINLINE_FUNCTION void raise(const ThreadItems<T>& items, int component) const {
    const auto state = [&](int k) { return &states[items.cells[k] * components + component]; };
    Kokkos::Array<std::uint32_t, updates_per_thread> own{};
    Kokkos::Array<std::uint32_t, updates_per_thread> seen{};
    Kokkos::Array<std::uint32_t, updates_per_thread> found{};
    const auto raised = [&](int k, std::uint32_t old) {
      return BinnedSum::merged_state(old, own[k]);
    };
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      if (items.cells[k] == no_cell) continue;
      own[k] = BinnedSum::state_for(BinnedFold<T>::component_of(items.values[k].value, component));
      seen[k] = load_state(state(k));
    }
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      const std::uint32_t wanted = raised(k, seen[k]);
      found[k] = wanted == seen[k] ? wanted : CompareExchange{}(state(k), seen[k], wanted);
    }
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      if (found[k] != seen[k] && raised(k, found[k]) != found[k])
        atomic_update(state(k), [&](std::uint32_t old) { return raised(k, old); });
    }
  }
};

}  // namespace kufunc::detail
