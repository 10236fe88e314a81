#pragma once

#include <kufunc/call/call.hpp>

namespace kufunc::detail {

/// Throws ValueError if input 1 of a non-empty call, as the loop's `dtype`, is a negative integer
/// anywhere that the mask selects. Scalars must have their loop's types already.
void check_exponents(const Call& call, DType dtype);

}  // namespace kufunc::detail
