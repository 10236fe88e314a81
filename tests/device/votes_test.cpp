// The barriers that count: syncthreads_count, syncthreads_and and syncthreads_or.
#include <kufunc/device/cooperative.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <vector>

#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

/// In each of several turns, the threads below a limit vote yes. Every thread records what it is
/// told, and what its mirror image wrote before the barrier.
template <class Space>
struct VoteBelow {
  ViewIn<Space, int, 1> limits;
  ViewIn<Space, int, 4> seen;  ///< by block, turn, thread and question

  template <class Block>
  KOKKOS_FUNCTION void operator()(const Block& block, device::SharedArray<int, 128> written,
                                  device::PerThread<double> vote) const {
    const int last = seen.extent_int(2) - 1;
    for (int turn = 0; turn < limits.extent_int(0); ++turn) {
      const int count = block.syncthreads_count([&](const device::Thread& thread) {
        written(thread.rank) = turn + thread.rank;
        vote[thread] = thread.rank < limits(turn) ? 0.5 : 0;
        return thread.rank < limits(turn) ? 256 : 0;
      });
      block.for_each_thread([&](const device::Thread& thread) {
        seen(block.index().x, turn, thread.rank, 0) = written(last - thread.rank);
      });
      const bool everyone = block.syncthreads_and(vote);
      const bool someone = block.syncthreads_or(vote);
      block.for_each_thread([&](const device::Thread& thread) {
        seen(block.index().x, turn, thread.rank, 1) = count;
        seen(block.index().x, turn, thread.rank, 2) = everyone;
        seen(block.index().x, turn, thread.rank, 3) = someone;
      });
    }
  }
};

std::vector<int> expected_votes(int blocks, const std::vector<int>& limits, int threads) {
  std::vector<int> expected;
  for (int block = 0; block < blocks; ++block) {
    for (int turn = 0; const int limit : limits) {
      for (int rank = 0; rank < threads; ++rank) {
        expected.insert(expected.end(), {turn + threads - 1 - rank, std::min(limit, threads),
                                         int{limit >= threads}, int{limit > 0}});
      }
      ++turn;
    }
  }
  return expected;
}

TEMPLATE_LIST_TEST_CASE("a counting barrier waits, and tells every thread", "", ExecutionSpaces) {
  const TestType exec;
  const std::vector limits{0, 1, 128, 0, 34, 35, 98, 99, 2};
  // A host's threads share a block only if there are few blocks.
  for (const int blocks : {1, 70}) {
    for (const device::Size3 block : {device::Size3{1}, {7, 5}, {11, 3, 3}, {128}}) {
      const auto threads = static_cast<int>(block.x * block.y * block.z);
      CAPTURE(blocks, threads);
      const VoteBelow<TestType> kernel{
          make_vector<TestType>("limits", limits),
          make_filled<TestType>("seen", -1, blocks, limits.size(), threads, 4)};
      device::launch(exec, "votes", {blocks, block}, kernel);
      CHECK(read_back(kernel.seen) == expected_votes(blocks, limits, threads));
      if constexpr (device::has_grid_sync<TestType>) {
        if (blocks > 1) continue;
        Kokkos::deep_copy(kernel.seen, -1);
        device::launch_cooperative(exec, "votes", {blocks, block}, kernel);
        CHECK(read_back(kernel.seen) == expected_votes(blocks, limits, threads));
      }
    }
  }
}

}  // namespace
}  // namespace kufunc::test
