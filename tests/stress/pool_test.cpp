// The pool's logic, on streams that only record what is asked of them.
#include <kufunc/backend/pool.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <new>
#include <string>

namespace kufunc::test {
namespace {

using detail::BlockUse;
using detail::Pool;

/// It counts the bytes of its blocks, but gives each only one.
struct FakeDevice {
  std::int64_t capacity = std::numeric_limits<std::int64_t>::max();
  std::int64_t used = 0;
  int allocations = 0;
};

struct FakeStream final : detail::PoolStream {
  FakeStream(FakeDevice& memory, std::uint64_t number) : device(memory), id(number) {}

  State state() const override { return {id, is_capturing}; }

  std::shared_ptr<std::byte> allocate(BlockUse /*use*/, const std::string& /*label*/,
                                      std::int64_t bytes) const override {
    if (bytes > device.capacity - device.used) throw std::bad_alloc();
    device.used += bytes;
    ++device.allocations;
    return {new std::byte, [&used = device.used, bytes](const std::byte* data) {
              used -= bytes;
              delete data;
            }};
  }

  bool wait_for_all_streams() const override {
    waits += can_wait ? 1 : 0;
    return can_wait;
  }

  detail::GraphEnd watch_graph() const override { return has_graph_ended; }

  FakeDevice& device;
  std::uint64_t id;
  bool is_capturing = false;
  std::shared_ptr<std::atomic<bool>> has_graph_ended;
  bool can_wait = true;
  mutable int waits = 0;
};

struct PoolScene {
  PoolScene() { pool.set_budget(std::int64_t{1} << 40); }

  Pool::Lease temporary(const FakeStream& stream, std::int64_t bytes = 1024) {
    return pool.take(stream, BlockUse::temporary, "temporary", bytes);
  }
  Pool::Lease result(const FakeStream& stream, std::int64_t bytes = 1024) {
    return pool.take(stream, BlockUse::result, "result", bytes);
  }

  FakeDevice device;
  FakeStream first{device, 1};
  FakeStream second{device, 2};
  Pool pool;
};

TEST_CASE_METHOD(PoolScene, "a temporary is reused on its own stream, without waiting") {
  const std::byte* const own = temporary(first).data();
  const std::byte* const other = temporary(second).data();
  CHECK(own != other);
  const auto held = temporary(first);
  CHECK(held.data() == own);
  CHECK(temporary(second).data() == other);
  CHECK(device.allocations == 2);
  CHECK(temporary(first).data() != own);
  CHECK(first.waits + second.waits == 0);
}

TEST_CASE_METHOD(PoolScene, "a result is reused only after the work of every stream") {
  const std::byte* const block = result(first).data();
  CHECK(first.waits == 0);
  CHECK(temporary(first).data() != block);
  CHECK(result(first).data() == block);
  CHECK(first.waits == 1);
  CHECK(result(second).data() == block);
  CHECK(second.waits == 1);

  first.can_wait = false;
  CHECK(result(first).data() != block);
  CHECK(pool.idle_bytes() == device.used);
}

TEST_CASE_METHOD(PoolScene, "the temporaries of destroyed streams are taken over, after a wait") {
  for (std::uint64_t id = 0; id < 5 * Pool::max_foreign_blocks; ++id) {
    const FakeStream stream(device, id);
    temporary(stream);
    temporary(stream);
    CHECK(stream.waits == (id < Pool::max_foreign_blocks ? 0 : 1));
  }
  CHECK(device.allocations == Pool::max_foreign_blocks);
}

TEST_CASE_METHOD(PoolScene, "a captured graph shares no block") {
  const std::byte* const idle_temporary = temporary(first).data();
  const std::byte* const idle_result = result(first).data();
  first.is_capturing = true;
  const std::byte* const captured = temporary(first).data();
  CHECK(captured != idle_temporary);
  const std::byte* const captured_result = result(first).data();
  CHECK(captured_result != idle_result);
  CHECK(first.waits == 0);

  first.is_capturing = false;
  const auto held = temporary(first);
  CHECK(held.data() != captured);
  CHECK(temporary(first).data() != captured);
  const auto held_result = result(first);
  CHECK(result(first).data() != captured_result);
  pool.set_budget(0);
  pool.release();
  CHECK(device.used == 4096);
  pool.release_graphs();
  CHECK(device.used == 2048);
}

TEST_CASE_METHOD(PoolScene, "a graph's blocks are freed after it has ended") {
  for (FakeStream* const stream : {&first, &second}) {
    stream->is_capturing = true;
    stream->has_graph_ended = std::make_shared<std::atomic<bool>>(false);
  }
  temporary(first, 1024);
  temporary(second, 2048);
  {
    const auto kept = result(first, 4096);
    pool.release();
    CHECK(device.used == 1024 + 2048 + 4096);
    *first.has_graph_ended = true;
    pool.release();
    CHECK(device.used == 2048 + 4096);
  }
  CHECK(device.used == 2048);

  // A program that captures again and again does not have to release anything.
  *second.has_graph_ended = true;
  temporary(first, 512);
  CHECK(device.used == 512);
}

TEST_CASE_METHOD(PoolScene, "the budget frees the blocks that have been idle longest") {
  pool.set_budget(4096);
  result(first, 1024);
  temporary(first, 2048);
  result(first, 1024);
  result(first, 8192);
  CHECK(pool.idle_bytes() == 1024 + 2048);
  result(first, 1536);
  CHECK(pool.idle_bytes() == 1024 + 1536);
  pool.set_budget(2000);
  CHECK(pool.idle_bytes() == 1536);
  CHECK(device.used == 1536);
}

TEST_CASE_METHOD(PoolScene, "idle blocks are freed before an allocation fails") {
  device.capacity = 8192;
  temporary(second, 4096);
  const auto held = result(first, 6144);
  CHECK(device.used == 6144);
  CHECK_THROWS_AS(result(first, 4096), std::bad_alloc);
  CHECK(device.used == 6144);
}

TEST_CASE_METHOD(PoolScene, "a block is little larger than what was asked for") {
  for (std::int64_t bytes = 4096; bytes < std::int64_t{1} << 38; bytes += bytes / 3 + 1) {
    CAPTURE(bytes);
    pool.release();
    result(first, bytes);
    CHECK(device.used >= bytes);
    CHECK(device.used - bytes <= std::min<std::int64_t>(bytes / 8, 16 << 20));
    const int allocations = device.allocations;
    result(first, bytes - bytes / 16);
    CHECK(device.allocations == allocations);
    result(first, bytes / 2);
    CHECK(device.allocations == allocations + 1);
  }
}

}  // namespace
}  // namespace kufunc::test
