#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/copy_bits.hpp>
#include <kufunc/core/word.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace kufunc::detail {

/// An object's bytes, which compare equal even where its values, being NaN, do not.
template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) RawBytes {
  unsigned char bytes[Size];

  KOKKOS_FUNCTION bool operator==(const RawBytes& other) const {
    bool are_equal = true;
    for (std::size_t i = 0; i < Size; ++i) are_equal = are_equal && bytes[i] == other.bytes[i];
    return are_equal;
  }
};

/// The type on which a compare-and-swap of a `T` acts. An integer has to be aligned to its size.
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == sizeof(UnsignedOfSize<sizeof(T)>),
                                  UnsignedOfSize<sizeof(T)>, RawBytes<sizeof(T), alignof(T)>>;

/// Whether `atomic_update` works for a `T` on this build's device.
template <class T>
concept Swappable =
    std::integral<BitsOf<T>> || Backend<Kokkos::DefaultExecutionSpace>::has_locked_atomics;

// In Kokkos 5.0 an atomic load or store is a loop of compare-and-swap, which contends as a write
// does.

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_relaxed(T* cell) {
  if constexpr (std::is_integral_v<T>) {
    KOKKOS_IF_ON_DEVICE((return intrinsics::coherent(cell);))
    KOKKOS_IF_ON_HOST((return __atomic_load_n(cell, __ATOMIC_RELAXED);))
  } else {
    return Kokkos::atomic_load(cell);
  }
}

/// Gives any value that the cell has held since the kernel began, which a device's nearest cache
/// may keep.
template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION T load_stale(T* cell) {
  KOKKOS_IF_ON_DEVICE((return *cell;))
  KOKKOS_IF_ON_HOST((return load_relaxed(cell);))
}

template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION void store_relaxed(T* cell, T value) {
  KOKKOS_IF_ON_DEVICE((intrinsics::coherent(cell) = value;))
  KOKKOS_IF_ON_HOST((__atomic_store_n(cell, value, __ATOMIC_RELAXED);))
}

/// Replaces `*cell` with `update(*cell)`, which it may call several times, and returns what was
/// there. It writes nothing if that changes nothing, so a maximum soon stops contending.
template <class Bits, class Update>
KOKKOS_FORCEINLINE_FUNCTION Bits swap_until_settled(Bits* cell, const Update& update) {
  Bits seen = load_relaxed(cell);
  while (true) {
    const Bits wanted = update(seen);
    if (wanted == seen) return seen;
    const Bits found = Kokkos::atomic_compare_exchange(cell, seen, wanted);
    if (found == seen) return seen;
    seen = found;
  }
}

/// Does the same for any type of element.
template <class T, class Update>
KOKKOS_FORCEINLINE_FUNCTION T atomic_update(T* cell, const Update& update) {
  using Bits = BitsOf<T>;
  const auto on_bits = [&](Bits bits) { return copy_bits<Bits>(T(update(copy_bits<T>(bits)))); };
  // Kokkos would take a lock for less than a word, so the word around the cell is swapped instead.
  if constexpr (sizeof(T) <= 2 && sizeof(T) < intrinsics::min_swap_bytes) {
    const auto lead = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(cell) % 4);
    const std::uint32_t before = swap_until_settled(
        reinterpret_cast<std::uint32_t*>(reinterpret_cast<unsigned char*>(cell) - lead),
        [&](std::uint32_t word) {
          const auto own = static_cast<Bits>(word >> 8 * lead);
          return word ^ std::uint32_t{static_cast<Bits>(own ^ on_bits(own))} << 8 * lead;
        });
    return copy_bits<T>(static_cast<Bits>(before >> 8 * lead));
  } else {
    return copy_bits<T>(swap_until_settled(reinterpret_cast<Bits*>(cell), on_bits));
  }
}

}  // namespace kufunc::detail
