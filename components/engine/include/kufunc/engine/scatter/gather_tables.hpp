#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/core/integers.hpp>
#include <kufunc/engine/scatter/atomic_fold.hpp>
#include <kufunc/engine/scatter/update_readers.hpp>
#include <kufunc/scalars/atomic_operations.hpp>

#include <algorithm>

// Atomics on one cell take turns, and compare-and-swap among thousands of threads collapses. So a
// team first gathers a batch of updates in a table in scratch, and then updates each cell once. A
// cell whose slot in the table is taken is updated at once instead.
namespace kufunc::detail {

/// A cell's number, plus 1 so that 0 marks a free slot.
using Tag = std::uint32_t;
inline constexpr std::int64_t max_tagged_cells = 0xffff'ffff;

/// A table has 2 to this power slots. With at least 16, the arrays that follow its first are
/// aligned.
template <std::size_t BytesPerSlot, std::size_t Bytes = DeviceTuning::Scatter::table_bytes>
inline constexpr int table_bits = std::max(floor_log2(std::int64_t{Bytes / BytesPerSlot}), 4);

/// Gives the first cells a slot each, and spreads those a power of two apart.
template <int Bits>
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t hash_slot(std::uint32_t cell) {
  return (cell ^ cell >> Bits ^ cell >> 2 * Bits) & ((1U << Bits) - 1);
}

/// Tags a slot if it is free, and returns the tag that it had. `Shared` says whether several
/// threads use the table.
template <bool Shared>
KOKKOS_FORCEINLINE_FUNCTION Tag claim(Tag* slot, Tag tag) {
  if constexpr (Shared) {
    // A tag stays until the next barrier, and a load costs less than a compare-and-swap.
    const Tag found = load_relaxed(slot);
    return found != 0 ? found : CompareExchange{}(slot, Tag{0}, tag);
  } else {
    const Tag found = *slot;
    *slot = found == 0 ? tag : found;
    return found;
  }
}

KOKKOS_FORCEINLINE_FUNCTION Tag tag_of(std::int64_t cell) { return static_cast<Tag>(cell + 1); }

/// A few cells get a replica for each thread of a warp, which would otherwise collide in scratch.
KOKKOS_FORCEINLINE_FUNCTION int replica_bits_for(std::int64_t cell_count, std::int64_t slots) {
  int bits = 0;
  while (1 << bits < DeviceTuning::warp_size && cell_count << (bits + 1) <= slots) ++bits;
  return bits;
}

/// Each slot holds the combined values for its cell. Only a device uses this table.
template <class F, class Cell>
class AccumulatorTable {
  using Element = F::Element;

 public:
  static constexpr std::size_t max_bytes = Extremum<F> ? DeviceTuning::Scatter::extremum_table_bytes
                                                       : DeviceTuning::Scatter::table_bytes;
  static constexpr int bits = table_bits<sizeof(Tag) + sizeof(Element), max_bytes>;
  static constexpr int slots = 1 << bits;
  static constexpr std::size_t bytes = slots * (sizeof(Tag) + sizeof(Element));
  static constexpr bool lists_updates = false;

  KOKKOS_FORCEINLINE_FUNCTION AccumulatorTable(const F& fold, Cell* cells, std::int64_t cell_count,
                                               std::byte* scratch)
      : fold_(fold),
        cells_(cells),
        accs_(reinterpret_cast<Element*>(scratch)),
        tags_(reinterpret_cast<Tag*>(accs_ + slots)),
        replica_bits_(replica_bits_for(cell_count, slots)) {}

  KOKKOS_FORCEINLINE_FUNCTION void clear(int slot) const { tags_[slot] = 0; }

