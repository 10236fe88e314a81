#pragma once

#include <cstdint>

// Converts arrays between IEEE binary16 and float with the host's own instructions, several times
// as fast as arithmetic on the bits. On a processor without them, these do nothing and return
// false.
namespace kufunc::detail {

bool try_widen_halves(const std::uint16_t* halves, float* floats, std::int64_t count);

/// Rounds to nearest, ties to even.
bool try_round_to_halves(const float* floats, std::uint16_t* halves, std::int64_t count);

}  // namespace kufunc::detail
