// Scalars and loops that must not lose digits on the way to a functor.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cmath>
#include <concepts>
#include <limits>
#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"

namespace kufunc::test {

struct AtTime {
  KOKKOS_FUNCTION double operator()(float x, double time) const { return x + time; }
};

struct Seeded {
  template <class T>
  KOKKOS_FUNCTION void operator()(T x, T scale, const std::uint64_t& seed,
                                  std::uint64_t& result) const {
    result = static_cast<std::uint64_t>(x * scale) + seed;
  }
};

struct RowAtTime {
  template <class Row>
  KOKKOS_FUNCTION void operator()(Row x, double time, double& result) const {
    result = x(0) + time;
  }
};

namespace {

using ScalarSpace = Kokkos::DefaultExecutionSpace;

TEST_CASE("a scalar goes straight to the type that the functor names") {
  const auto x = make_vector<ScalarSpace, float>("x", {0});
  CHECK(read_back(vectorize("at_time", AtTime{})(x, 1700000001.5)).at(0) == 1700000001.5);

  constexpr std::uint64_t seed = 0xfedc'ba98'7654'3210;
  const auto bits = make_filled<ScalarSpace, std::uint64_t>("bits", 0, 1);
  vectorize("seeded", Seeded{})(x, 2, seed, out(bits));
  CHECK(read_back(bits).at(0) == seed);
  CHECK_THROWS_AS(vectorize("seeded", Seeded{})(x, 2, -1, out(bits)), OverflowError);

  const auto time = make_filled<ScalarSpace>("time", 0.0);
  guvectorize<"(n),()->()">("row_at_time", RowAtTime{})(x, 1700000001.5, out(time));
  CHECK(read_back(time).at(0) == 1700000001.5);
}

TEST_CASE("dtype picks the loop that narrows least") {
  const auto x = make_vector<ScalarSpace, double>("x", {1});
  const auto exponent = make_vector<ScalarSpace, std::int64_t>("exponent", {(1LL << 32) + 3});
  CHECK(std::isinf(read_back(ldexp(x, exponent, dtype<float>())).at(0)));
  const auto unsigned_exponent = make_filled<ScalarSpace, std::uint64_t>("exponent", 3, 1);
  CHECK(ldexp.resolve(x, unsigned_exponent, dtype<float>()).input_dtypes.at(1) == DType::int64);
}

TEST_CASE("a lone scalar may be any uint64") {
  CHECK(read_back(bitwise_count(~0ULL)).at(0) == 64);
  CHECK(invert.resolve(~0ULL).output_dtypes.at(0) == DType::uint64);
  CHECK(invert.resolve(1ULL).output_dtypes.at(0) == DType::int64);
}

TEST_CASE("arange of reals is NumPy's") {
  using Reals = std::vector<double>;
  const auto stored = [](const auto& range) { return read_back(positive(range)); };
  CHECK(stored(arange(0, 10, 2.5)) == Reals{0, 2.5, 5, 7.5});
  CHECK(stored(arange(0.0, 1.0, 0.25)) == Reals{0, 0.25, 0.5, 0.75});
  CHECK(stored(arange(2.5)) == Reals{0, 1, 2});
  CHECK(stored(arange(1, 1.3, 0.1)) == Reals{1, 1.1, 1.2000000000000002, 1.3000000000000003});
  CHECK(stored(arange(1.F, -1, -1)) == Reals{1, 0});
  CHECK(stored(arange(1.0, 0.0)).empty());

  constexpr double infinity = std::numeric_limits<double>::infinity();
  CHECK(stored(arange(3, 4, infinity)) == Reals{3});
  CHECK_ERROR(ValueError, "arange: the step is 0", arange(0, 1, 0.0));
  CHECK_ERROR(ValueError, "arange: (stop - start) / step is NaN", arange(std::nan("")));
  CHECK_ERROR(ShapeError, "arange: there are more than 2^48 elements", arange(infinity));
  CHECK_THROWS_AS(arange(~0ULL), OverflowError);
}

}  // namespace
}  // namespace kufunc::test
