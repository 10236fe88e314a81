#include <kufunc/device/bits.hpp>
#include <kufunc/device/reals.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/arrays.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

template <class Space, class Function, class In, class Out>
struct MapKernel {
  ViewIn<Space, In, 1> inputs;
  ViewIn<Space, Out, 1> outputs;
  KOKKOS_FUNCTION void operator()(std::size_t i) const { outputs(i) = Function{}(inputs(i)); }
};

template <class Space, class Function, class In>
auto computed_on(const std::vector<In>& inputs) {
  using Out = std::invoke_result_t<Function, In>;
  const ViewIn<Space, Out, 1> outputs("outputs", inputs.size());
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Space>(0, inputs.size()),
      MapKernel<Space, Function, In, Out>{make_vector<Space>("inputs", inputs), outputs});
  return read_back(outputs);
}

struct BitFacts {
  int set = 0;
  int leading = 0;
  std::int64_t first = 0;  // so that no unwritten padding is copied back
  std::uint64_t reversed = 0;
  bool operator==(const BitFacts&) const = default;
};

struct FindBitFacts {
  template <class T>
  KOKKOS_FUNCTION BitFacts operator()(T x) const {
    return {device::popc(x), device::clz(x), device::ffs(x),
            static_cast<std::make_unsigned_t<T>>(device::brev(x))};
  }
};

template <class Space, class T>
void check_bits() {
  constexpr int width = 8 * sizeof(T);
  Random random(5);
  std::vector<T> inputs{0, static_cast<T>(-1)};
  for (int i = 0; i < 500; ++i)
    inputs.push_back(
        static_cast<T>(random.bits() >> random.between(0, 63) << random.between(0, width - 1)));
  std::vector<BitFacts> expected;
  for (const T x : inputs) {
    BitFacts facts{.leading = width};
    for (int bit = 0; bit < width; ++bit) {
      if ((x >> bit & 1) == 0) continue;
      facts = {facts.set + 1, width - 1 - bit, facts.first == 0 ? bit + 1 : facts.first,
               facts.reversed | std::uint64_t{1} << (width - 1 - bit)};
    }
    expected.push_back(facts);
  }
  CHECK((computed_on<Space, FindBitFacts>(inputs) == expected));
}

TEMPLATE_LIST_TEST_CASE("bit operations work at the operand's width", "", ExecutionSpaces) {
  check_bits<TestType, std::int8_t>();
  check_bits<TestType, std::uint16_t>();
  check_bits<TestType, std::int32_t>();
  check_bits<TestType, std::uint32_t>();
  check_bits<TestType, long long>();
  check_bits<TestType, std::uint64_t>();
}

struct Rounding {
  double x;
  int decimals;
  double expected;
};
struct RoundToPlaces {
  KOKKOS_FUNCTION double operator()(Rounding given) const {
    return device::round(given.x, given.decimals);
  }
};
struct RoundToInteger {
  KOKKOS_FUNCTION std::int64_t operator()(float x) const { return device::round(x); }
};

TEMPLATE_LIST_TEST_CASE("both forms of round send ties to even", "", ExecutionSpaces) {
  constexpr double infinite = std::numeric_limits<double>::infinity();
  CHECK(
      computed_on<TestType, RoundToInteger, float>({0.5, 1.5, 2.5, -2.5, -2.6F, 0x1p40, 0x1p70}) ==
      std::vector<std::int64_t>{0, 2, 2, -2, -3, std::int64_t{1} << 40,
                                std::numeric_limits<std::int64_t>::max()});

  const std::vector<Rounding> cases{{2.675, 2, 2.68},
                                    {0.125, 2, 0.12},
                                    {-0.001, 2, -0.},
                                    {1250, -2, 1200},
                                    {-1350, -2, -1400},
                                    {1e19, 1, 1e19},
                                    {1e33, -33, 1e33},
                                    {1e300, -300, 1e300},
                                    {1e300, 20, 1e300},
                                    {0.1, 400, 0.1},
                                    {0, 400, 0},
                                    {-7, -400, -0.},
                                    {-infinite, -1, -infinite},
                                    {1.26e-23, 24, 13 / 1e22 / 100}};
  const auto results = computed_on<TestType, RoundToPlaces>(cases);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    CAPTURE(i);
    CHECK(results[i] == cases[i].expected);
    CHECK(std::signbit(results[i]) == std::signbit(cases[i].expected));
  }
}

struct UseReals {
  KOKKOS_FUNCTION Kokkos::Array<double, 8> operator()(double nan) const {
    const double one = nan == nan ? 0 : 1;
    const auto near_one = static_cast<float>(one + 0x1p-20);
    return {device::fma(one + 0x1p-40, one - 0x1p-40, -one),
            device::fma(near_one, 2 - near_one, -1.F),
            device::cbrt(-27 * one),
            device::cbrt(static_cast<float>(one / 8)),
            device::max(nan, 2.F),
            device::min(0.1, static_cast<float>(nan)),
            device::selp(one > 0, 1., 2.),
            device::round(static_cast<float>(one) / 3, 1)};
  }
};

