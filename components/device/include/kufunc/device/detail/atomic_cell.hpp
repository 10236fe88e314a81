#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/core/require.hpp>
#include <kufunc/scalars/atomic_operations.hpp>
#include <kufunc/scalars/convert.hpp>
#include <kufunc/views/detail/view_concepts.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

// Finds the element that an atomic acts on, and checks its type.
namespace kufunc::detail {

template <int Rank>
class CellIndex {
 public:
  template <std::integral... Indices>
  KOKKOS_FORCEINLINE_FUNCTION CellIndex(Indices... indices) {
    static_assert(sizeof...(Indices) == Rank, "kufunc: an atomic takes one index for each axis.");
    if constexpr (sizeof...(Indices) == Rank) indices_ = {as_signed(indices)...};
  }

  template <RankedView V>
  KOKKOS_FORCEINLINE_FUNCTION auto* in(const V& array) const {
    std::int64_t offset = 0;
    if constexpr (Rank > 0) {
      KUFUNC_UNROLL
      for (int axis = 0; axis < Rank; ++axis) {
        offset += from_first(array, axis) * as_signed(array.stride(axis));
      }
    }
    return array.data() + offset;
  }

 private:
  /// An OffsetView has its own range of indices, in which a negative one means itself.
  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t from_first(const V& array, int axis) const {
    if constexpr (Kokkos::Experimental::is_offset_view_v<V>) {
      return indices_[axis] - array.begin(axis);
    } else {
      return indices_[axis] + (indices_[axis] < 0 ? as_signed(array.extent(axis)) : 0);
    }
  }

  Kokkos::Array<std::int64_t, static_cast<std::size_t>(Rank)> indices_{};
};

/// Clang 22 would otherwise try to deduce it from the index, and refuse an integer.
template <RankedView V>
using IndexInto = std::type_identity_t<CellIndex<rank_of<V>>>;

enum class Cells : std::uint8_t { numbers, integers, counters };

template <Cells cells, class T>
consteval bool check_cell() {
  constexpr bool is_wide = sizeof(T) == 4 || sizeof(T) == 8;
  // clang-format off
  KUFUNC_REQUIRE(!std::is_const_v<T>, "an atomic cannot change a View of const elements.")
  KUFUNC_REQUIRE(cells != Cells::numbers || (is_wide && std::is_arithmetic_v<T>), "this atomic takes integers of 32 or 64 bits, float and double.")
  KUFUNC_REQUIRE(cells != Cells::integers || (is_wide && std::integral<T>), "this atomic takes integers of 32 or 64 bits.")
  KUFUNC_REQUIRE(cells != Cells::counters || (is_wide && std::unsigned_integral<T>), "inc and dec take unsigned integers of 32 or 64 bits.")
  return true;
  // clang-format on
}

/// Returns `operation(cell, values...)`.
template <Cells cells, RankedView V, class Operation, class... Values>
KOKKOS_FORCEINLINE_FUNCTION ElementOf<V> on_cell(const V& array, const IndexInto<V>& index,
                                                 const Operation& operation, Values... values) {
  if constexpr (check_cell<cells, typename V::value_type>()) {
    using T = type_of<dtype_of<ElementOf<V>>>;
    return operation(reinterpret_cast<T*>(index.in(array)), convert<T>(values)...);
  } else {
    return {};
  }
}

/// A maximum or minimum, for which an integer must not wrap around on its way to the element type.
template <bool Largest, bool ReplacesNan, RankedView V, class Value>
KOKKOS_FORCEINLINE_FUNCTION ElementOf<V> extreme_on_cell(const V& array, const IndexInto<V>& index,
                                                         Value value) {
  using T = ElementOf<V>;
  const FetchExtreme<Largest, ReplacesNan> operation;
  if constexpr (Integer<T> && Integer<Value>) {
    auto narrow = static_cast<T>(value);
    if (static_cast<Value>(narrow) != value || (narrow > 0) != (value > 0)) {
      if ((value > 0) == Largest)
        Kokkos::abort("kufunc: an atomic maximum or minimum does not fit the element type\n");
      // The value would change no element, and nor does this.
      narrow = Largest ? lowest<T> : highest<T>;
    }
    return on_cell<Cells::numbers>(array, index, operation, narrow);
  } else {
    return on_cell<Cells::numbers>(array, index, operation, value);
  }
}

}  // namespace kufunc::detail
