#pragma once

#include <kufunc/backend/executor.hpp>

#include <cstdint>

// What is asked of the device, and not tuned.
namespace kufunc::detail {

/// How many threads the device runs at once. A host space stands in for the tuning table's device.
std::int64_t resident_threads(Executor exec);

}  // namespace kufunc::detail
