#pragma once

#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/call/staging.hpp>

#include <span>

namespace kufunc::detail {

/// Runs a loop that takes `dtypes`, one for each array of a staged call, piece by piece. Arrays of
/// other dtypes pass through buffers of one piece each, and so do the outputs of a masked call
/// whose loop has no kernel for masks.
void run_converting(const Call& call, Staging& staging, std::span<const DType> dtypes,
                    const ErasedLoop& loop, const void* functor);

}  // namespace kufunc::detail
