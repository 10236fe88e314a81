#pragma once

#include <kufunc/engine/detail/plan.hpp>

#include <cstddef>
#include <cstdint>

// The host's one mechanism. The iteration space is cut into blocks, and a block into runs. The
// only code that depends on the body is a loop over one run, with every array at unit stride. An
// array that does not lie that way passes through a buffer, one block at a time.
namespace kufunc::detail {

/// Each thread's buffers, on its stack. It holds a 128 x 128 block of floats twice over, and
/// stays well inside a core's second-level cache.
inline constexpr std::int64_t buffer_capacity = 144 * 1024;

inline constexpr std::int64_t cache_line = 64;

struct Blocking {
  Shape block;                 ///< the extents of a whole block
  int run_axes = 1;            ///< how many leading axes of a block make one run
  std::uint64_t buffered = 0;  ///< bit i is set if stream i goes through a buffer
  std::int64_t block_count = 1;
  Strategy strategy = Strategy::rows;

  bool is_buffered(std::size_t stream) const { return ((buffered >> stream) & 1U) != 0; }

  /// The bytes that one block takes in a buffer.
  std::int64_t buffer_size(std::int64_t element_size) const {
    return divide_up(element_count(block) * element_size, cache_line) * cache_line;
  }
};

Blocking choose_blocking(const Plan& plan, int threads);

/// A body's loop over one run, with its type erased.
struct RunLoop {
  /// `data` points at the run in each stream. A masked loop also notes in `selected`, unless that
  /// is null, which elements it wrote.
  void (*function)(const void* body, std::byte* const* data, bool* selected, std::int64_t count);
  const void* body;
  bool masked;
};

/// Runs blocks `first` to `last - 1` on the calling thread.
void run_blocks(const Plan& plan, const Blocking& blocking, RunLoop loop, std::int64_t first,
                std::int64_t last);

}  // namespace kufunc::detail
