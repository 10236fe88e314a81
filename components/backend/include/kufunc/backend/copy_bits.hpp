#pragma once

#include <kufunc/core/slot.hpp>

#include <Kokkos_Core.hpp>

#include <cstring>
#include <type_traits>

namespace kufunc::detail {

/// `bit_cast`, also for a type whose copy constructor is written by hand.
template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To copy_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  if constexpr (std::is_trivially_copyable_v<To> && std::is_trivially_copyable_v<From>) {
    return Kokkos::bit_cast<To>(from);
  } else {
    Slot<To> slot;
    std::memcpy(static_cast<void*>(&slot), static_cast<const void*>(&from), sizeof(To));
    return slot.value;
  }
}

}  // namespace kufunc::detail
