#pragma once

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>

// An output that a functor reads before it writes holds the array's old values on some layouts, and
// others on the rest. With Kokkos's debug checks on it starts poisoned, so the mistake always
// shows.
namespace kufunc::detail {

#if defined(KOKKOS_ENABLE_DEBUG) || defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
inline constexpr bool poisons_outputs = true;
#else
inline constexpr bool poisons_outputs = false;
#endif

/// All bits set is NaN in every floating-point type. As an integer it would be a harmless -1.
template <class T>
KOKKOS_FUNCTION void poison_element(T& element) {
  if constexpr (std::same_as<T, bool>) {
    element = true;
  } else {
    auto* const bytes = reinterpret_cast<unsigned char*>(&element);
    for (std::size_t i = 0; i < sizeof(T); ++i) bytes[i] = std::integral<T> ? 0x5A : 0xFF;
  }
}

/// `argument` is what the functor gets for a core of type `C`. This thread is one of `threads`.
template <class C, class Argument>
KOKKOS_FUNCTION void poison([[maybe_unused]] Argument&& argument,
                            [[maybe_unused]] std::size_t thread,
                            [[maybe_unused]] std::size_t threads) {
  if constexpr (!C::is_read && C::rank == 0) {
    if (thread == 0) poison_element(argument);
  } else if constexpr (!C::is_read && Kokkos::is_view_v<std::remove_cvref_t<Argument>>) {
    for (std::size_t i = thread; i < argument.size(); i += threads) {
      std::size_t offset = 0;
      for (std::size_t axis = 0, rest = i; axis < C::rank; rest /= argument.extent(axis++))
        offset += rest % argument.extent(axis) * argument.stride(axis);
      poison_element(argument.data()[offset]);
    }
  }
}

}  // namespace kufunc::detail
