#pragma once

#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/scatter/atomic_fold.hpp>
#include <kufunc/engine/scatter/update_readers.hpp>

#include <algorithm>
#include <bit>
#include <memory>
#include <span>
#include <utility>

namespace kufunc::detail {

/// A cell of such a fold may soon stop changing, as that of a maximum does.
template <class F, class Cell>
concept MaySettle = std::same_as<Cell, typename F::Element> && std::integral<BitsOf<Cell>> &&
                    !requires { requires F::is_addition; } && !AddsAtomically<F>;

/// A host thread's cache in front of the target, for values that may be combined first. A cell gets
/// an atomic only when another takes its slot, so a small target, or a mesh that is visited in
/// order, costs one for each cell and not for each update.
template <class F, class Cell>
class WriteBackCache {
  using Element = F::Element;

  struct Entry {
    std::int64_t cell = no_cell;
    Slot<typename F::Accumulator> acc;
  };

 public:
  /// The thread has at most `count` of the updates.
  static std::int64_t scratch_bytes(const ScatterLayout& layout, std::int64_t count) {
    return as_signed((slots_for(layout, count) + waiting_slots) * sizeof(Entry));
  }

  WriteBackCache(const F& fold, const ScatterLayout& layout, std::int64_t count, std::byte* scratch)
      : fold_(fold),
        cells_(reinterpret_cast<Cell*>(layout.cells)),
        entries_(reinterpret_cast<Entry*>(scratch)),
        slots_(slots_for(layout, count)),
        bits_(std::countr_zero(slots_)) {
    std::uninitialized_value_construct_n(entries_, slots_ + waiting_slots);
  }

  [[gnu::always_inline]] void add(std::int64_t cell, const Element& value) const {
    if constexpr (MaySettle<F, Cell>) {
      auto* const bits = reinterpret_cast<BitsOf<Cell>*>(&cells_[cell]);
      if (is_absorbed<Cell>(fold_, load_relaxed(bits), value)) return;
    }
    // Cells that are a power of two apart get different slots.
    const auto number = static_cast<std::size_t>(cell);
    const std::size_t slot = (number ^ number >> bits_) & (slots_ - 1);
    Entry& entry = entries_[slot];
    if (entry.cell == cell) [[likely]]
      return accumulate(fold_, entry.acc.value, value, 0);
    const Entry evicted = std::exchange(entry, {cell, fold_.map(value, 0)});
    if (evicted.cell == no_cell) return;
    // An atomic would stall on a cache miss, so the entry waits aside while its cell is prefetched.
    __builtin_prefetch(&cells_[evicted.cell], 1);
    write_back(std::exchange(entries_[slots_ + slot % waiting_slots], evicted));
  }

  void flush() const {
    for (const Entry& entry : std::span(entries_, slots_ + waiting_slots)) write_back(entry);
  }

 private:
  static constexpr std::size_t waiting_slots = HostTuning::Scatter::waiting_slots;

  static std::size_t slots_for(const ScatterLayout& layout, std::int64_t count) {
    const std::int64_t cells =
        std::min(layout.cell_count, count / HostTuning::Scatter::min_updates_per_slot);
    constexpr std::size_t max_slots =
        std::bit_ceil(HostTuning::Scatter::cache_bytes / sizeof(Entry) / 2 + 1);
    return std::min(std::bit_ceil(static_cast<std::size_t>(cells)), max_slots);
  }

  void write_back(const Entry& entry) const {
    if (entry.cell != no_cell) atomic_fold(fold_, &cells_[entry.cell], entry.acc.value);
  }

  F fold_;
  Cell* cells_;
  Entry* entries_;  ///< the slots, and then the waiting entries
  std::size_t slots_;
  int bits_;
};

}  // namespace kufunc::detail
