// Identities and results that do not fit the type that they are to have.
#include <catch2/catch_test_macros.hpp>

#include <limits>

#include "subjects.hpp"
#include "support/arrays.hpp"
#include "support/errors.hpp"

namespace kufunc::test {

/// It has a member of each name that kufunc's own functors use.
struct Smaller {
  int result = 0;
  int rule = 0;
  static constexpr bool is_addition = true;
  static constexpr bool is_subtraction = true;
  static constexpr bool is_builtin = true;
  static constexpr bool is_copy = true;
  static constexpr bool gives_indices = true;
  static constexpr bool wraps_identity = true;
  template <class T>
  using OwnFold = void;
  static void batch(int* results, std::int64_t /*count*/, const int* /*a*/, const int* /*b*/) {
    *results = -1;
  }

  template <class T>
  KOKKOS_FUNCTION T operator()(T a, T b) const {
    return a < b ? a : b;
  }
};

namespace {

using NarrowingSpace = Kokkos::DefaultExecutionSpace;

constexpr auto smaller =
    vectorize<int(int, int), std::int64_t(std::int64_t, std::int64_t)>("smaller", Smaller{});

TEST_CASE("a functor's members may have any names") {
  const auto x = make_vector<NarrowingSpace, int>("x", {4, 2, 3});
  CHECK(read_back(smaller(x, flip(x, 0))) == Ints{3, 2, 3});
  smaller.reorderable().at(x, make_filled<NarrowingSpace>("indices", 0, 1), 1);
  CHECK(read_back(x) == Ints{1, 2, 3});
}

TEST_CASE("an identity that does not fit the loop is never used") {
  const auto least = smaller.with_identity(std::numeric_limits<std::int64_t>::max());
  const auto x = make_vector<NarrowingSpace, int>("x", {1, 2, 3});
  const auto none = where(make_filled<NarrowingSpace>("none", false, 3));
  CHECK(read_back(least.reduce(x)) == Ints{1});
  CHECK_ERROR(OverflowError,
              "smaller.reduce: a reduction with a mask needs ku::initial, since the identity does "
              "not fit the loop's int32",
              least.reduce(x, none));
  CHECK(read_back(least.reduce(x, none, initial(9))) == Ints{9});
  const auto by_infinity = smaller.with_identity(std::numeric_limits<double>::infinity());
  CHECK(read_back(by_infinity.reduce(x, none)) == Ints{std::numeric_limits<int>::max()});
}

TEST_CASE("a result that does not fit its variable throws") {
  const auto large = make_vector<NarrowingSpace, std::int64_t>("large", {5'000'000'000, 1});
  int variable = 7;
  CHECK_ERROR(OverflowError,
              "max: the result is 5000000000, which does not fit the int32 of output 0",
              max(large, out(variable)));
  const auto ints =
      make_vector<NarrowingSpace, int>("ints", {2'000'000'000, 2'000'000'000, -2'000'000'001});
  CHECK_THROWS_AS(sum(slice(ints, 0, 0, 2), out(variable)), OverflowError);
  CHECK(variable == 7);

  sum(slice(ints, 0, 0, 3), out(variable));
  CHECK(variable == 1'999'999'999);
  max(large, casting::unsafe, out(variable));
  CHECK(variable == 705'032'704);
}

TEST_CASE("a reduction of rank 0 may name an axis") {
  const auto total = subject_on<NarrowingSpace>(Subject::total);
  const auto x = make_filled<NarrowingSpace>("x", 2.5F);
  CHECK(read_back(add.reduce(x, axis(0))) == Floats{2.5});
  CHECK(read_back<float>(total.reduce({x}, {.axis = Shape{-1}}).at(0)) == Floats{2.5});
  CHECK_THROWS_AS(total.reduce({x}, {.axis = Shape{1}}), ValueError);
}

}  // namespace
}  // namespace kufunc::test
