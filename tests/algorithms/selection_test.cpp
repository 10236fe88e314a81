#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <numeric>

#include "algorithms/reals.hpp"
#include "support/errors.hpp"
#include "support/random_layout.hpp"
#include "support/recorder.hpp"
#include "support/seeds.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

TEMPLATE_LIST_TEST_CASE("compress and nonzero agree with a plain loop", "", ExecutionSpaces) {
  const TestType exec;
  for_each_seed(40, [&](Random& random) {
    const std::int64_t length = random.between(0, random.pick(std::to_array({2, 130, 20'000})));
    const std::int64_t limit = random.pick(std::to_array({0, 1, 50, 100}));
    Indices draws(static_cast<std::size_t>(length));
    Indices expected;
    for (std::int64_t i = 0; std::int64_t& draw : draws) {
      draw = random.between(0, 99);
      if (draw < limit) expected.push_back(i);
      ++i;
    }
    const auto keep = lazy(make_vector<TestType>("draws", draws)) < limit;
    const auto positions = make_vector<TestType>("expected", expected);
    REQUIRE((read_back(flatnonzero(exec, keep)) == expected));
    CHECK(read_back(count_nonzero(exec, keep)).at(0) == std::ssize(expected));

    const auto grid = eval(exec, reshape(arange(2 * length), 2, length));
    const auto [columns, negated] = compress(exec, keep, grid, -lazy(grid), axis(-1));
    CHECK(array_equal(exec, columns, take(grid, positions, 1)));
    CHECK(array_equal(exec, -lazy(negated), columns));

    // In place, with a second array that is computed from the first, and no wait.
    const auto ids = eval(exec, arange(length));
    const auto doubled = make_filled<TestType>("doubled", std::int64_t{-1}, length);
    const auto kept = make_filled<TestType>("kept", 0);
    const Events events =
        record([&] { compress(exec, keep, ids, lazy(ids) * 2, out(ids, doubled), count(kept)); });
    CHECK(events.fences.empty());
    const std::int64_t size = read_back(kept).at(0);
    REQUIRE(size == std::ssize(expected));
    CHECK(array_equal(exec, ids, concatenate(exec, positions, arange(size, length))));
    CHECK(array_equal(exec, doubled, pad(lazy(positions) * 2, 0, 0, length - size, -1)));
  });
}

TEST_CASE("a device's one pass compresses strided vectors in place") {
  using Space = Kokkos::DefaultExecutionSpace;
  for_each_seed(20, [&](Random& random) {
    const std::int64_t length = random.between(1, random.pick(std::to_array({40, 5000, 300'000})));
    const auto draws = eval(random::integers(random::Key(length), arange(length), 0, 100));
    const auto keep = lazy(draws) < random.pick(std::to_array({0, 1, 50, 100}));
    const auto positions = flatnonzero(keep);
    const auto kept_draws = compress(keep, draws);
    const auto ids = flip(eval(flip(arange(length), 0)), 0);

    std::int64_t size = -1;
    detail::compress_in_one_pass(
        Space{}, detail::Sharing::in_place, keep, detail::tuple_of(lazy(ids), lazy(draws)),
        detail::tuple_of(ids, draws), [&](const auto& total) { size = read_back(total).at(0); });
    REQUIRE(size == std::ssize(positions));
    CHECK(array_equal(ids, concatenate(positions, arange(size, length))));
    CHECK(array_equal(slice(draws, 0, 0, size), kept_draws));
  });
}

TEST_CASE("a device copies the kept slices of any layout, and leaves the rest of its output") {
  using Space = Kokkos::DefaultExecutionSpace;
  for_each_seed(60, [&](Random& random) {
    Shape shape;
    for (int k = 0; k < 3; ++k) shape.push_back(random.pick(std::to_array({1, 3, 8, 48})));
    const auto along = static_cast<int>(random.between(0, 2));
    if (random.one_in(2)) shape[along] = random.between(48, 200);
    const Shape order = random_axis_order(random, 3);
    const Layout from = random_layout(random, shape, order);
    const Layout to = random_layout(random, shape, random.one_in(4) ? Shape{0, 1, 2} : order);
    const auto source = eval(arange(from.span).astype<std::int16_t>());
    const auto found = make_filled<Space>("found", std::int16_t{-1}, to.span);
    const auto expected = eval(found);
    const auto laid_out = [&](const auto& memory, const Layout& layout) {
      return detail::make_strided_view<3>(memory, memory.data() + layout.first, shape,
                                          layout.strides);
    };
    const auto x = laid_out(source, from);
    const auto y = laid_out(found, to);
    const auto keep = eval(random::integers(random::Key(to.span), arange(shape[along]), 0, 3) > 0);
    const auto positions = flatnonzero(keep);
    const auto size = make_filled<Space>("size", std::int64_t{std::ssize(positions)});
    into(slice(laid_out(expected, to), along, 0, positions.size())) = take(x, positions, along);

    const Space exec;
    const auto flags = detail::pack_flags("compress", detail::sort_arguments(exec, keep), keep);
    REQUIRE(
        flags.try_copy_kept_slices(detail::describe_array(x), detail::describe_array(y), along));
    CHECK(array_equal(found, expected));
    into(found) = -1;
    compress(keep, x, axis(along), out(y), count(size));
    CHECK(array_equal(found, expected));
  });
}

TEST_CASE("compress reads all of an input before it writes an output that is shifted on it") {
  constexpr std::int64_t length = 100'000;
  const auto x = eval(arange(length + 1));
  std::int64_t size = 0;
  compress(arange(length) >= 0, slice(x, 0, 0, length), out(slice(x, 0, 1, {})), count(size));
  CHECK(size == length);
  CHECK(array_equal(slice(x, 0, 1, {}), arange(length)));
  compress(arange(length + 1) >= 0, roll(x, 1, 0), out(x), count(size));
  CHECK(array_equal(slice(x, 0, 2, {}), arange(length - 1)));
}

TEST_CASE("compress refuses an output without room, and writes nothing") {
  using Space = Kokkos::DefaultExecutionSpace;
  const auto x = make_vector<Space, int>("x", {5, 6, 7, 8});
  const auto front = make_filled<Space>("front", 0, 3);
  int size = -1;
  CHECK_ERROR(
      ShapeError,
      "compress: output 1 has shape (3), but needs room for 4 elements along axis 0, as in (4)",
      compress(lazy(x) > 0, lazy(x) + 1, x, out(x, front), count(size)));
  CHECK_THROWS_AS(compress(lazy(x) > 6, x, out(front), count(make_filled<Space>("size", 0))),
                  ShapeError);
  CHECK_ERROR(
      ShapeError,
      "compress: argument 1 has shape (3), but along axis 0 it needs the 4 elements of argument 0",
      compress(lazy(x) > 6, front));
  CHECK_THROWS_AS(compress(lazy(x) > 0, x, x, out(x, x), count(size)), ValueError);
  CHECK(read_back(x) == std::vector{5, 6, 7, 8});
  CHECK(size == -1);

  compress(lazy(x) > 6, x, out(front), count(size));
  CHECK(size == 2);
  CHECK(read_back(front) == std::vector{7, 8, 0});
}

TEST_CASE("nonzero and unravel_index count in row-major order, in any layout") {
  using Space = Kokkos::DefaultExecutionSpace;
  const auto x =
      make_view<Space, double, Kokkos::LayoutLeft>("x", {0, 2, quiet_nan, -0., 0, 1}, 2, 3);
  const auto [rows, columns] = nonzero(x);
  CHECK(read_back(rows) == Indices{0, 0, 1});
  CHECK(read_back(columns) == Indices{1, 2, 2});
  CHECK(read_back(count_nonzero(x, axis(0))) == Indices{0, 1, 2});

  const auto peak = unravel_index(argmax(x, skip_nan), 2, 3);
  CHECK(read_back(eval(peak.get<0>() * 10 + peak.get<1>())) == Indices{1});
  CHECK_THROWS_AS(eval(unravel_index(arange(7), 2, 3)), IndexError);
  CHECK_THROWS_AS(eval(unravel_index(arange(-1, 2), 2, 3)), IndexError);
}

TEMPLATE_LIST_TEST_CASE("permute moves many arrays, or none", "", ExecutionSpaces) {
  const TestType exec;
  const auto order = make_vector<TestType, int>("order", {2, 0, 1});
  const auto pairs = make_view<TestType, double>("pairs", {0, 1, 2, 3, 4, 5}, 3, 2);
  std::vector names{7, 8, 9};
  permute(exec, order, order, pairs, names);
  CHECK(read_back(order) == std::vector{1, 2, 0});
  CHECK(holds(pairs, {4, 5, 0, 1, 2, 3}));

  CHECK_ERROR(ValueError, "permute: the order is no permutation, since it lacks the index 2",
              permute(exec, lazy(order) % 2, names));
  CHECK_THROWS_AS(permute(exec, lazy(order) - 1, names), IndexError);
  CHECK_THROWS_AS(permute(exec, order, names, slice(pairs, 0, 0, 2)), ShapeError);
  CHECK_THROWS_AS(permute(exec, order, names, names), ValueError);
  CHECK(names == std::vector{9, 7, 8});
}

TEMPLATE_LIST_TEST_CASE("with put, the last of repeated indices wins", "", ExecutionSpaces) {
  const TestType exec;
  const auto target = make_filled<TestType>("target", std::int64_t{-1}, 2, 3);
  put(exec, target, 1, arange(30'000) % 2 - 1, arange(30'000));
  CHECK(read_back(target) == Indices{-1, -1, -1, 29'999, -1, 29'998});
}

}  // namespace
}  // namespace kufunc::test
