#include <catch2/catch_test_macros.hpp>

#include <cmath>
#include <limits>

#include "reproducible/binned.hpp"
#include "world.hpp"

namespace kufunc::test {

struct Span {
  int least;
  int most;
  friend bool operator==(const Span&, const Span&) = default;
};

struct Cover {
  KOKKOS_FUNCTION Span operator()(Span a, Span b) const {
    return {Kokkos::min(a.least, b.least), Kokkos::max(a.most, b.most)};
  }
};

namespace {

TEST_CASE("every rank gets the result, although one has no elements") {
  const World world;
  const auto x = world.share_of(make_view<Exec, double>("x", counting<double>(30, 1), 10, 3));
  double total = 0;
  sum(x, world.ranks, out(total));
  CHECK(total == 465);
  CHECK(read_back(sum(x, axis(0), keepdims, world.ranks)) == std::vector<double>{145, 155, 165});
  CHECK(read_back(mean(x, world.ranks)).at(0) == 15.5);
  CHECK(read_back(max(x, world.ranks)).at(0) == 30);

  const auto remote = make_filled<RemoteMemory<Exec>, float>("remote", 0, 3);
  sum(x, axis(0), dtype<double>(), world.ranks, out(flip(remote, 0)));
  CHECK(read_back(remote) == std::vector<float>{165, 155, 145});
}

TEST_CASE("only the first rank's initial counts") {
  const World world;
  const auto x = world.share_of(make_view<Exec, double>("x", counting<double>(8), 4, 2));
  CHECK(read_back(sum(x, initial(100 + world.rank), world.ranks)).at(0) == 128);
  const auto initials = make_vector<Exec, double>("initials", {10, 20});
  sum(x, axis(0), initial(initials), world.ranks, out(initials));
  CHECK(read_back(initials) == std::vector<double>{22, 36});
}

TEST_CASE("masks, lazy operands and NaN cross ranks") {
  const World world;
  const auto x = world.share_of(make_vector<Exec, double>("x", {-7, -5, -3, -1, 2.5, 4.5}));
  CHECK(read_back(max(x, where(lazy(x) < -4), initial(-9), world.ranks)).at(0) == -5);
  CHECK(read_back(mean(x, where(lazy(x) > 0), world.ranks)).at(0) == 3.5);
  const auto [fractions, wholes] = sum(modf.lazy(x), world.ranks);
  CHECK(read_back(fractions).at(0) == 1);
  CHECK(read_back(wholes).at(0) == -10);

  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const auto holed = world.share_of(make_vector<Exec, double>("x", {1, 2, 3, nan, 5, 6}));
  CHECK(std::isnan(read_back(max(holed, world.ranks)).at(0)));
  CHECK(std::isnan(read_back(sum(holed, world.ranks)).at(0)));
}

TEST_CASE("statistics cross ranks, and reproducible ones have the bits of one rank") {
  const World world;
  const auto ids = arange(1000);
  const auto all = eval(where(ids % 7 == 0, std::numeric_limits<double>::quiet_NaN(),
                              random::uniform(random::Key(1), ids) + 1e9));
  const auto x = world.share_of(all);
  const auto spread = [](const auto&... args) { return read_back(stddev(args...)).at(0); };
  const double expected = spread(all, skip_nan, weights(ids), reproducible);
  const auto own = weights(world.share_of(ids));
  CHECK(spread(x, skip_nan, own, reproducible, world.ranks) == expected);
  CHECK(std::abs(spread(x, skip_nan, own, world.ranks) - expected) < 1e-12);

  const auto bins = [](const auto& values, const auto&... options) {
    return read_back(histogram(values, 5, 1e9, 1e9 + 1, options...));
  };
  CHECK(bins(x, world.ranks) == bins(all));
  CHECK(bins(x, weights(x), reproducible, world.ranks) == bins(all, weights(all), reproducible));

  const auto numbers = world.share_of(make_vector<Exec, double>("x", {1, 3, 5, 7, 9, 11}));
  CHECK(std::abs(spread(numbers, ddof(1), world.ranks) - std::sqrt(14.)) < 1e-14);

  // The weights of only one rank do not fit, and no rank is left waiting.
  const auto pair = make_vector<Exec, double>("pair", {1, 2});
  CHECK_THROWS_AS(mean(pair, weights(arange(world.is_last() ? 3 : 2)), world.ranks), Error);
}

TEST_CASE("a user's ufunc reduces its own type, on any communicator") {
  const World world;
  MPI_Comm alike = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world.rank % 2, 0, &alike);
  const auto cover = vectorize("cover", Cover{}).reorderable();
  const auto own = make_vector<Exec, Span>("own", {{world.rank, world.rank}});
  const int last = world.size - 1 - (world.size - 1 - world.rank) % 2;
  CHECK(read_back(cover.reduce(own, mpi::over(alike))).at(0) == Span{world.rank % 2, last});
  MPI_Comm_free(&alike);
}

TEST_CASE("a built-in that is made reorderable reduces across ranks with run-time types") {
  const World world;
  const AnyView x = world.share_of(make_vector<Exec, int>("x", {2, 3, 5, 7, 11, 13}));
  const auto product = lcm.with_identity(1).reduce(x, world.ranks);
  CHECK(read_back<int>(product).at(0) == 30'030);
}

TEST_CASE("many results are combined in slices, whatever each rank's layout") {
  const World world;
  constexpr std::int64_t rows = 151;
  constexpr std::int64_t columns = 199;
  const auto values = counting<double>(rows * columns);
  const auto expected = counting<double>(rows * columns, 0, world.size);
  const auto right = make_view<Exec, double>("x", values, 1, rows, columns);
  const auto left = make_view<Exec, double, Kokkos::LayoutLeft>("x", values, 1, rows, columns);
  const auto found = world.rank % 2 == 0 ? read_back(sum(right, axis(0), world.ranks))
                                         : read_back(sum(left, axis(0), world.ranks));
  CHECK(found == expected);
  CHECK(read_back(mean(right, axis(0), world.ranks)) == values);
}

TEST_CASE("ranks whose outputs differ in layout round alike") {
  const World world;
  Random random(static_cast<std::uint64_t>(world.rank));
  const auto x = make_view<Exec, double>("x", ill_conditioned(random, 120, 53), 1, 40, 3);
  const auto right = make_filled<Exec, double>("right", 0, 40, 3);
  const auto left = make_filled<Exec, double, Kokkos::LayoutLeft>("left", 0, 40, 3);
  sum(x, axis(0), world.ranks, out(right));
  sum(x, axis(0), world.ranks, out(left));
  CHECK(read_back(left) == read_back(right));
}

TEST_CASE("reproducible sums are exact however many ranks share the terms") {
  const World world;
  for (const std::int64_t columns : {1, 5, 6001}) {
    const std::int64_t rows = 120'000 / columns;
    Random random(7);
    const auto terms = ill_conditioned(random, rows * columns, 53);
    std::vector<__int128_t> exact(static_cast<std::size_t>(columns));
    for (std::size_t i = 0; i < terms.size(); ++i)
      exact[i % exact.size()] += static_cast<__int128_t>(terms[i]);
    const std::vector<double> expected(exact.begin(), exact.end());

    const auto x = world.share_of(make_view<Exec, double>("x", terms, rows, columns));
    CHECK(read_back(sum(x, axis(0), reproducible, world.ranks)) == expected);
    for (const Kernels kernels : kernels_on<Exec>())
      CHECK(BinnedAdd<Exec>(kernels).reduce<double>(x, {.over = world.ranks}) == expected);
  }
}

}  // namespace
}  // namespace kufunc::test
