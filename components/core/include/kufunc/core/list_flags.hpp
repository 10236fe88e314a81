#pragma once

#include <cstddef>
#include <cstdint>

namespace kufunc::detail {

/// Writes the positions of those of up to 256 flags that are set, and returns their number.
/// `positions` needs room for 8 more than `count`.
std::size_t list_flags(const bool* flags, std::int64_t count, std::uint8_t* positions);

}  // namespace kufunc::detail
