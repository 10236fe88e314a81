#pragma once

#include <Kokkos_Macros.hpp>

#include <concepts>
#include <cstddef>

namespace kufunc::detail {

/// The element of an input that `is_address`. The engine passes its address and never reads it, so
/// there need be no memory. From it a body can compute its index, although the engine reorders and
/// merges axes.
struct Address {
  const std::byte* pointer;
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_element(const std::byte* pointer) {
  if constexpr (std::same_as<T, Address>) {
    return {pointer};
  } else {
    return *reinterpret_cast<const T*>(pointer);
  }
}

}  // namespace kufunc::detail
