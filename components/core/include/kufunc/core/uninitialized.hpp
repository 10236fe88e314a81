#pragma once

#include <kufunc/core/annotations.hpp>

#include <cstddef>
#include <type_traits>

namespace kufunc::detail {

/// Room for objects that are constructed one by one. Clearing a call's few hundred bytes of
/// descriptions first would take as long as the rest of a small call.
template <class T, std::size_t N>
  requires std::is_trivially_destructible_v<T>
union Uninitialized {
  KOKKOS_FUNCTION Uninitialized() {}  // NOLINT(modernize-use-equals-default): that would be deleted

  T items[N];
};

}  // namespace kufunc::detail
