#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// The most arrays that one kernel takes. Lazy operands make that more than a call's own operands.
inline constexpr std::size_t max_kernel_arrays = 128;

/// Some positions among a kernel's arrays. `std::bitset` is not constexpr before C++23.
struct OperandSet {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  constexpr bool empty() const { return (low | high) == 0; }
  constexpr bool contains(std::size_t i) const {
    return ((i < 64 ? low : high) >> i % 64 & 1) != 0;
  }
  constexpr void insert(std::size_t i) { (i < 64 ? low : high) |= std::uint64_t{1} << i % 64; }

  /// Removes the first position, and returns it.
  constexpr std::size_t pop_front() {
    const std::size_t base = low != 0 ? 0 : 64;
    std::uint64_t& word = low != 0 ? low : high;
    const auto bit = static_cast<std::size_t>(std::countr_zero(word));
    word &= word - 1;
    return base + bit;
  }

  /// Adds the positions of `other`, counted from `first`. Those beyond the limit are lost.
  constexpr void insert_from(std::size_t first, OperandSet other) {
    while (!other.empty()) {
      if (const std::size_t i = first + other.pop_front(); i < max_kernel_arrays) insert(i);
    }
  }

  friend constexpr bool operator==(OperandSet, OperandSet) = default;
};

}  // namespace kufunc::detail
