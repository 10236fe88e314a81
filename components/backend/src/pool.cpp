#include <kufunc/backend/pool.hpp>

#include <algorithm>
#include <bit>
#include <exception>
#include <iterator>
#include <new>

namespace kufunc::detail {
namespace {

/// Rounds a size up, so that similar requests share blocks. It adds at most an eighth, and less to
/// huge ones.
std::int64_t size_class(std::int64_t bytes) {
  constexpr std::uint64_t min_step = 256;
  constexpr std::uint64_t max_step = std::uint64_t{16} << 20;
  const auto wanted = static_cast<std::uint64_t>(std::max<std::int64_t>(bytes, 1));
  const std::uint64_t step = std::clamp(std::bit_floor(wanted) / 8, min_step, max_step);
  return static_cast<std::int64_t>((wanted + step - 1) / step * step);
}

}  // namespace

Pool::Lease Pool::take(const PoolStream& stream, BlockUse use, std::string_view label,
                       std::int64_t bytes) {
  const PoolStream::State state = stream.state();
  bytes = size_class(bytes);

  if (Block idle = state.is_capturing ? Block{} : take_idle(use, bytes, state.id); idle.memory) {
    const bool is_in_order = use == BlockUse::temporary && idle.stream == state.id;
    Lease lease(this, std::move(idle));
    if (is_in_order || stream.wait_for_all_streams()) {
      lease.block_.stream = state.id;
      return lease;
    }
  }

  Block block = allocate(stream, use, std::string(label), bytes);
  block.stream = state.id;
  if (!state.is_capturing) return {this, std::move(block)};
  GraphEnd has_ended = stream.watch_graph();
  const std::scoped_lock lock(mutex_);
  captured_.push_back({block.memory, std::move(has_ended)});
  return {nullptr, std::move(block)};
}

/// The smallest block that fits and is at most a quarter too large. Of those it takes the most
/// recent, which is the likeliest to be in cache.
Pool::Block Pool::take_idle(BlockUse use, std::int64_t bytes, std::uint64_t stream) {
  const std::scoped_lock lock(mutex_);
  const auto remove = [&](std::deque<Block>& blocks, const std::deque<Block>::iterator& found) {
    Block block = std::move(*found);
    blocks.erase(found);
    idle_bytes_ -= block.bytes;
    return block;
  };
  std::deque<Block>* crowded = nullptr;
  const std::pair largest{use, bytes + bytes / 4};
  for (auto bin = idle_.lower_bound({use, bytes}); bin != idle_.end() && bin->first <= largest;
       ++bin) {
    std::deque<Block>& blocks = bin->second;
    for (auto block = blocks.end(); block != blocks.begin();) {
      --block;
      if (use == BlockUse::result || block->stream == stream) return remove(blocks, block);
    }
    if (crowded == nullptr && blocks.size() >= max_foreign_blocks) crowded = &blocks;
  }
  return crowded != nullptr ? remove(*crowded, crowded->begin()) : Block{};
}

Pool::Block Pool::allocate(const PoolStream& stream, BlockUse use, const std::string& label,
                           std::int64_t bytes) {
  release_ended_graphs();
  try {
    return {stream.allocate(use, label, bytes), bytes, use};
  } catch (const std::exception&) {
    if (!shrink_to(0)) throw;
  }
  return {stream.allocate(use, label, bytes), bytes, use};
}

void Pool::give_back(Block block) noexcept {
  std::unique_lock lock(mutex_);
  const std::int64_t bytes = block.bytes;
  const std::int64_t budget = budget_;
  if (bytes > budget) return;
  block.idle_since = ++clock_;
  try {
    idle_[{block.use, bytes}].push_back(std::move(block));
  } catch (const std::bad_alloc&) {
    return;  // the block is freed instead of kept
  }
  idle_bytes_ += bytes;
  if (idle_bytes_ <= budget) return;
  lock.unlock();
  shrink_to(budget);
}

/// An empty block if no more than `bytes` are idle.
Pool::Block Pool::take_oldest_beyond(std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(idle_, [](const auto& bin) { return bin.second.empty(); });
  if (idle_bytes_ <= bytes) return {};
  const auto age = [](const auto& bin) { return bin.second.front().idle_since; };
  std::deque<Block>& blocks = std::ranges::min_element(idle_, {}, age)->second;
  Block block = std::move(blocks.front());
  blocks.pop_front();
  idle_bytes_ -= block.bytes;
  return block;
}

/// Returns whether it freed anything.
bool Pool::shrink_to(std::int64_t bytes) {
  bool has_freed = false;
  while (take_oldest_beyond(bytes).memory != nullptr) has_freed = true;
  return has_freed;
}

std::int64_t Pool::budget() const {
  const std::scoped_lock lock(mutex_);
  return budget_;
}

void Pool::set_budget(std::int64_t bytes) {
  {
    const std::scoped_lock lock(mutex_);
    budget_ = bytes;
  }
  shrink_to(bytes);
}

std::int64_t Pool::idle_bytes() const {
  const std::scoped_lock lock(mutex_);
  return idle_bytes_;
}

void Pool::release() {
  shrink_to(0);
  release_ended_graphs();
}

void Pool::release_ended_graphs() {
  std::vector<CapturedBlock> ended;  // outlives the lock
  const std::scoped_lock lock(mutex_);
  const auto first = std::partition(captured_.begin(), captured_.end(), [](const auto& block) {
    return block.has_ended == nullptr || !*block.has_ended;
  });
  ended.assign(std::make_move_iterator(first), std::make_move_iterator(captured_.end()));
  captured_.erase(first, captured_.end());
}

void Pool::release_graphs() {
  std::vector<CapturedBlock> all;  // outlives the lock
  const std::scoped_lock lock(mutex_);
  all.swap(captured_);
}

}  // namespace kufunc::detail
