#pragma once

#include <cstdint>

// This program's `operator new`, through which Kokkos also allocates host memory.
namespace kufunc::test::heap {

/// Lets so many large allocations pass, and refuses the rest. Small ones always pass, because
/// Kokkos makes some in destructors.
void refuse_after(std::int64_t large_allocations);

/// Withdraws the refusal, and says whether it was used.
bool relent();

std::int64_t live_allocations();

}  // namespace kufunc::test::heap
