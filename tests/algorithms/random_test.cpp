#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/instruction_sets.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

constexpr random::Key test_key(0x0123'4567'89ab'cdefULL);

// These are the known answers that the authors of Philox publish with their library, Random123.
TEST_CASE("Philox gives its published answers") {
  using detail::philox;
  using Block = detail::PhiloxBlock;
  CHECK(philox(0, {0, 0, 0, 0}) == Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(philox(~0ULL, {~0U, ~0U, ~0U, ~0U}) ==
        Block{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(philox(0x299f31d0'a4093822, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}) ==
        Block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("a batch of random blocks is the same in vectors of any size") {
  std::vector<std::uint64_t> counters(103);
  for (std::size_t i = 0; i < counters.size(); ++i) counters[i] = i * 0x9E37'79B9'7F4A'7C15ULL;
  constexpr auto stream = detail::RandomStream::integers;
  for (const auto set : supported_sets()) {
    const detail::RandomBatch batch(test_key.bits(), counters.data(), std::ssize(counters), stream,
                                    set);
    for (std::int64_t i = 0; const std::uint64_t counter : counters)
      REQUIRE(batch[i++] == detail::random_block(test_key.bits(), counter, stream));
  }
}

// Users' results depend on these. They were computed apart, with Python's integers.
TEMPLATE_LIST_TEST_CASE("random numbers have the same bits everywhere", "", ExecutionSpaces) {
  const TestType exec;
  CHECK(read_back(eval(exec, random::uniform(random::Key(-1), 3))).at(0) ==
        random::op::uniform{}(random::Key(~0ULL), 3U));
  const auto counters = make_vector<TestType, std::int64_t>("counters", {0, -1, 1LL << 40});
  constexpr auto least = std::numeric_limits<std::int64_t>::min();
  constexpr auto most = std::numeric_limits<std::int64_t>::max();
  CHECK(test_key.fold(7).bits() == 0x67581926fd6caef0);
  CHECK(read_back(eval(exec, random::uniform(test_key, counters))) ==
        std::vector{0x1.70a0445d8b196p-1, 0x1.b8c6c0d4daa56p-2, 0x1.e84a5781c6294p-3});
  CHECK(read_back(eval(exec, random::uniform<float>(test_key, counters))) ==
        std::vector{0x1.70a044p-1F, 0x1.b8c6c0p-2F, 0x1.e84a50p-3F});
  CHECK(read_back(eval(exec, random::integers(test_key, counters, -3, 1000))) ==
        std::vector<std::int64_t>{596, 738, 909});
  CHECK(read_back(eval(exec, random::integers(test_key, counters, least, most))) ==
        std::vector<std::int64_t>{1794692690408881196, 4405579656112905437, 7561434065377328489});
  // NOLINTBEGIN(modernize-use-std-numbers): one of them happens to lie near a constant
  const auto expected = make_vector<TestType, double>(
      "normal", {0.05626262711384841, -0.5633225357896002, 0.9009626019908018});
  // NOLINTEND(modernize-use-std-numbers)
  CHECK(allclose(exec, random::normal(test_key, counters), expected, rtol(0), atol(1e-14)));
  CHECK(allclose(exec, random::normal<float>(test_key, counters), expected, rtol(0), atol(1e-5)));
}

template <class Space>
struct DrawOneByOne {
  ViewIn<Space, double, 2> values;

  KOKKOS_FUNCTION void operator()(int i) const {
    values(0, i) = random::op::uniform{}(test_key, i - 5);
    values(1, i) = random::op::normal{}(test_key, i - 5);
    values(2, i) = static_cast<double>(random::op::integers{}(test_key, i - 5, 0, 9));
    into(this_thread, subview(values, 3, i)) = random::uniform(test_key, i - 5);
  }
};

TEMPLATE_LIST_TEST_CASE("a random number follows its counter alone", "", ExecutionSpaces) {
  const TestType exec;
  constexpr int count = 30'000;
  const DrawOneByOne<TestType> alone{make_filled<TestType>("values", 0., 4, count)};
  Kokkos::parallel_for(Kokkos::RangePolicy<TestType>(exec, 0, count), alone);
  const auto ids = eval(exec, (arange(count) - 5).template astype<std::int16_t>());
  CHECK(array_equal(exec, select(alone.values, 0, 0), eval(exec, random::uniform(test_key, ids))));
  CHECK(array_equal(exec, select(alone.values, 0, 1), eval(exec, random::normal(test_key, ids))));
  CHECK(array_equal(exec, select(alone.values, 0, 2), random::integers(test_key, ids, 0, 9)));
  CHECK(array_equal(exec, select(alone.values, 0, 3), select(alone.values, 0, 0)));

  const auto shuffled = [](const auto& x) { return transpose(reshape(flip(x, 0), 100, -1)); };
  CHECK(array_equal(exec, eval(exec, random::normal(test_key, shuffled(ids))),
                    shuffled(select(alone.values, 0, 1))));
}

constexpr std::int64_t sample_size = 1 << 20;

template <class Space>
double average_of(const auto& x) {
  double average = 0;
  mean(Space{}, x, dtype<double>(), out(average));
  return average;
}

/// Whether a sample's mean is within five of its standard errors of that of the distribution.
template <class Space>
bool has_mean(const auto& x, double expected, double variance) {
  return std::abs(average_of<Space>(x) - expected) < 5 * std::sqrt(variance / sample_size);
}

template <class Space>
bool has_probability(const auto& event, double p) {
  return has_mean<Space>(event, p, p * (1 - p));
}

TEMPLATE_TEST_CASE("random reals have the right moments and tails", "", float, double) {
  using Space = Kokkos::DefaultExecutionSpace;
  const auto u = lazy(eval(random::uniform<TestType>(test_key, arange(sample_size))));
  CHECK(average_of<Space>(u >= 0 && u < 1) == 1);
  CHECK(has_mean<Space>(u, 0.5, 1. / 12));
  CHECK(has_mean<Space>(u * u, 1. / 3, 4. / 45));
  for (const double p : {1e-4, 0.01, 0.5, 0.9999}) CHECK(has_probability<Space>(u < p, p));

  const auto z = lazy(eval(random::normal<TestType>(test_key, arange(sample_size))));
  CHECK(has_mean<Space>(z, 0, 1));
  CHECK(has_mean<Space>(z * z, 1, 2));
  CHECK(has_mean<Space>(z * z * z, 0, 15));
  CHECK(has_mean<Space>(z * z * z * z, 3, 96));
  for (const double x : {-4., -3., -1., 0., 0.01, 2., 4.})
    CHECK(has_probability<Space>(z < x, std::erfc(-x / std::numbers::sqrt2) / 2));
}

TEST_CASE("random integers are fair, in a range of any size") {
  using Space = Kokkos::DefaultExecutionSpace;
  const auto drawn = [](std::int64_t low, std::int64_t high) {
    return lazy(eval(random::integers(test_key, arange(sample_size), low, high)));
  };
  const auto die = drawn(1, 7);
  CHECK(average_of<Space>(die >= 1 && die <= 6) == 1);
  for (int face = 1; face <= 6; ++face) CHECK(has_probability<Space>(die == face, 1. / 6));

  // With only 64 random bits, every third of these would be twice as likely as the others.
  constexpr std::int64_t quarter = std::int64_t{1} << 62;
  const auto huge = drawn(-2 * quarter, quarter);
  for (int rest = 0; rest < 3; ++rest) CHECK(has_probability<Space>(huge % 3 == rest, 1. / 3));
  CHECK(has_probability<Space>(huge < -quarter, 1. / 3));

  CHECK(average_of<Space>(drawn(4, 5) == 4) == 1);
  CHECK_ERROR(ValueError, "integers: low, which is 4, must be less than high, which is 4",
              drawn(4, 4));
}

TEST_CASE("neighbouring counters, seeds and folds are independent, and so are distributions") {
  using Space = Kokkos::DefaultExecutionSpace;
  const auto centred = [](random::Key key, std::int64_t first = 0) {
    return lazy(eval(random::uniform(key, arange(first, first + sample_size)) - 0.5));
  };
  const random::Key key(1);
  const auto u = centred(key);
  for (const auto& other : {centred(key, 1), centred(key, 1LL << 32), centred(random::Key(2)),
                            centred(key.fold(0)), centred(key.fold(1))})
    CHECK(has_mean<Space>(u * other, 0, 1. / 144));
  CHECK(has_mean<Space>(centred(key.fold(1).fold(2)) * centred(key.fold(2).fold(1)), 0, 1. / 144));

  const auto z = random::normal(key, arange(sample_size));
  CHECK(has_mean<Space>(u * z * z, 0, 3. / 12));
  CHECK(has_mean<Space>(u * random::integers(key, arange(sample_size), -1, 2), 0, 2. / 36));
}

}  // namespace
}  // namespace kufunc::test
