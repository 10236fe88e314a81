#pragma once

#include <kufunc/backend/executor.hpp>

#include <cstdint>
#include <string_view>

namespace kufunc::detail {

/// Replaces each count with the sum of those up to it. Kokkos's own scan would pass through
/// a buffer that all the threads which use an instance share.
void accumulate_counts(Executor exec, std::string_view name, std::int32_t* counts,
                       std::int64_t size);

}  // namespace kufunc::detail