TEMPLATE_LIST_TEST_CASE("fma rounds once, and max skips a NaN", "", ExecutionSpaces) {
  const auto results =
      computed_on<TestType, UseReals, double>({std::numeric_limits<double>::quiet_NaN()})[0];
  const std::vector<double> expected{-0x1p-80, -0x1p-40, -3, 0.5, 2, 0.1, 1, 0.3F};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CAPTURE(i);
    // A cube root may be one ULP out.
    CHECK(std::abs(results[i] - expected[i]) <= (i == 2 ? 0x1p-51 : 0));
  }
}

struct CastHalf {
  KOKKOS_FUNCTION int operator()(float x) const { return static_cast<std::int8_t>(float16(x)); }
};

TEMPLATE_LIST_TEST_CASE("float16 truncates and saturates as an integer", "", ExecutionSpaces) {
  CHECK(computed_on<TestType, CastHalf, float>({2.7F, -2.7F, 300, -70000, NAN}) ==
        std::vector{2, -2, 127, -128, 0});
}

using HalfBits = std::uint16_t;

long double half_value(unsigned bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const long double fraction = bits & 1023;
  long double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -size : size;
}

HalfBits nearest_half(long double x) {
  if (std::isnan(x)) return 0x7FFF;
  const long double size = std::min(std::abs(x), 65536.L);
  const int last_place = std::max(size == 0 ? -24 : std::ilogb(size) - 10, -24);
  const auto steps = static_cast<int>(std::nearbyint(std::ldexp(size, -last_place)));
  return static_cast<HalfBits>((std::signbit(x) ? 0x8000 : 0) + (last_place + 24) * 1024 + steps);
}

template <std::size_t Count>
using Halves = Kokkos::Array<HalfBits, Count>;

struct UseHalves {
  KOKKOS_FUNCTION Halves<12> operator()(const Halves<3>& given) const {
    const float16 a = float16::from_bits(given[0]);
    const float16 b = float16::from_bits(given[1]);
    const float16 c = float16::from_bits(given[2]);
    const int order = int{a < b} | int{a <= b} << 1 | int{a == b} << 2 | int{a != b} << 3 |
                      int{a >= b} << 4 | int{a > b} << 5;
    return {(a + b).bits(),
            (a - b).bits(),
            (a * b).bits(),
            (a / b).bits(),
            device::fma(a, b, c).bits(),
            (a * b + c).bits(),
            device::hmax(a, b).bits(),
            device::hmin(a, b).bits(),
            device::habs(a).bits(),
            static_cast<HalfBits>(order),
            float16(static_cast<float>(a)).bits(),
            float16(static_cast<double>(a) * static_cast<double>(b) * 1.000001).bits()};
  }
};

bool is_as_modelled(const Halves<3>& given, Halves<12> found) {
  const long double a = half_value(given[0]);
  const long double b = half_value(given[1]);
  const long double c = half_value(given[2]);
  const int order = int{a < b} | int{a <= b} << 1 | int{a == b} << 2 | int{a != b} << 3 |
                    int{a >= b} << 4 | int{a > b} << 5;
  // Which NaN a double's product is, is the processor's choice.
  if (std::isnan(half_value(found[11]))) found[11] = 0x7FFF;
  return found ==
         Halves<12>{nearest_half(a + b),
                    nearest_half(a - b),
                    nearest_half(a * b),
                    nearest_half(a / b),
                    nearest_half(a * b + c),
                    nearest_half(half_value(nearest_half(a * b)) + c),
                    given[a > b ? 0 : 1],
                    given[a < b ? 0 : 1],
                    static_cast<HalfBits>(given[0] % 0x8000),
                    static_cast<HalfBits>(order),
                    std::isnan(a) ? static_cast<HalfBits>((given[0] & 0x8000) | 0x7E00) : given[0],
                    nearest_half(static_cast<double>(a * b) * 1.000001)};
}

TEMPLATE_LIST_TEST_CASE("float16 has the same bits on every space", "", ExecutionSpaces) {
  constexpr HalfBits special[]{0,      0x8000, 1,      0x03FF, 0x0400, 0x3C00,
                               0x3C01, 0x7BFF, 0xFBFF, 0x7C00, 0xFC00, 0xFE01};
  Random random(11);
  const auto any = [&] {
    return random.one_in(8) ? random.pick(special) : static_cast<HalfBits>(random.bits());
  };
  // In the first, a float would round the sum to a tie, and then the wrong way.
  std::vector<Halves<3>> cases{{0x3E00, 0x3C01, 0x8001}, {0x5E00, 0x5801, 0x8001}};
  for (int bits = 0; bits < 1 << 16; ++bits)
    cases.push_back({static_cast<HalfBits>(bits), any(), any()});
  const auto results = computed_on<TestType, UseHalves>(cases);
  std::size_t right = 0;
  while (right < cases.size() && is_as_modelled(cases[right], results[right])) ++right;
  CHECK(right == cases.size());
}

}  // namespace
}  // namespace kufunc::test
