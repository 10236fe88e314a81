// Each fault throws on every rank, writes nothing, and leaves the communicator fit for the next
// call.
#include "support/errors.hpp"

#include <catch2/catch_test_macros.hpp>

#include <cstdlib>
#include <string>

#include "support/arrays.hpp"
#include "world.hpp"

namespace kufunc::test {
namespace {

auto ones(std::int64_t rows, std::int64_t columns) {
  return make_filled<Exec, double>("x", 1, rows, columns);
}

void check_still_usable(const World& world) {
  CHECK(read_back(sum(ones(1, 1), world.ranks)).at(0) == world.size);
}

TEST_CASE("an error on one rank is thrown on all") {
  const World world;
  const auto result = make_filled<Exec, double>("result", -1, world.is_last() ? 4 : 3);
  const std::string cause =
      R"(sum: output 0 ("result") has shape (4), but the result has shape (3))";
  const std::string relayed = "sum: rank " + std::to_string(world.size - 1) + " failed: " + cause;
  CHECK_ERROR(ShapeError, world.is_last() ? cause : relayed,
              sum(ones(2, 3), axis(0), world.ranks, out(result)));
  CHECK(read_back(result).at(0) == -1);
  check_still_usable(world);
}

TEST_CASE("so is one that only the data shows") {
  const World world;
  const auto table = make_vector<Exec, double>("table", {1, 2});
  const auto indices = make_vector<Exec, int>("indices", {world.rank % 2 == 0 ? 2 : 1});
  CHECK_THROWS_AS(sum(take(table, indices, 0), world.ranks), IndexError);
  check_still_usable(world);
}

// NOLINTBEGIN(concurrency-mt-unsafe)
TEST_CASE("KUFUNC_GPU_AWARE_MPI turns the use of device memory off, and takes only 0 or 1") {
  const World world;
  setenv("KUFUNC_GPU_AWARE_MPI", "off", 1);
  CHECK_ERROR(ValueError, R"(sum: KUFUNC_GPU_AWARE_MPI is 0 or 1, and not "off")",
              sum(ones(2, 3), world.ranks));
  setenv("KUFUNC_GPU_AWARE_MPI", "0", 1);
  check_still_usable(world);
  unsetenv("KUFUNC_GPU_AWARE_MPI");
}
// NOLINTEND(concurrency-mt-unsafe)

TEST_CASE("calls that differ between ranks are refused") {
  const World world;
  if (world.size == 1) return check_still_usable(world);
  const std::string last = std::to_string(world.size - 1);
  CHECK_ERROR(ShapeError, "sum: the result has shape (3) on rank 0, but (0) on rank " + last,
              sum(ones(2, world.is_last() ? 0 : 3), axis(0), world.ranks));

  const auto sum_as_rank_likes = [&] {
    if (!world.is_last()) return void(sum(ones(2, 3), world.ranks));
    sum(ones(2, 3), dtype<float>(), world.ranks);
  };
  CHECK_ERROR(TypeError, "sum: the loop is float64 on rank 0, but float32 on rank " + last,
              sum_as_rank_likes());
  CHECK_THROWS_AS(
      world.is_last() ? max(ones(2, 3), initial(0), world.ranks) : sum(ones(2, 3), world.ranks),
      ValueError);
  check_still_usable(world);
}

TEST_CASE("a reduction of nothing on any rank needs an initial value") {
  const World world;
  CHECK_THROWS_AS(max(ones(0, 3), world.ranks), ValueError);
  CHECK(read_back(max(ones(0, 3), initial(-2), world.ranks)).at(0) == -2);
  CHECK(read_back(sum(ones(0, 3), world.ranks)).at(0) == 0);
  CHECK(read_back(sum(ones(2, 0), axis(0), world.ranks)).empty());
  CHECK_ERROR(ValueError, "mpi::over: the communicator is null", mpi::over(MPI_COMM_NULL));
}

}  // namespace
}  // namespace kufunc::test
