#pragma once

#include <kufunc/backend/executor.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace kufunc::detail {

struct HostWork {
  std::string_view step;  ///< for the kernel's label
  std::int64_t tasks;
  std::int64_t cost;               ///< of one task, as a number of elements
  std::int64_t scratch_bytes = 0;  ///< for each thread
};

/// It must not allocate: an exception cannot leave a parallel region, and other threads may have
/// written results by then. The scratch is uninitialised, and starts on a cache line.
using Share = std::function<void(std::int64_t first, std::int64_t last, std::byte* scratch)>;

/// Gives each thread one unbroken share of the tasks, or runs small or nested work on this thread.
void share_on_host(Executor exec, std::string_view name, const HostWork& work, const Share& run);

constexpr std::int64_t share_start(std::int64_t tasks, std::int64_t shares, std::int64_t share) {
  return tasks / shares * share + std::min(tasks % shares, share);
}

}  // namespace kufunc::detail
