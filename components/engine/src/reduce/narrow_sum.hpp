#pragma once

#include <kufunc/engine/reduce/host_loops.hpp>

// NumPy sums booleans and narrow integers in 64 bits. A host would take longer to widen each
// element than to read it, so it adds a block in 32 bits where that is exact, and widens only the
// sums.
namespace kufunc::detail {

/// This many elements of 16 bits cannot overflow 32.
inline constexpr std::int64_t max_narrow_elements = 1 << 14;

bool is_narrow_sum(const Reduction& reduction, const HostLoops& loops);

/// Sets a 64-bit sum for each row. Either the rows or the columns are contiguous.
void add_narrow(const ElementBlock& block, DType dtype, std::byte* sums);

}  // namespace kufunc::detail
