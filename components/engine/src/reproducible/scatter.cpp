#include <kufunc/engine/detail/reproducible/scatter.hpp>
#include <kufunc/engine/detail/transfer.hpp>

#include <atomic>
#include <cstddef>
#include <thread>

namespace kufunc::detail {

CellStates::CellStates(const Scatter& scatter, int parts)
    : scatter_(scatter),
      count_(scatter.cell_count * parts),
      storage_(scatter.exec, count_ * std::int64_t{sizeof(std::uint32_t)}) {
  constexpr std::uint32_t empty = 0;
  copy_elements(scatter.exec, scatter.name, {as_bytes(&empty), sizeof(empty), {}, {}, true},
                make_array_ref(data(), sizeof(empty), {count_}, {1}));
}

void CellStates::give_to_cells() const {
  constexpr std::int64_t size = sizeof(std::uint32_t);
  copy_elements(scatter_.exec, scatter_.name, make_array_ref(data(), size, {count_}, {1}),
                make_array_ref(scatter_.cells + offsetof(BinnedSum, state), size, {count_},
                               {std::int64_t{sizeof(BinnedSum)} / size}));
}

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
