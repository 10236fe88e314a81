#pragma once

#include <kufunc/core/annotations.hpp>

#include <cstdint>

namespace kufunc::detail {

/// The indices that name the elements along an axis.
struct IndexRange {
  /// NumPy's: from 0, and a negative one counts from the end.
  KOKKOS_FUNCTION static IndexRange wrapping(std::int64_t extent) { return {extent, 0, extent}; }

  /// An OffsetView's: from `first`, and none wraps.
  KOKKOS_FUNCTION static IndexRange from(std::int64_t first, std::int64_t extent) {
    return {extent, -first, -first};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool wraps() const { return negative_shift != shift; }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t first() const { return -shift; }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t lowest() const { return -negative_shift; }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t highest() const { return first() + extent - 1; }

  /// The position is unsigned, because an index that nothing has checked may be anything.
  template <bool IsOffset>
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t position_of(std::int64_t index) const {
    const auto bits = static_cast<std::uint64_t>(index);
    return IsOffset || index < 0 ? bits + static_cast<std::uint64_t>(negative_shift) : bits;
  }

  std::int64_t extent = 0;
  std::int64_t shift = 0;           ///< from an index to its position
  std::int64_t negative_shift = 0;  ///< the same for a negative index
};

}  // namespace kufunc::detail
