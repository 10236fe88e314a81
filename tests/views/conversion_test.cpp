#include <kufunc/scalars/convert.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace ku = kufunc;
using ku::float16;

namespace {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr int infinite_bits = 0x7C00;

/// Holds every value of every real and integer dtype.
using Exact = long double;

/// The format's definition, with the infinite pattern read as the 2^16 that it would be.
double magnitude_of(int bits) {
  const int exponent = bits / 1024;
  return std::ldexp(bits % 1024 + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
}

double value_of(int bits) {
  const int rest = bits % 0x8000;
  const double beyond = rest == infinite_bits ? inf : not_a_number;
  return (bits < 0x8000 ? 1 : -1) * (rest < infinite_bits ? magnitude_of(rest) : beyond);
}

/// The nearest float16, found by bisection.
double nearest_half(Exact x) {
  if (std::isnan(x)) return not_a_number;
  int low = 0;
  int high = infinite_bits;
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    (magnitude_of(middle) <= std::abs(x) ? low : high) = middle;
  }
  const Exact tie = (magnitude_of(low) + magnitude_of(high)) / 2;
  const bool down = std::abs(x) < tie || (std::abs(x) == tie && low % 2 == 0);
  return value_of((down ? low : high) + (std::signbit(x) ? 0x8000 : 0));
}

bool identical(Exact a, Exact b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

template <class Function, class In, class Out>
struct Apply {
  Kokkos::View<In*> inputs;
  Kokkos::View<Out*> outputs;
  KOKKOS_FUNCTION void operator()(std::size_t i) const { outputs(i) = Function{}(inputs(i)); }
};

/// Calls `check(input, result)` with the results of the host, and with those of a kernel.
template <class Function, class In, class Check>
void on_host_and_in_kernel(const std::vector<In>& values, Check check) {
  using Out = decltype(Function{}(In{}));
  const Apply<Function, In, Out> apply{Kokkos::View<In*>("inputs", values.size()),
                                       Kokkos::View<Out*>("outputs", values.size())};
  const auto inputs = Kokkos::create_mirror_view(apply.inputs);
  std::copy(values.begin(), values.end(), inputs.data());
  Kokkos::deep_copy(apply.inputs, inputs);
  Kokkos::parallel_for("apply", values.size(), apply);
  const auto outputs = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, apply.outputs);
  for (std::size_t i = 0; i < values.size(); ++i) {
    check(inputs(i), Function{}(inputs(i)));
    check(inputs(i), outputs(i));
  }
}

template <class To>
struct Cast {
  template <class From>
  KOKKOS_FUNCTION To operator()(From x) const {
    return static_cast<To>(x);
  }
};

/// Each float16 and each tie between two, with their neighbours in Real.
template <class Real>
void check_rounding() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> values{Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(),
                           Limits::max(),      Limits::lowest(),    Limits::min(),
                           Real{65536},        Real{131072}};
  for (int bits = 0; bits < infinite_bits; ++bits) {
    const double exact = magnitude_of(bits);
    for (const double point : {exact, (exact + magnitude_of(bits + 1)) / 2}) {
      const auto x = static_cast<Real>(point);
      for (const Real near : {x, std::nextafter(x, Real{0}), std::nextafter(x, Limits::max())}) {
        values.insert(values.end(), {near, -near});
      }
    }
  }
  on_host_and_in_kernel<Cast<float16>>(values, [](Real x, float16 result) {
    if (!identical(value_of(result.bits()), nearest_half(x))) FAIL(x << " gave " << result.bits());
  });
}

struct Parts {
  Exact real = 0;
  Exact imag = 0;
};

template <class T>
Parts parts_of(T x) {
  if constexpr (ku::detail::Complex<T>) {
    return {x.real(), x.imag()};
  } else if constexpr (std::same_as<T, float16>) {
    return {value_of(x.bits())};
  } else {
    return {static_cast<Exact>(x)};
  }
}

/// The rules of a cast, in exact arithmetic.
template <class To>
Parts expected_cast(Parts x, bool from_integer) {
  if constexpr (std::same_as<To, bool>) {
    return parts_of(x.real != 0 || x.imag != 0);
  } else if constexpr (std::integral<To>) {
    const Exact low = std::numeric_limits<To>::lowest();
    const Exact high = std::numeric_limits<To>::max();
    if (std::isnan(x.real)) return {};
    if (!from_integer) return {std::clamp(std::trunc(x.real), low, high) + Exact{0}};
    const Exact period = high - low + 1;
    Exact wrapped = std::fmod(x.real, period) + Exact{0};
    if (wrapped < low) wrapped += period;
    return {wrapped > high ? wrapped - period : wrapped};
  } else if constexpr (std::same_as<To, float16>) {
    return {nearest_half(x.real)};
  } else if constexpr (ku::detail::Complex<To>) {
    using Part = typename To::value_type;
    return {static_cast<Part>(x.real), static_cast<Part>(x.imag)};
  } else {
    return {static_cast<To>(x.real)};
  }
}

