#include <kufunc/backend/constant.hpp>
#include <kufunc/device/atomic.hpp>
#include <kufunc/device/cooperative.hpp>
#include <kufunc/device/fences.hpp>
#include <kufunc/views/adaptors.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <numeric>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

using device::DynamicSharedArray;
using device::PerThread;
using device::SharedArray;
using device::Thread;

/// Each thread adds its coordinates, as decimal digits, at its index in the grid.
template <class Space>
struct WriteIndices {
  ViewIn<Space, std::int64_t, 3> cells;

  template <class Block>
  KOKKOS_FUNCTION void operator()(const Block& block) const {
    block.for_each_thread([&](const Thread& thread) {
      const auto digits = [](auto three) {
        return std::int64_t{three.z * 100 + three.y * 10 + three.x};
      };
      const bool sizes_agree = digits(block.size()) == 253 && digits(block.grid_size()) == 432 &&
                               block.grid_threads().y == 15;
      if (sizes_agree)
        cells(thread.global.z, thread.global.y, thread.global.x) +=
            (digits(block.index()) * 1000 + digits(thread.index)) * 100 + thread.rank;
    });
  }
};

TEMPLATE_LIST_TEST_CASE("a launch runs each thread of a 3-D grid once, as one kernel", "",
                        ExecutionSpaces) {
  const auto exec = new_instance_with_teams<TestType>();
  const auto cells = make_filled<TestType>("cells", std::int64_t{0}, 8, 15, 6);
  const Events events = record([&] {
    device::launch(exec, "indices", {{2, 3U, 4L}, {3, 5, 2}}, WriteIndices<TestType>{cells});
  });
  std::vector<std::int64_t> expected;
  for (std::int64_t i = 0; i < 8 * 15 * 6; ++i) {
    const std::int64_t z = i / 90;
    const std::int64_t y = i / 6 % 15;
    const std::int64_t x = i % 6;
    expected.push_back(
        ((z / 2 * 100 + y / 5 * 10 + x / 3) * 1000 + z % 2 * 100 + y % 5 * 10 + x % 3) * 100 +
        (z % 2 * 5 + y % 5) * 3 + x % 3);
  }
  CHECK(read_back(cells) == expected);
  REQUIRE(labels(events.kernels) == Labels{"kufunc::indices::blocks"});
  CHECK(events.kernels[0].device_id == device_id(exec));
}

/// Hillis and Steele's scan, in which each step reads what other threads wrote in the one before.
template <class Space>
struct ScanBlock {
  ViewIn<Space, int, 1> values;
  ViewIn<Space, int, 0> team_size;

  template <class Block>
  KOKKOS_FUNCTION void operator()(const Block& block, PerThread<device::Size3> /*before*/,
                                  SharedArray<int, 256> sums, PerThread<int> earlier) const {
    block.for_each_thread(
        [&](const Thread& thread) { sums(thread.rank) = values(thread.global.x); });
    for (int reach = 1; reach < 256; reach *= 2) {
      block.sync();
      // A copy of a PerThread names the same variables.
      block.for_each_thread([=](const Thread& thread) {
        earlier[thread] = thread.rank >= reach ? sums(thread.rank - reach) : 0;
      });
      block.sync();
      block.for_each_thread([&](const Thread& thread) { sums(thread.rank) += earlier[thread]; });
    }
    block.for_each_thread([&](const Thread& thread) {
      values(thread.global.x) = sums(thread.rank);
      if (thread.global.x == 0) team_size() = block.team().team_size();
    });
  }
};

TEMPLATE_LIST_TEST_CASE("a kernel for 256 threads with barriers runs on a team of any size", "",
                        ExecutionSpaces) {
  for (const int blocks : {1, 37}) {
    std::vector<int> expected = counting<int>(256L * blocks);
    const ScanBlock<TestType> kernel{make_vector<TestType>("values", expected),
                                     make_filled<TestType>("team", 0)};
    device::launch(TestType{}, "scan", {blocks, 256}, kernel);
    for (auto first = expected.begin(); first != expected.end(); first += 256)
      std::partial_sum(first, first + 256, first);
    CHECK(read_back(kernel.values) == expected);
    // A host gives a lone block its threads.
    if (blocks == 1) CHECK((read_back(kernel.team_size)[0] > 1) == (TestType{}.concurrency() > 1));
  }
}

