#pragma once

#include <Kokkos_Macros.hpp>

#include <concepts>
#include <cstddef>

namespace kufunc::detail {

/// The element of an input that `is_address`: where it lies, and not what lies there. That is how a
/// body learns its position, although the engine reorders and merges axes.
struct Address {
  const std::byte* place;
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_element(const std::byte* place) {
  if constexpr (std::same_as<T, Address>) {
    return {place};
  } else {
    return *reinterpret_cast<const T*>(place);
  }
}

}  // namespace kufunc::detail
