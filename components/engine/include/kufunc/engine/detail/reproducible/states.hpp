#pragma once

#include <kufunc/engine/detail/device/schedule.hpp>
#include <kufunc/engine/detail/reproducible/binned_fold.hpp>
#include <kufunc/engine/detail/scatter/readers.hpp>
#include <kufunc/engine/detail/workspace.hpp>
#include <kufunc/intrinsics/detail/atomic_operations.hpp>
#include <kufunc/intrinsics/detail/label.hpp>
#include <kufunc/intrinsics/detail/parallel_for.hpp>

// The first pass of a device's reproducible scatter, which raises each cell's bins to its largest
// term.
namespace kufunc::detail {

/// The states of a scatter's sums. They lie apart from the cells, so that the caches keep them
/// while atomics change those.
class CellStates {
 public:
  CellStates(const Scatter& scatter, int parts);

  std::uint32_t* data() const { return reinterpret_cast<std::uint32_t*>(storage_.data()); }

  void give_to_cells() const;

 private:
  const Scatter& scatter_;
  std::int64_t count_;
  Workspace storage_;
};

/// After its first few updates a state is only read, so hot cells need no table.
template <class T, class Stored>
struct RaiseKernel {
  static constexpr int parts = BinnedFold<T>::parts;
  static constexpr std::int64_t team_updates = updates_at_once * team_threads;

  UpdateReader<T, Stored> reader;
  std::uint32_t* states;

  template <class Space>
  static void launch(const Space& exec, const Scatter& scatter, const CellStates& states) {
    const std::int64_t threads = divide_up(scatter.walk.size(), team_updates) * team_threads;
    launch_kernel(kernel_label(scatter.name, "raise"),
                  Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>,
                                      Kokkos::LaunchBounds<team_threads>>(exec, 0, threads),
                  RaiseKernel{UpdateReader<T, Stored>(scatter), states.data()});
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t thread) const {
    const Handful<T> handful =
        reader.load((thread >> team_bits) * team_updates + (thread & (team_threads - 1)),
                    reader.updates().walk.size(), team_threads);
    for (int part = 0; part < parts; ++part) raise(handful, part);
  }

 private:
  /// A device may answer from its first cache. A state only rises, so an old one costs one swap.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t glance_at(std::uint32_t* state) {
    KOKKOS_IF_ON_DEVICE((return *state;))
    KOKKOS_IF_ON_HOST((return Kokkos::atomic_load(state);))
  }

  /// Each step is taken for the whole handful, so that its accesses are in flight together.
  KOKKOS_FORCEINLINE_FUNCTION void raise(const Handful<T>& handful, int part) const {
    const auto state = [&](int k) { return &states[handful.cells[k] * parts + part]; };
    Kokkos::Array<std::uint32_t, updates_at_once> own{};
    Kokkos::Array<std::uint32_t, updates_at_once> seen{};
    Kokkos::Array<std::uint32_t, updates_at_once> found{};
    const auto raised = [&](int k, std::uint32_t old) { return BinnedSum::joined(old, own[k]); };
    KUFUNC_UNROLL
    for (int k = 0; k < updates_at_once; ++k) {
      if (handful.cells[k] == no_cell) continue;
      own[k] = BinnedSum::state_for(BinnedFold<T>::part_of(handful.values[k].value, part));
      seen[k] = glance_at(state(k));
    }
    KUFUNC_UNROLL
    for (int k = 0; k < updates_at_once; ++k) {
      const std::uint32_t wanted = raised(k, seen[k]);
      found[k] = wanted == seen[k] ? wanted : CompareExchange{}(state(k), seen[k], wanted);
    }
    KUFUNC_UNROLL
    for (int k = 0; k < updates_at_once; ++k) {
      if (found[k] != seen[k] && raised(k, found[k]) != found[k])
        atomic_update(state(k), [&](std::uint32_t old) { return raised(k, old); });
    }
  }
};

}  // namespace kufunc::detail
