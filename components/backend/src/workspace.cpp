#include <kufunc/backend/spaces.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/core/integers.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <utility>

namespace kufunc::detail {
namespace {

using Block = Workspace::Block;
using Queue = Workspace::Queue;

// A kept block is a power of two between these sizes, so that it seldom has to grow.
constexpr std::int64_t smallest_block = std::int64_t{1} << 12;
constexpr std::int64_t largest_kept_block = std::int64_t{1} << 26;
constexpr std::size_t max_kept_blocks = 16;

/// A host kernel has ended when its launch returns, so all host instances share one queue.
Queue queue_of([[maybe_unused]] Executor exec) {
#ifdef KOKKOS_ENABLE_CUDA
  if (const auto* const cuda = std::get_if<const Kokkos::Cuda*>(&exec)) {
    return {(*cuda)->cuda_stream(), Kokkos::Tools::Experimental::device_id(**cuda)};
  }
#elif defined(KOKKOS_ENABLE_HIP)
  if (const auto* const hip = std::get_if<const Kokkos::HIP*>(&exec)) {
    return {(*hip)->hip_stream(), Kokkos::Tools::Experimental::device_id(**hip)};
  }
#endif
  return {};
}

/// Partial sums are copied with their padding, which compute-sanitizer's initcheck would report in
/// a user's program. Ones, unlike zeros, spoil a result that does depend on unwritten bytes.
void fill_with_ones([[maybe_unused]] Executor exec, [[maybe_unused]] const Block& block) {
#ifdef KOKKOS_ENABLE_CUDA
  if (const auto* const cuda = std::get_if<const Kokkos::Cuda*>(&exec)) {
    // Not Kokkos's fill, which a profiler would count among the call's kernels.
    cudaMemsetAsync(block.buffer.get(), 0xFF, static_cast<std::size_t>(block.bytes),
                    (*cuda)->cuda_stream());
  }
#endif
}

/// The blocks that no call is using, the most recent first. Freeing one waits for the device, so
/// they are handed to the caller, to be freed outside the lock.
class IdleBlocks {
 public:
  IdleBlocks() {
    Kokkos::push_finalize_hook([this] { blocks_ = {}; });
  }

  /// One that is large enough if the queue has one, or else any of its blocks, or an empty one.
  Block take(Queue queue, std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto find = [&](std::int64_t least) {
      return std::ranges::find_if(blocks_, [&](const Block& block) {
        return block.buffer && block.queue == queue && block.bytes >= least;
      });
    };
    auto* found = find(bytes);
    if (found == blocks_.end()) found = find(0);
    if (found == blocks_.end()) return {};
    std::rotate(found, found + 1, blocks_.end());
    return std::exchange(blocks_.back(), {});
  }

  /// Returns the block that had to make room.
  Block keep(Block block) {
    const std::scoped_lock lock(mutex_);
    std::rotate(blocks_.begin(), blocks_.end() - 1, blocks_.end());
    return std::exchange(blocks_.front(), std::move(block));
  }

 private:
  std::mutex mutex_;
  std::array<Block, max_kept_blocks> blocks_;
};

IdleBlocks& idle_blocks() {
  // Never destroyed, since Kokkos may be finalized by a static object's destructor.
  static auto* const blocks = new IdleBlocks;
  return *blocks;
}

}  // namespace

Workspace::Workspace(Executor exec, std::int64_t bytes) {
  if (bytes == 0) return;
  const Queue queue = queue_of(exec);
  if (bytes <= largest_kept_block) {
    block_ = idle_blocks().take(queue, bytes);
    if (block_.bytes >= bytes) return;
    bytes = std::max(smallest_block, as_signed(std::bit_ceil(static_cast<std::uint64_t>(bytes))));
  }
  block_ = {queue, bytes, allocate_buffer(exec, "kufunc::workspace", bytes)};
  // A larger block serves one call only, which would pay for the fill every time.
  if (bytes <= largest_kept_block) fill_with_ones(exec, block_);
}

Workspace::~Workspace() {
  if (block_.buffer && block_.bytes <= largest_kept_block) idle_blocks().keep(std::move(block_));
}

void Workspace::release(Executor exec) {
  while (idle_blocks().take(queue_of(exec), 0).buffer) {
  }
}

}  // namespace kufunc::detail
