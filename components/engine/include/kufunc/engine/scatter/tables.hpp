#pragma once

#include <kufunc/engine/reduce/fold.hpp>
#include <kufunc/engine/scatter/readers.hpp>
#include <kufunc/scalars/atomic_operations.hpp>

#include <algorithm>
#include <bit>

// Atomics on one cell take turns, and compare-and-swap among thousands of threads collapses. So a
// team first gathers a batch of updates in a table in scratch, and then updates each cell once. A
// cell whose slot in the table is taken is updated at once instead.
namespace kufunc::detail {

/// A fold whose cells are its accumulators, and which knows how to add to one.
template <class F>
concept AddsAtomically =
    requires(typename F::Accumulator* cell) { F::add_atomically(cell, *cell); };

/// A fold that is plain addition, for which hardware has an instruction.
template <class F, class Cell>
concept AddsNatively =
    AddsAtomically<F> ||
    (F::is_addition && std::same_as<Cell, typename F::Element> && sizeof(Cell) >= 4);

/// `*cell = fold(*cell, value)`, atomically.
template <class F, class Cell>
KOKKOS_FORCEINLINE_FUNCTION void atomic_fold(const F& fold, Cell* cell,
                                             const typename F::Accumulator& value) {
  if constexpr (AddsAtomically<F>) {
    F::add_atomically(cell, value);
  } else if constexpr (AddsNatively<F, Cell> && Complex<Cell>) {
    Kokkos::atomic_add(&cell->real(), value.real());
    Kokkos::atomic_add(&cell->imag(), value.imag());
  } else if constexpr (AddsNatively<F, Cell>) {
    Kokkos::atomic_add(cell, value);
  } else {
    atomic_update(cell, [&](const Cell& old) {
      return convert<Cell>(fold(convert<typename F::Element>(old), value));
    });
  }
}

/// A cell's number, plus 1 so that 0 marks a free slot.
using Tag = std::uint32_t;
inline constexpr std::int64_t max_tagged_cells = 0xffff'ffff;

/// The most slots, as a power of two, that a table of 32 KiB has. With at least 16, the arrays
/// that follow the first are aligned.
template <std::size_t BytesPerSlot>
inline constexpr int slot_bits =
    static_cast<int>(std::bit_width(std::max<std::size_t>((32 << 10) / BytesPerSlot, 16))) - 1;

/// Gives the first cells a slot each, and spreads those a power of two apart.
template <int Bits>
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t slot_of(std::uint32_t cell) {
  return (cell ^ cell >> Bits ^ cell >> 2 * Bits) & ((1U << Bits) - 1);
}

/// Tags a slot if it is free, and returns the tag that it had. `Shared` says whether several
/// threads use the table.
template <bool Shared>
KOKKOS_FORCEINLINE_FUNCTION Tag claim(Tag* slot, Tag tag) {
  if constexpr (Shared) {
    return CompareExchange{}(slot, Tag{0}, tag);
  } else {
    const Tag found = *slot;
    *slot = found == 0 ? tag : found;
    return found;
  }
}

KOKKOS_FORCEINLINE_FUNCTION Tag tag_of(std::int64_t cell) { return static_cast<Tag>(cell + 1); }

/// Values may be combined before they reach a cell, unless each step has to be cut to an integer.
template <class F, class Cell>
concept CombinesFirst =
    F::is_reorderable && (!std::integral<Cell> || std::same_as<Cell, typename F::Element> ||
                          (Integer<Cell> && F::is_addition && Integer<typename F::Element>));

/// Whether a cell ends the same, up to rounding, in whatever order its updates arrive. Cutting each
/// step to an integer spoils that.
template <class F, class Cell>
concept UpdatesCommute = (F::is_reorderable || F::is_subtraction) &&
                         (!std::integral<Cell> || std::integral<typename F::Element>);

/// For a reorderable fold on a device: each slot holds the combined values for its cell.
template <class F, class Cell>
class AccumulatorTable {
  using Element = F::Element;

 public:
  static constexpr int bits = slot_bits<sizeof(Tag) + sizeof(Element)>;
  static constexpr int slots = 1 << bits;
  static constexpr std::size_t bytes = slots * (sizeof(Tag) + sizeof(Element));
  static constexpr bool lists_updates = false;

  KOKKOS_FORCEINLINE_FUNCTION AccumulatorTable(const F& fold, Cell* cells, std::int64_t cell_count,
                                               std::byte* scratch)
      : fold_(fold),
        cells_(cells),
        accs_(reinterpret_cast<Element*>(scratch)),
        tags_(reinterpret_cast<Tag*>(accs_ + slots)) {
    // A few cells get a copy for each thread of a warp, which would otherwise collide in scratch.
    while (copy_bits_ < 5 && cell_count << (copy_bits_ + 1) <= slots) ++copy_bits_;
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear(int slot) const { tags_[slot] = 0; }

  /// Whoever takes a slot writes its first value, before the barrier, so no identity is needed.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Team& team, int /*entry*/,
                                       const ThreadItems<Element>& items) const {
    const std::uint32_t copy =
        static_cast<std::uint32_t>(team.team_rank()) & ((1U << copy_bits_) - 1);
    const auto slot = [&](int k) {
      return slot_of<bits>(static_cast<std::uint32_t>(items.cells[k]) << copy_bits_ | copy);
    };
    Kokkos::Array<Tag, updates_at_once> found{};
    KUFUNC_UNROLL
    for (int k = 0; k < updates_at_once; ++k) {
      if (items.cells[k] == no_cell) continue;
      found[k] = claim<true>(&tags_[slot(k)], tag_of(items.cells[k]));
      if (found[k] == 0) accs_[slot(k)] = items.values[k].value;
    }
    team.team_barrier();
    KUFUNC_UNROLL
    for (int k = 0; k < updates_at_once; ++k) {
      const Element& value = items.values[k].value;
      if (found[k] == 0) continue;
      if (found[k] != tag_of(items.cells[k])) {
        atomic_fold(fold_, &cells_[items.cells[k]], value);
      } else {
        atomic_fold(fold_, &accs_[slot(k)], value);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(int slot) const {
    if (slot >= slots >> copy_bits_) return;
    Partial<Element> acc;
    Tag tag = 0;
    KUFUNC_DO_NOT_UNROLL
    for (int copy = slot << copy_bits_; copy < (slot + 1) << copy_bits_; ++copy) {
      if (tags_[copy] == 0) continue;
      tag = tags_[copy];
      acc.add(fold_, accs_[copy]);
    }
    if (acc.is_set) atomic_fold(fold_, &cells_[tag - 1], acc.value());
  }

 private:
  const F& fold_;
  Cell* cells_;
  Element* accs_;
  Tag* tags_;
  int copy_bits_ = 0;
};

/// For any other fold: each slot holds a list of the values for its cell, which one
/// compare-and-swap applies. A batch has no more updates than the table has slots.
template <class F, class Cell, bool Shared>
class ListTable {
  using Element = F::Element;
  static constexpr int none = -1;

 public:
  static constexpr int bits = slot_bits<sizeof(Tag) + 2 * sizeof(int) + sizeof(Element)>;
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

  /// `entry` is the slot in the batch of the first update.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Team& team, int entry,
                                       const ThreadItems<Element>& items) const {
    KUFUNC_UNROLL
    for (int k = 0; k < updates_at_once; ++k, entry += team.team_size()) {
      if (items.cells[k] == no_cell) continue;
      const Tag tag = tag_of(items.cells[k]);
      const std::uint32_t slot = slot_of<bits>(tag - 1);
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

  KOKKOS_FORCEINLINE_FUNCTION void deliver(int slot) const {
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