  /// Whoever takes a slot writes its first value, before the barrier, so no identity is needed.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Team& team, int /*entry*/,
                                       const ThreadItems<Element>& items) const {
    const std::uint32_t replica =
        static_cast<std::uint32_t>(team.team_rank()) & ((1U << replica_bits_) - 1);
    const auto slot = [&](int k) {
      return hash_slot<bits>(static_cast<std::uint32_t>(items.cells[k]) << replica_bits_ | replica);
    };
    Kokkos::Array<Tag, updates_per_thread> found{};
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      if (items.cells[k] == no_cell) continue;
      found[k] = claim<true>(&tags_[slot(k)], tag_of(items.cells[k]));
      if (found[k] == 0) accs_[slot(k)] = items.values[k].value;
    }
    team.team_barrier();
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      const Element& value = items.values[k].value;
      if (found[k] == 0) continue;
      if (found[k] != tag_of(items.cells[k])) {
        atomic_fold(fold_, &cells_[items.cells[k]], value);
      } else {
        atomic_fold(fold_, &accs_[slot(k)], value);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void flush_slot(int slot) const {
    if (slot >= slots >> replica_bits_ || (replica_bits_ == 0 && tags_[slot] == 0)) return;
    Partial<Element> acc;
    Tag tag = 0;
    KUFUNC_DO_NOT_UNROLL
    for (int replica = slot << replica_bits_; replica < (slot + 1) << replica_bits_; ++replica) {
      if (tags_[replica] == 0) continue;
      tag = tags_[replica];
      acc.add(fold_, accs_[replica]);
    }
    if (acc.is_set) atomic_fold(fold_, &cells_[tag - 1], acc.value());
  }

 private:
  const F& fold_;
  Cell* cells_;
  Element* accs_;
  Tag* tags_;
  int replica_bits_;
};

/// This table suits any fold. Each slot holds a list of the values for its cell, which one
/// compare-and-swap applies. A batch has no more updates than the table has slots.
template <class F, class Cell, bool Shared>
class ListTable {
  using Element = F::Element;
  static constexpr int none = -1;

 public:
  static constexpr int bits = table_bits<sizeof(Tag) + 2 * sizeof(int) + sizeof(Element)>;
  static constexpr int slots = 1 << bits;
  static constexpr std::size_t bytes = slots * (sizeof(Tag) + 2 * sizeof(int) + sizeof(Element));
  static constexpr bool lists_updates = true;

  KOKKOS_FORCEINLINE_FUNCTION ListTable(const F& fold, Cell* cells, std::int64_t /*cell_count*/,
                                        std::byte* scratch)
      : fold_(fold),
        cells_(cells),
        values_(reinterpret_cast<Element*>(scratch)),
        tags_(reinterpret_cast<Tag*>(values_ + slots)),
        heads_(reinterpret_cast<int*>(tags_ + slots)),
        next_(heads_ + slots) {}

  KOKKOS_FORCEINLINE_FUNCTION void clear(int slot) const {
    tags_[slot] = 0;
    heads_[slot] = none;
  }

  /// `entry` is the first update's position in the batch.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Team& team, int entry,
                                       const ThreadItems<Element>& items) const {
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k, entry += team.team_size()) {
      if (items.cells[k] == no_cell) continue;
      const Tag tag = tag_of(items.cells[k]);
      const std::uint32_t slot = hash_slot<bits>(tag - 1);
      const Tag found = claim<Shared>(&tags_[slot], tag);
      if (found != 0 && found != tag) {
        atomic_fold(fold_, &cells_[tag - 1], items.values[k].value);
        continue;
      }
      values_[entry] = items.values[k].value;
      next_[entry] = Shared ? Exchange{}(&heads_[slot], entry) : heads_[slot];
      if (!Shared) heads_[slot] = entry;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void flush_slot(int slot) const {
    if (tags_[slot] == 0) return;
    Cell* const target = &cells_[tags_[slot] - 1];
    if constexpr (CombinesFirst<F, Cell>) {
      Partial<Element> acc;
      for (int entry = heads_[slot]; entry != none; entry = next_[entry])
        acc.add(fold_, values_[entry]);
      atomic_fold(fold_, target, acc.value());
    } else {
      atomic_update(target, [&](Cell cell) {
        for (int entry = heads_[slot]; entry != none; entry = next_[entry]) {
          cell = convert<Cell>(fold_(convert<Element>(cell), values_[entry]));
        }
        return cell;
      });
    }
  }

 private:
  const F& fold_;
  Cell* cells_;
  Element* values_;
  Tag* tags_;
  int* heads_;
  int* next_;
};

/// Atomics on other sizes would touch neighbouring slots, or take locks that all teams share.
template <class F>
concept HasOwnAtomics =
    AddsAtomically<F> || sizeof(typename F::Element) == 4 || sizeof(typename F::Element) == 8;

template <class F, class Cell, bool Shared>
using TableFor = std::conditional_t<CombinesFirst<F, Cell> && HasOwnAtomics<F>,
                                    AccumulatorTable<F, Cell>, ListTable<F, Cell, Shared>>;

}  // namespace kufunc::detail
