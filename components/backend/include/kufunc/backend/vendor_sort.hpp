#pragma once

#include <kufunc/backend/backend.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

// The vendor's stable radix sort, for one long array on a device. It works in the pool's memory and
// does not wait, whereas `Kokkos::sort` allocates and fences.
namespace kufunc::detail {

/// The functions below exist only if this is true.
inline constexpr bool has_vendor_sort = Backend<Kokkos::DefaultExecutionSpace>::has_radix_sort;

/// `T` is a real or an integer of 4 or 8 bytes, and the arrays lie apart. The two zeros are a tie.
/// A NaN comes first if its sign is set, and otherwise last.
template <class T>
void vendor_sort(const Kokkos::DefaultExecutionSpace& exec, const T* input, T* sorted,
                 std::uint32_t size);

/// Sorts unsigned keys, and positions with them. Each array has `2 * size` elements, of which the
/// second half is spare. Returns the half that has the sorted positions.
template <class Key>
const std::uint32_t* vendor_sort_positions(const Kokkos::DefaultExecutionSpace& exec, Key* keys,
                                           std::uint32_t* positions, std::uint32_t size);

struct BitRange {
  int begin;
  int end;
};

/// The memory that `vendor_sort_bits` needs for up to `size` keys.
std::int64_t vendor_sort_bytes(const Kokkos::DefaultExecutionSpace& exec, std::uint32_t size,
                               BitRange bits);

/// Sorts keys by some of their bits, and allocates nothing. Returns `keys` or `spare`, whichever
/// has the result.
std::uint64_t* vendor_sort_bits(const Kokkos::DefaultExecutionSpace& exec, std::uint64_t* keys,
                                std::uint64_t* spare, std::uint32_t size, BitRange bits,
                                std::span<std::byte> memory);

}  // namespace kufunc::detail