template <class T>
std::vector<T> edge_values() {
  std::vector<T> values;
  if constexpr (ku::detail::Complex<T>) {
    for (const auto part : edge_values<typename T::value_type>()) {
      values.insert(values.end(), {T(part, 0), T(0, part), T(part, -2)});
    }
  } else if constexpr (std::integral<T>) {
    for (unsigned shift = 0; shift < 64; ++shift) {
      const std::uint64_t power = std::uint64_t{1} << shift;
      for (const std::uint64_t bits : {power - 1, power, power + 1, -power, ~power}) {
        values.push_back(static_cast<T>(bits));
      }
    }
  } else {
    std::vector<double> magnitudes{0, 0.5, 2.7, 65519, 65520, 1e-40, 1e300, inf, not_a_number};
    for (const int bits : {0, 7, 8, 15, 16, 31, 32, 63, 64}) {
      const double power = std::ldexp(1, bits);
      magnitudes.insert(magnitudes.end(), {power, power - 1, power - 0.5, power + 1,
                                           power * (1 - 0x1p-24), power * (1 - 0x1p-53)});
    }
    for (const double x : magnitudes) values.insert(values.end(), {T(x), T(-x)});
  }
  return values;
}

template <class T>
struct Holder {
  T value;
};

/// One kernel converts to every type, which keeps the number of kernels down.
template <class... Types>
struct ConvertToAll {
  struct Results : Holder<Types>... {};

  template <class From>
  KOKKOS_FUNCTION Results operator()(From x) const {
    return {Holder<Types>{ku::detail::convert<Types>(x)}...};
  }
};

void check_cast(ku::DType from, ku::DType to, Parts input, Parts result, Parts expected) {
  if (identical(result.real, expected.real) && identical(result.imag, expected.imag)) return;
  FAIL(to_string(from) << " (" << input.real << ", " << input.imag << ") gave " << to_string(to)
                       << " (" << result.real << ", " << result.imag << ")");
}

template <class From, class... Types>
void check_casts_from() {
  using Function = ConvertToAll<Types...>;
  on_host_and_in_kernel<Function>(edge_values<From>(), [](From x, typename Function::Results all) {
    (check_cast(ku::dtype_of<From>, ku::dtype_of<Types>, parts_of(x),
                parts_of(static_cast<const Holder<Types>&>(all).value),
                expected_cast<Types>(parts_of(x), std::integral<From>)),
     ...);
  });
}

template <class... Types>
void check_every_cast(std::type_identity<std::tuple<Types...>> /*types*/) {
  (check_casts_from<Types, Types...>(), ...);
}

void check_widened(float16 x, float wide) {
  if (!identical(wide, value_of(x.bits()))) FAIL(x.bits() << " widened to " << wide);
  if (!identical(value_of(float16(wide).bits()), wide)) FAIL(x.bits() << " did not return");
}

}  // namespace

TEST_CASE("every float16 widens exactly and comes back") {
  std::vector<float16> all(0x10000);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = float16::from_bits(static_cast<std::uint16_t>(i));
  }
  on_host_and_in_kernel<Cast<float>>(all, check_widened);
}

TEST_CASE("float rounds to the nearest float16, ties to even") { check_rounding<float>(); }

TEST_CASE("double rounds to float16 once") {
  check_rounding<double>();
  const double above_tie = 1 + 0x1p-11 + 0x1p-30;
  CHECK(float16(above_tie).bits() == 0x3C01);
  CHECK(float16(static_cast<float>(above_tie)).bits() == 0x3C00);
}

TEST_CASE("float16 arithmetic rounds its result to float16") {
  CHECK((float16(2048) + float16(1)).bits() == float16(2048).bits());
  CHECK((float16(65504) + float16(16)).bits() == infinite_bits);
  CHECK((float16(1) / float16(3)).bits() == 0x3555);
  CHECK((-float16(0)).bits() == 0x8000);
  float16 x(7);
  x -= float16(2);
  x *= float16(3);
  x += float16(1);
  x /= float16(4);
  CHECK(static_cast<float>(x) == 4);
}

TEST_CASE("float16 has the limits of binary16") {
  using Limits = std::numeric_limits<float16>;
  CHECK(value_of(Limits::lowest().bits()) == -65504);
  CHECK(value_of(Limits::min().bits()) == 0x1p-14);
  CHECK(value_of(Limits::denorm_min().bits()) == 0x1p-24);
  CHECK(value_of(Limits::epsilon().bits()) == 0x1p-10);
  CHECK(value_of(Limits::infinity().bits()) == inf);
  CHECK(std::isnan(value_of(Limits::quiet_NaN().bits())));
}

TEST_CASE("reals truncate and saturate to integers, and integers wrap") {
  using ku::detail::convert;
  CHECK(convert<int>(-2.7) == -2);
  CHECK(convert<int>(not_a_number) == 0);
  CHECK(convert<int>(0x1p31F) == 2147483647);
  CHECK(convert<unsigned>(-1.0) == 0);
  CHECK(convert<std::uint64_t>(inf) == 18446744073709551615U);
  CHECK(convert<std::int8_t>(float16(200)) == 127);
  CHECK(convert<std::int8_t>(200) == -56);
}

TEST_CASE("every dtype converts to every other at the edges of their ranges") {
  if (std::numeric_limits<Exact>::digits < 64) SKIP("the reference needs a wider long double");
  check_every_cast(std::type_identity<ku::detail::BuiltinTypes>{});
}
