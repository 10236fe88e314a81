#pragma once

#include <kufunc/scalars/float16.hpp>

#include <cstdint>

// Converts an array on the calling thread of a host, with the processor's instructions if it has
// them.
namespace kufunc::detail {

void convert_halves(const float16* from, float* to, std::int64_t count);
void convert_halves(const float* from, float16* to, std::int64_t count);

}  // namespace kufunc::detail
