#pragma once

#include <kufunc/engine/reduce/fold.hpp>
#include <kufunc/scalars/atomic_operations.hpp>
#include <kufunc/scalars/convert.hpp>

#include <concepts>

// How a fold may update a cell of a scatter's target.
namespace kufunc::detail {

/// Values may be combined before they reach a cell, unless each step has to be cut to an integer.
template <class F, class Cell>
concept CombinesFirst =
    F::is_reorderable && (!std::integral<Cell> || std::same_as<Cell, typename F::Element> ||
                          (Integer<Cell> && F::is_addition && Integer<typename F::Element>));

/// A fold whose cells are its accumulators, and which knows how to add to one.
template <class F>
concept AddsAtomically =
    requires(typename F::Accumulator* cell) { F::add_atomically(cell, *cell); };

/// A fold that is plain addition, for which hardware has an instruction.
template <class F, class Cell>
concept AddsNatively =
    AddsAtomically<F> ||
    (F::is_addition && std::same_as<Cell, typename F::Element> && sizeof(Cell) >= 4);

/// Whether atomics may apply the updates in any order, and a cell ends the same up to rounding.
/// Cutting each step to an integer spoils that.
template <class F, class Cell>
concept UpdatesCommute =
    (F::is_reorderable || F::is_subtraction) && (Swappable<Cell> || AddsNatively<F, Cell>) &&
    (!std::integral<Cell> || std::integral<typename F::Element>);

/// A maximum or minimum.
template <class F>
concept Extremum = F::is_extremum;

/// Whether an update leaves a cell that holds these bits as it is, as most of a maximum's do.
template <class Cell, class F>
KOKKOS_FORCEINLINE_FUNCTION bool is_absorbed(const F& fold, BitsOf<Cell> held,
                                             const typename F::Element& value) {
  return copy_bits<BitsOf<Cell>>(Cell(fold(copy_bits<Cell>(held), value))) == held;
}

/// Does `*cell = fold(*cell, value)` atomically.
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

}  // namespace kufunc::detail
