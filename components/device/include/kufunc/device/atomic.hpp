#pragma once

#include <kufunc/device/detail/atomic_cell.hpp>

#include <Kokkos_Core.hpp>

// Numba's atomics, as `op(array, index, value)`. The index is an integer or `{i, j, ...}`, and a
// negative one counts from the end; it is not checked. Each returns the value that it replaced, is
// relaxed, and is atomic among all threads of one device.
namespace kufunc::atomic {

template <detail::RankedView V, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto add(const V& array, detail::IndexInto<V> index, Value value) {
  return detail::on_cell<detail::Cells::numbers>(array, index, detail::FetchAdd{}, value);
}

template <detail::RankedView V, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto sub(const V& array, detail::IndexInto<V> index, Value value) {
  return detail::on_cell<detail::Cells::numbers>(array, index, detail::FetchSub{}, value);
}

/// Counts up to `limit`, and then starts again from 0.
template <detail::RankedView V, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto inc(const V& array, detail::IndexInto<V> index, Value limit) {
  return detail::on_cell<detail::Cells::counters>(array, index, detail::FetchIncrement{}, limit);
}

/// Counts down to 0, and from there, or from above `limit`, starts again at `limit`.
template <detail::RankedView V, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto dec(const V& array, detail::IndexInto<V> index, Value limit) {
  return detail::on_cell<detail::Cells::counters>(array, index, detail::FetchDecrement{}, limit);
}

template <detail::RankedView V, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto bit_and(const V& array, detail::IndexInto<V> index, Value value) {
  return detail::on_cell<detail::Cells::integers>(array, index, detail::FetchAnd{}, value);
}

template <detail::RankedView V, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto bit_or(const V& array, detail::IndexInto<V> index, Value value) {
  return detail::on_cell<detail::Cells::integers>(array, index, detail::FetchOr{}, value);
}

template <detail::RankedView V, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto bit_xor(const V& array, detail::IndexInto<V> index, Value value) {
  return detail::on_cell<detail::Cells::integers>(array, index, detail::FetchXor{}, value);
}

template <detail::RankedView V, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto exch(const V& array, detail::IndexInto<V> index, Value value) {
  return detail::on_cell<detail::Cells::integers>(array, index, detail::Exchange{}, value);
}

/// Stores `value` if the element equals `expected`.
template <detail::RankedView V, class Expected, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto cas(const V& array, detail::IndexInto<V> index, Expected expected,
                                     Value value) {
  return detail::on_cell<detail::Cells::integers>(array, index, detail::CompareExchange{}, expected,
                                                  value);
}

/// `cas` on the first element of a vector.
template <detail::RankedView V, class Expected, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto compare_and_swap(const V& vector, Expected expected, Value value) {
  return atomic::cas(vector, 0, expected, value);
}

// As in Numba, these four never store a NaN over a number, nor one zero over the other. `max` and
// `min` keep a NaN that is there, and `nanmax` and `nanmin` replace it.

template <detail::RankedView V, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto max(const V& array, detail::IndexInto<V> index, Value value) {
  return detail::extreme_on_cell<true, false>(array, index, value);
}

template <detail::RankedView V, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto min(const V& array, detail::IndexInto<V> index, Value value) {
  return detail::extreme_on_cell<false, false>(array, index, value);
}

template <detail::RankedView V, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto nanmax(const V& array, detail::IndexInto<V> index, Value value) {
  return detail::extreme_on_cell<true, true>(array, index, value);
}

template <detail::RankedView V, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto nanmin(const V& array, detail::IndexInto<V> index, Value value) {
  return detail::extreme_on_cell<false, true>(array, index, value);
}

}  // namespace kufunc::atomic