struct alignas(32) WideRecord {
  char bytes[32];
};

KUFUNC_CONSTANT device::ConstantArray<int, 2, 2> constant_table{{1, 2, 3, 4}};

template <class Space>
void describe_arrays(const ViewIn<Space, std::int64_t, 1>& facts,
                     device::ConstantArray<int, 2, 3> snapshot, std::int64_t shared_bytes) {
  const auto kernel =
      KOKKOS_LAMBDA(const device::Block<Space>& block, DynamicSharedArray<std::uint8_t> bytes,
                    SharedArray<bool, 3> flags, SharedArray<WideRecord, 2, 5> records,
                    DynamicSharedArray<std::uint32_t> words) {
    block.for_each_thread([&](const Thread& /*thread*/) {
      for (std::size_t i = 0; i < bytes.size(); ++i) bytes(i) = 1;
      flags(2) = true;
      records(0, 0) = records(1, 4) = {};
      device::LocalArray<int, 2, 3> local;
      for (int i = 0; i < 6; ++i)
        local(i / 3, i % 3) = snapshot(i / 3, i % 3) * constant_table(1, i % 2);
      facts(0) = bytes.extent_int(0);
      facts(1) = words.extent_int(0);
      facts(2) = flags(2) ? words(0) + words(words.size() - 1) : 0;
      facts(3) = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(records.data()) % 32);
      facts(4) = local.view()(1, 0);
    });
  };
  device::launch(Space{}, "arrays", {1, 1, static_cast<std::size_t>(shared_bytes)}, kernel);
}

TEMPLATE_LIST_TEST_CASE("static arrays lie apart, and dynamic ones together", "", ExecutionSpaces) {
  const auto source = make_view<Kokkos::HostSpace>("source", counting<int>(6), 3, 2);
  const auto snapshot = device::constant_array<2, 3>(transpose(source));
  source(0, 1) = -1;
  const auto facts = make_filled<TestType>("facts", std::int64_t{-1}, 5);
  for (const std::int64_t bytes : {std::int64_t{23}, device::max_shared_bytes(TestType{}) - 384}) {
    describe_arrays<TestType>(facts, snapshot, bytes);
    CHECK(read_back(facts) == std::vector<std::int64_t>{bytes, bytes / 4, 0x02020202, 0, 4});
  }
  CHECK_ERROR(ShapeError, "constant_array: the View has shape (3, 2), and not (2, 3)",
              device::constant_array<2, 3>(source));
}

template <int Count>
struct Demanding {
  template <class Block>
  KOKKOS_FUNCTION void operator()(const Block& /*block*/, SharedArray<float, 16> /*tile*/,
                                  PerThread<device::LocalArray<char, Count>>& /*kept*/) const {}
};

TEMPLATE_LIST_TEST_CASE("a launch beyond a limit is refused on the host", "", ExecutionSpaces) {
  const TestType exec;
  const auto launch = [&](const device::LaunchShape& shape) {
    device::launch(exec, "k", shape, Demanding<1>{});
  };
  const std::int64_t limit = device::max_shared_bytes(exec);
  const Events events = record([&] {
    CHECK_ERROR(ValueError, "k: a block has 1 to 1024 threads, and not (32, 33, 1)",
                launch({1, {32, 33}}));
    CHECK_ERROR(ValueError, "k: a block has 1 to 1024 threads, and not (-2, -2, 1)",
                launch({1, {-2, -2}}));
    CHECK_ERROR(ValueError, "k: a block has 1 to 1024 threads, and not (0, 1, 1)", launch({1, 0}));
    CHECK_ERROR(ValueError, "k: a grid has 0 to 2^31 - 2 blocks, and not (65536, 32768, 1)",
                launch({{65536, 32768}, 1}));
    CHECK_ERROR(ValueError,
                detail::concat("k: the launch asks for 64 bytes of static and ", limit - 63,
                               " of dynamic shared memory, and a block has ", limit),
                launch({1, 1, limit - 63}));
    CHECK_THROWS_AS(launch({1, 1, -1}), ValueError);
    CHECK_ERROR(ValueError, "k: each thread keeps 20000 bytes, and the limit is 16384",
                device::launch(exec, "k", {1, 1}, Demanding<20000>{}));
    launch({{5, 0}, 1});
  });
  CHECK(events.kernels.empty());
  CHECK(record([&] { launch({2, 1024, limit - 64}); }).kernels.size() == 1);
}

