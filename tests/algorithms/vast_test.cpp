// Arrays of more than 2^31 elements. Where they can, the inputs are lazy, and take no memory.
#include <catch2/catch_test_macros.hpp>

#include "algorithms/reals.hpp"

namespace kufunc::test {
namespace {

using Device = Kokkos::DefaultExecutionSpace;

constexpr std::int64_t vast = (std::int64_t{1} << 31) + 1000;

void skip_on_a_host() {
  if (detail::RunsOnHost<Device>) SKIP("these take a host minutes, or tens of gigabytes");
}

TEST_CASE("a search gives a position beyond 2^31") {
  CHECK(read_back(searchsorted(arange(vast), std::to_array<std::int64_t>({vast - 3, vast}))) ==
        Indices{vast - 3, vast});
  CHECK(holds(interp(vast - 2.5, arange(vast), -arange(vast)), {2.5 - vast}));
}

TEST_CASE("selections and statistics take more than 2^31 elements") {
  skip_on_a_host();
  const auto numbers = arange(vast);
  CHECK(read_back(flatnonzero(numbers % (vast - 2) == 1)) == Indices{1, vast - 1});
  CHECK(read_back(histogram(numbers, 2, 0, 2 * vast)) == Indices{vast, 0});
  CHECK(read_back(bincount(numbers / vast == 1, 2)) == Indices{vast, 0});
  CHECK(holds(var(numbers % 2), {0.25}, 1e-12));

  const auto bytes = eval(numbers.astype<std::uint8_t>());
  std::int64_t size = 0;
  compress(numbers > 0, bytes, out(bytes), count(size));
  CHECK(size == vast - 1);
  CHECK(array_equal(slice(bytes, 0, 0, size), arange(1, vast).astype<std::uint8_t>()));
}

TEST_CASE("a sort takes more than 2^31 elements") {
  skip_on_a_host();
  const auto x = eval(flip(arange(vast), 0).astype<std::uint32_t>());
  sort(reshape(x, vast / 8, 8), out(reshape(x, vast / 8, 8)));
  CHECK(array_equal(flip(reshape(x, vast / 8, 8), 0), reshape(arange(vast), vast / 8, 8)));
  sort(x, out(x));
  CHECK(array_equal(x, arange(vast)));
}

}  // namespace
}  // namespace kufunc::test
