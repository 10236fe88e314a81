#pragma once

#include <concepts>
#include <cstdint>
#include <limits>

namespace kufunc {

/// What `argmin` and `argmax` give where a mask selects nothing. Every check of an index refuses
/// it.
inline constexpr std::int64_t no_index = std::numeric_limits<std::int64_t>::lowest();

namespace detail {

/// What stands for it in a narrower output, where it would wrap to 0.
template <class T>
inline constexpr std::int64_t no_index_as = no_index;
template <std::signed_integral T>
inline constexpr std::int64_t no_index_as<T> = no_index >> (64 - 8 * sizeof(T));
template <std::unsigned_integral T>
inline constexpr std::int64_t no_index_as<T> = -1;

}  // namespace detail
}  // namespace kufunc
