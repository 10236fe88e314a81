#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The pool's logic. It knows a backend only as a PoolStream, so it can be tested without a device.
namespace kufunc::detail {

enum class BlockUse : std::uint8_t {
  temporary,  ///< only the stream that takes the block uses it
  result      ///< the user gets the block, and may use it on any stream
};

/// Becomes true when a graph can no longer run. It is null if the backend cannot tell.
using GraphEnd = std::shared_ptr<const std::atomic<bool>>;

/// What the pool needs of the stream on which a block is about to be used.
class PoolStream {
 public:
  struct State {
    std::uint64_t id = 0;  ///< no other stream that may still have work has this id
    bool is_capturing = false;
  };

  virtual State state() const = 0;

  /// New memory from the system, whose deleter is safe while work on it is pending. Throws if there
  /// is none.
  virtual std::shared_ptr<std::byte> allocate(BlockUse use, const std::string& label,
                                              std::int64_t bytes) const = 0;

  /// Makes this stream's next work follow all that any stream has been given so far. Returns false
  /// if that cannot be done now.
  virtual bool wait_for_all_streams() const = 0;

  /// Follows the graph that this stream is capturing.
  virtual GraphEnd watch_graph() const { return nullptr; }

 protected:
  ~PoolStream() = default;
};

/// The idle blocks of one memory: the host's, or one GPU's. Any thread may use it.
///
/// A block comes back while kernels may still be using it, and no stream is touched then. It is the
/// next user that has to come after those kernels. A temporary does so by staying on its stream. A
/// result may have been read anywhere, so the next user's stream waits for all the others.
///
/// A graph may be launched at any time on any stream. So a captured call gets new blocks, which are
/// never idle: the pool keeps a share in each for as long as the graph may run.
class Pool {
  struct Block {
    std::shared_ptr<std::byte> memory;
    std::int64_t bytes = 0;
    BlockUse use = BlockUse::temporary;
    std::uint64_t stream = 0;
    std::uint64_t idle_since = 0;
  };

  struct CapturedBlock {
    std::shared_ptr<std::byte> memory;
    GraphEnd has_ended;
  };

 public:
  /// Owns a block, and gives it back to its pool at the end.
  class Lease {
   public:
    Lease() = default;
    Lease(Lease&& other) noexcept
        : pool_(std::exchange(other.pool_, nullptr)), block_(std::move(other.block_)) {}
    Lease& operator=(Lease&&) = delete;
    ~Lease() {
      if (pool_ != nullptr) pool_->give_back(std::move(block_));
    }

    std::byte* data() const { return block_.memory.get(); }

   private:
    friend Pool;
    Lease(Pool* pool, Block block) : pool_(pool), block_(std::move(block)) {}

    Pool* pool_ = nullptr;
    Block block_;
  };

  /// A stream takes over another's temporary only when this many of its size are idle. That bounds
  /// what destroyed streams leave behind, and keeps live ones from waiting for each other.
  static constexpr std::size_t max_foreign_blocks = 32;

  /// Uninitialised memory for `stream`'s next work. `label` is used only if a block is allocated.
  Lease take(const PoolStream& stream, BlockUse use, std::string_view label, std::int64_t bytes);

  /// The idle blocks take at most this many bytes. The longest idle are freed first.
  std::int64_t budget() const;
  void set_budget(std::int64_t bytes);
  std::int64_t idle_bytes() const;

  /// Frees the idle blocks, and those of graphs that have ended.
  void release();

  /// Gives up the blocks of every graph, ended or not.
  void release_graphs();

 private:
  Block take_idle(BlockUse use, std::int64_t bytes, std::uint64_t stream);
  Block allocate(const PoolStream& stream, BlockUse use, const std::string& label,
                 std::int64_t bytes);
  void give_back(Block block) noexcept;
  Block take_oldest_beyond(std::int64_t bytes);
  bool shrink_to(std::int64_t bytes);
  void release_ended_graphs();

  /// No block is allocated or freed under this lock, since both may wait for the device.
  mutable std::mutex mutex_;
  std::map<std::pair<BlockUse, std::int64_t>, std::deque<Block>> idle_;  ///< the oldest first
  std::vector<CapturedBlock> captured_;
  std::int64_t idle_bytes_ = 0;
  std::int64_t budget_ = 0;
  std::uint64_t clock_ = 0;
};

}  // namespace kufunc::detail
