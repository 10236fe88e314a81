#pragma once

#include <kufunc/engine/reduce/host_loops.hpp>

// NumPy sums booleans and narrow integers in 64 bits. A host would take longer to widen each term
// than to read it, so it adds a block in 32 bits where that is exact, and widens only the sums.
namespace kufunc::detail {

/// So many terms of 16 bits cannot overflow 32.
inline constexpr std::int64_t max_narrow_terms = 1 << 14;

bool is_narrow_sum(const Reduction& reduction, const HostLoops& loops);

/// Sets a 64-bit sum for each line. Either the terms or the lines have no gaps.
void add_narrow(const TermBlock& block, DType dtype, std::byte* sums);

}  // namespace kufunc::detail
