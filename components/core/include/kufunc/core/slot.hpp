#pragma once

#include <Kokkos_Core.hpp>

namespace kufunc::detail {

/// Room for a T, which need not have a default constructor.
template <class T>
union Slot {
  KOKKOS_FORCEINLINE_FUNCTION Slot() : bytes{} {}
  KOKKOS_FORCEINLINE_FUNCTION Slot(const T& held) : value(held) {}

  T value;
  Kokkos::Array<unsigned char, sizeof(T)> bytes;
};

}  // namespace kufunc::detail
