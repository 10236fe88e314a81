#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/workspace.hpp>

#include <cstdint>
#include <string_view>

namespace kufunc::detail {

/// Words of 64 bits through which the teams of the next kernel signal to each other.
Workspace zeroed_words(Executor exec, std::string_view name, std::int64_t count);

/// Numbers the teams in the order in which they start, so that none waits for one that is not
/// running. `counter` is such a word.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t take_ticket(std::uint64_t* counter) {
  return static_cast<std::int64_t>(intrinsics::fetch_add(counter, std::uint64_t{1}));
}

}  // namespace kufunc::detail