/// Turns a ring by half its length and a step, again and again, in one launch.
template <class Space>
struct TurnRing {
  static constexpr int turns = 50;
  ViewIn<Space, int, 2> rings;

  template <class Block>
  KOKKOS_FUNCTION void operator()(const Block& block, SharedArray<int, 64> step) const {
    const int length = rings.extent_int(1);
    block.for_each_thread([&](const Thread& thread) { step(63 - thread.rank) = length / 2 + 1; });
    block.sync();
    for (int turn = 0; turn < turns; ++turn) {
      block.for_each_thread([&](const Thread& thread) {
        for (auto i = thread.global.x; i < length; i += block.grid_threads().x)
          rings(1 - turn % 2, i) = rings(turn % 2, (i + step(thread.rank)) % length);
      });
      block.grid_sync();
    }
  }
};

template <class... Spaces>
auto with_grid_sync(detail::TypeList<Spaces...>)
    -> detail::Joined<detail::ListIf<device::has_grid_sync<Spaces>, Spaces>...>;
using CooperativeSpaces = decltype(with_grid_sync(ExecutionSpaces{}));

TEMPLATE_LIST_TEST_CASE("a cooperative launch has a barrier for the whole grid", "",
                        CooperativeSpaces) {
  constexpr int length = 300'000;
  const auto exec = new_instance<TestType>();
  const TurnRing<TestType> kernel{
      make_view<TestType>("rings", counting<int>(2L * length), 2, length)};
  const int blocks = device::max_cooperative_blocks(exec, kernel, 64);
  CHECK((blocks == 1) == is_host<TestType>);
  const Events events =
      record([&] { device::launch_cooperative(exec, "ring", {blocks, 64}, kernel); });
  CHECK(labels(events.kernels) == Labels{"kufunc::ring::blocks"});
  std::vector<int> expected = counting<int>(length);
  std::rotate(expected.begin(), expected.begin() + kernel.turns, expected.end());
  CHECK((read_back(select(kernel.rings, 0, 0)) == expected));

  CHECK_ERROR(ValueError,
              detail::concat("ring: a cooperative launch of ", blocks + 1, " blocks is too large; ",
                             blocks, " can run at once"),
              device::launch_cooperative(exec, "ring", {blocks + 1, 64}, kernel));
}

/// Each thread publishes a value and takes a ticket. Whoever gets the last adds up all the values.
template <class Space>
struct LastOneAdds {
  ViewIn<Space, int, 1> values;
  ViewIn<Space, unsigned, 1> tickets_and_total;
  int scope;

  KOKKOS_FUNCTION void fence() const {
    if (scope == 0) device::threadfence_block();
    if (scope == 1) device::threadfence();
    if (scope == 2) device::threadfence_system();
  }

  KOKKOS_FUNCTION void operator()(const device::Block<Space>& block) const {
    block.for_each_thread([&](const Thread& thread) {
      const auto last = static_cast<unsigned>(values.size() - 1);
      if (thread.rank % 100 == 0) device::nanosleep(2000);
      values(thread.global.x) = 3;
      fence();
      if (atomic::inc(tickets_and_total, 0, last) != last) return;
      fence();
      for (unsigned i = 0; i <= last; ++i)
        tickets_and_total(1) += static_cast<unsigned>(Kokkos::atomic_load(&values(i)));
    });
  }
};

TEMPLATE_LIST_TEST_CASE("a fence publishes what was written before it", "", ExecutionSpaces) {
  for (const int scope : {0, 1, 2}) {
    const unsigned blocks = scope == 0 ? 1 : 200;
    const LastOneAdds<TestType> kernel{make_filled<TestType>("values", 0, 512 * blocks),
                                       make_filled<TestType>("tickets", 0U, 2), scope};
    device::launch(TestType{}, "last", {blocks, 512}, kernel);
    CHECK(read_back(kernel.tickets_and_total) == std::vector{0U, 3 * 512 * blocks});
  }
}

}  // namespace
}  // namespace kufunc::test
