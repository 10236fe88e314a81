#pragma once

#include <kufunc/core/annotations.hpp>

namespace kufunc::detail {

/// Room for a T, which need not have a default constructor.
template <class T>
union Slot {
  KOKKOS_FORCEINLINE_FUNCTION Slot() : bytes{} {}
  KOKKOS_FORCEINLINE_FUNCTION Slot(const T& held) : value(held) {}

  T value;
  unsigned char bytes[sizeof(T)];
};

}  // namespace kufunc::detail
