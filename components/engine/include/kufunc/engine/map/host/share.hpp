#pragma once

#include <kufunc/backend/executor.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

// The one way in which work is shared among a host's threads.
namespace kufunc::detail {

/// Fewer threads or teams run at once rather than take more scratch than this together.
inline constexpr std::int64_t max_total_scratch_bytes = std::int64_t{1} << 28;

struct HostWork {
  std::string_view step;  ///< for the kernel's label
  std::int64_t tasks;
  std::int64_t cost;               ///< of one task, as a number of elements
  std::int64_t scratch_bytes = 0;  ///< for each thread
  /// Tools see large scratch under the kernel's label, and so apart from the call's workspace.
  bool labels_scratch = false;
};

/// Runs tasks `first` to `last - 1`. It must not allocate: an exception cannot leave a parallel
/// region, and other threads may have written results by then. The scratch is uninitialised, and
/// starts on a cache line.
using Share = std::function<void(std::int64_t first, std::int64_t last, std::byte* scratch)>;

/// Gives each thread one contiguous range of the tasks, or runs small or nested work on this
/// thread. The work has ended when this returns.
void share_on_host(Executor exec, std::string_view name, const HostWork& work, const Share& run);

/// How many threads `share_on_host` can use: only the calling one inside a parallel region.
int available_threads(Executor exec);

/// The first task of a share, if `tasks` are cut into `shares` that differ by at most one.
constexpr std::int64_t share_start(std::int64_t tasks, std::int64_t shares, std::int64_t share) {
  return tasks / shares * share + std::min(tasks % shares, share);
}

}  // namespace kufunc::detail
