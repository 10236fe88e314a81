#include <kufunc/engine/reproducible/binned_scatter.hpp>

#include <atomic>
#include <thread>

namespace kufunc::detail {

void merge_under_lock(BinnedSum& cell, const BinnedSum& sum) {
  const std::atomic_ref<std::uint32_t> shared(cell.state);
  std::uint32_t state = 0;
  while ((state = shared.exchange(BinnedSum::is_locked, std::memory_order_acquire)) ==
         BinnedSum::is_locked)
    std::this_thread::yield();

  BinnedSum merged = sum;
  if (state != 0) merged.merge({cell.units, cell.carries, state});
  cell.units = merged.units;
  cell.carries = merged.carries;
  shared.store(merged.state, std::memory_order_release);
}

}  // namespace kufunc::detail
