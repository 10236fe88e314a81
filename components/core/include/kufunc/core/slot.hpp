#pragma once

#include <kufunc/core/annotations.hpp>

#include <type_traits>

namespace kufunc::detail {

/// Room for a T, which need not have a default constructor.
template <class T, bool = std::is_trivially_copyable_v<T>>
union Slot {
  KOKKOS_FORCEINLINE_FUNCTION Slot() : bytes{} {}
  KOKKOS_FORCEINLINE_FUNCTION Slot(const T& held) : value(held) {}

  T value;
  unsigned char bytes[sizeof(T)];
};

/// A union cannot be copied for a member whose own copies are written by hand.
template <class T>
union Slot<T, false> {
  KOKKOS_FORCEINLINE_FUNCTION Slot() : bytes{} {}
  KOKKOS_FORCEINLINE_FUNCTION Slot(const T& held) : value(held) {}
  KOKKOS_FORCEINLINE_FUNCTION Slot(const Slot& other) : value(other.value) {}
  KOKKOS_FORCEINLINE_FUNCTION Slot& operator=(const Slot& other) {
    if (this != &other) value = other.value;
    return *this;
  }

  T value;
  unsigned char bytes[sizeof(T)];
};

}  // namespace kufunc::detail
