#pragma once

#include <kufunc/backend/executor.hpp>

#include <cstdint>

// These numbers are asked of the device, and not tuned. Each is asked once: Kokkos itself assumes
// that a process's devices are alike.
namespace kufunc::detail {

/// How many threads the device runs at once. A host space stands in for the tuning table's device.
std::int64_t resident_threads(Executor exec);

/// The size of the device's last level of cache. It is 0 for a host, and if the backend cannot
/// tell.
std::int64_t cache_bytes(Executor exec);

/// The most scratch memory that a team can have at level 0.
std::int64_t max_team_scratch_bytes(Executor exec);

}  // namespace kufunc::detail
