#pragma once

#include <kufunc/call/elementwise_call.hpp>

#include <span>

namespace kufunc::detail {

/// Runs a loop that takes `dtypes`, one for each array of a staged call, piece by piece. Arrays of
/// other dtypes pass through buffers of one piece each. It waits for the work to end.
void run_converting(const Call& call, std::span<const DType> dtypes, const ErasedLoop& loop,
                    const void* functor);

}  // namespace kufunc::detail
