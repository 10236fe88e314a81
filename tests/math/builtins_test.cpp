// Built-ins called with C++ types and inside kernels, which the comparison with NumPy never does.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace ku = kufunc;

namespace kufunc::test {
namespace {

using Bools = std::vector<bool>;
using Int8s = std::vector<std::int8_t>;
using Complex = Kokkos::complex<double>;

// Below, comparing with a vector checks the result's type too: vectors of unlike types have no ==.

TEMPLATE_LIST_TEST_CASE("integers divide in float64 unless forced", "", ExecutionSpaces) {
  const TestType exec;
  const auto bytes = make_vector<TestType>("bytes", Int8s{1, -3});
  CHECK(read_back(ku::divide(exec, bytes, 2)) == std::vector{0.5, -1.5});
  CHECK(read_back(ku::divide(exec, bytes, 1000)) == std::vector{0.001, -0.003});
  CHECK(read_back(ku::divide(exec, bytes, 2, dtype<float>())) == std::vector{0.5F, -1.5F});
  CHECK(read_back(ku::sqrt(exec, bytes)).front() == float16(1));
  STATIC_CHECK(std::same_as<typename decltype(ku::sqrt(exec, bytes))::value_type, float16>);
}

TEMPLATE_LIST_TEST_CASE("logical functions take the truth of unlike types", "", ExecutionSpaces) {
  const TestType exec;
  const auto reals = make_vector<TestType, double>("reals", {NAN, -0., 1e-300, 0.5});
  const auto wide = make_vector<TestType, std::int64_t>("wide", {256, 1, 1LL << 32, 0});
  const auto bytes = make_vector<TestType>("bytes", Int8s{0, 1});
  CHECK(read_back(ku::logical_and(exec, reals, wide)) == Bools{true, false, true, false});
  CHECK(read_back(ku::logical_xor(exec, bytes, 256)) == Bools{true, false});
  CHECK(ku::logical_and.resolve(reals, wide).input_dtypes == repeated(2, DType::bool_));
  CHECK(ku::logical_and.resolve(reals, reals).input_dtypes == repeated(2, DType::float64));
}

TEMPLATE_LIST_TEST_CASE("comparisons of integers are exact", "", ExecutionSpaces) {
  const TestType exec;
  const auto bytes = make_vector<TestType>("bytes", Int8s{-128, 44, 127});
  CHECK(read_back(ku::less(exec, bytes, 300)) == Bools{true, true, true});
  CHECK(read_back(ku::less(exec, bytes, -129)) == Bools{false, false, false});
  CHECK(read_back(ku::less(exec, bytes, 127)) == Bools{true, true, false});
  CHECK(read_back(ku::equal(exec, 300, bytes)) == Bools{false, false, false});

  constexpr auto most = std::numeric_limits<std::uint64_t>::max();
  const auto signs = make_vector<TestType, std::int64_t>("signs", {-1, most / 2, 5});
  const auto sizes = make_vector<TestType, std::uint64_t>("sizes", {most, most / 2 + 1, 5});
  CHECK(read_back(ku::less(exec, signs, sizes)) == Bools{true, true, false});
  CHECK(read_back(ku::greater(exec, sizes, -1)) == Bools{true, true, true});
  CHECK(read_back(ku::not_equal(exec, signs, most)) == Bools{true, true, true});
  CHECK(ku::maximum.resolve(signs, sizes).output_dtypes == std::vector{DType::float64});
}

TEMPLATE_LIST_TEST_CASE("divmod, frexp and ldexp keep their types", "", ExecutionSpaces) {
  const TestType exec;
  const auto bytes = make_vector<TestType>("bytes", Int8s{-7, 7, -128});
  const auto [quotient, rest] = ku::divmod(exec, bytes, 2);
  CHECK(read_back(quotient) == Int8s{-4, 3, -64});
  CHECK(read_back(rest) == Int8s{1, 1, 0});

  const std::vector values{8.F, -0.75F, 0x1p-149F, INFINITY};
  const auto [mantissa, exponent] = ku::frexp(exec, make_vector<TestType>("values", values));
  CHECK(read_back(mantissa) == std::vector{0.5F, -0.75F, 0.5F, INFINITY});
  CHECK(read_back(exponent) == std::vector<std::int32_t>{4, 0, -148, 0});
  CHECK(read_back(ku::ldexp(exec, mantissa, exponent)) == values);
  CHECK(read_back(ku::ldexp(exec, mantissa, 2)) == std::vector{2.F, -3.F, 2.F, INFINITY});
}

std::string negative_power(const std::string& label, int value) {
  return "power: argument 1" + (label.empty() ? "" : " (\"" + label + "\")") + " holds " +
         std::to_string(value) + ", and integers to negative integer powers are not allowed";
}

TEMPLATE_LIST_TEST_CASE("a negative integer power is refused where it is used", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto base = make_vector<TestType, int>("base", {2, 1, -1});
  const auto mixed = make_vector<TestType, int>("mixed", {3, -2, -5});
  const auto far = make_vector<RemoteMemory<TestType>, int>("far", {3, -4, 0});
  const auto result = make_filled<TestType>("result", 7, 3);
  const auto mask = [](const Bools& flags) { return where(make_vector<TestType>("mask", flags)); };

  CHECK_ERROR(ValueError, negative_power("mixed", -5), ku::power(exec, base, mixed, out(result)));
  CHECK_ERROR(ValueError, negative_power("mixed", -5),
              ku::power(exec, base, AnyView(mixed), out(result)));
  CHECK_ERROR(ValueError, negative_power("far", -4), ku::power(exec, base, far, out(result)));
  CHECK_ERROR(ValueError, negative_power("", -1), ku::power(exec, base, -1, out(result)));
  CHECK_ERROR(ValueError, negative_power("mixed", -2),
              ku::power(exec, base, mixed, out(result), mask({true, true, false})));
  CHECK_ERROR(ValueError, negative_power("", -1),
              ku::power(exec, base, -1, out(result), mask({false, false, true})));

  ku::power(exec, base, -1, out(result), mask({false, false, false}));
  const auto none = make_vector<TestType, int>("none", {});
  CHECK_NOTHROW(ku::power(exec, none, -1, out(none)));
  CHECK_NOTHROW(ku::power(exec, none, make_filled<TestType>("one", -1, 1), out(none)));
  CHECK(read_back(result) == std::vector{7, 7, 7});

  ku::power(exec, base, mixed, out(result), mask({true, false, false}));
  CHECK(read_back(result) == std::vector{8, 7, 7});
  ku::power(exec, base, make_vector<RemoteMemory<TestType>, int>("far", {4, 0, 3}), out(result));
  CHECK(read_back(result) == std::vector{16, 1, -1});
  ku::power(exec, base, make_vector<TestType, int>("all", {-1, -2, -5}), out(result), unchecked);
  CHECK(read_back(result) == std::vector{0, 1, -1});
}

TEMPLATE_LIST_TEST_CASE("power fences only to check signed exponents", "", ExecutionSpaces) {
  const auto exec = new_instance<TestType>();
  const auto ints = make_filled<TestType>("ints", 2, 5);
  const auto result = make_filled<TestType>("result", 0, 5);
  const auto sizes = make_filled<TestType, std::uint8_t>("sizes", 2, 5);
  const auto reals = make_filled<TestType>("reals", -1., 5);

  const Events checked = record([&] { ku::power(exec, ints, ints, out(result)); });
  // On CUDA, Kokkos's reduction fences by itself too.
  Labels own_fences = labels(checked.fences);
  std::erase_if(own_fences, [](const std::string& label) {
    return label.starts_with("Kokkos::Impl::ParallelReduce");
  });
  REQUIRE(own_fences == Labels{"kufunc::power::check"});
  CHECK(checked.fences[0].device_id == device_id(exec));
  CHECK(checked.kernels.size() == 2);

  const Events quiet = record([&] {
    ku::power(exec, ints, ints, out(result), unchecked);
    ku::power(exec, ints, 3, out(result));
    ku::power(exec, ints, sizes, out(result));
    ku::power(exec, reals, reals, out(reals));
  });
  CHECK(labels(quiet.fences).empty());
  CHECK(labels(quiet.allocations).empty());
  CHECK(quiet.kernels.size() == 4);
}

TEMPLATE_LIST_TEST_CASE("a built-in keeps its rules for an AnyView", "", ExecutionSpaces) {
  const TestType exec;
  const AnyView bytes(make_vector<TestType>("bytes", Int8s{3, -4}));
  const AnyView flags(make_vector<TestType>("flags", Bools{true, false}));
  CHECK(read_back<double>(ku::divide(exec, bytes, 2)) == std::vector{1.5, -2.});
  CHECK(read_back<bool>(ku::greater(exec, bytes, -252)) == Bools{true, true});
  CHECK(read_back<bool>(ku::add(exec, flags, flags)) == Bools{true, false});
  CHECK_THROWS_AS(ku::subtract(exec, flags, flags), TypeError);
  const auto [quotient, rest] = ku::divmod(exec, bytes, 3);
  CHECK(read_back<std::int8_t>(quotient) == Int8s{1, -2});
  CHECK(read_back<std::int8_t>(rest) == Int8s{0, 2});
}

TEMPLATE_LIST_TEST_CASE("with_loops changes a built-in's loops and keeps its rule", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto bytes = make_vector<TestType>("bytes", Int8s{2, -1});

  // Replacing the first loop moves every other one from its place in the compiled table.
  constexpr auto count = ku::bitwise_count.with_loops<int(std::int8_t)>();
  CHECK(read_back(count(exec, bytes)) == std::vector{1, 1});
  CHECK(read_back<int>(count(exec, AnyView(bytes))) == std::vector{1, 1});
  const AnyView wide(make_vector<TestType, std::uint16_t>("wide", {0x0F01}));
  CHECK(read_back<std::uint8_t>(count(exec, wide)) == std::vector<std::uint8_t>{5});

  constexpr auto raise = ku::power.with_loops<float(std::int8_t, std::int8_t)>();
  CHECK(read_back(raise(exec, bytes, 3)) == std::vector{8.F, -1.F});
  CHECK_ERROR(ValueError, negative_power("", -1), raise(exec, bytes, -1));
}

template <class Space>
struct UsersKernel {
  ViewIn<Space, double, 1> reals;
  ViewIn<Space, int, 1> ints;

  KOKKOS_FUNCTION void operator()(int /*index*/) const {
    op::divmod{}(reals(0), reals(1), reals(2), reals(3));
    reals(0) = op::hypot{}(3 * reals(0), 4.);
    reals(1) = op::sqrt{}(Complex(-4, -0.)).imag();
    reals(4) = float{op::add{}(float16(2048), float16(1))};
    ints(2) = op::floor_divide{}(ints(0), ints(1));
    ints(3) = op::left_shift{}(1, ints(1));
    ints(4) = static_cast<int>(op::less{}(std::int64_t{ints(1)}, ~std::uint64_t{0}));
  }
};

TEMPLATE_LIST_TEST_CASE("scalar functions run in a user's kernel", "", ExecutionSpaces) {
  constexpr int least = std::numeric_limits<int>::min();
  const UsersKernel<TestType> kernel{make_vector<TestType, double>("reals", {1, 0.1, 7, 7, 7}),
                                     make_vector<TestType, int>("ints", {least, -1, 7, 7, 7})};
  Kokkos::parallel_for("user", Kokkos::RangePolicy<TestType>(0, 1), kernel);
  CHECK(read_back(kernel.reals) == std::vector<double>{5, -2, 9, std::fmod(1., 0.1), 2048});
  CHECK(read_back(kernel.ints) == std::vector{least, -1, least, 0, 1});
}

struct Example {
  std::string name;
  std::vector<AnyOperand> inputs;
  Complex expected;
  double tolerance = 0;
};

std::vector<Example> hard_examples() {
  constexpr double inf = INFINITY;
  constexpr double nan = NAN;
  constexpr double pi = std::numbers::pi;
  constexpr double acosh2 = 1.3169578969248168;
  constexpr double atanh_half = 0.5493061443340549;
  constexpr double close = 1e-14;
  const auto b = [](int value) { return typed(static_cast<std::int8_t>(value)); };
  const auto e = [](double value) { return float16(value); };
  using C = Complex;
  // clang-format off
  return {
      {"maximum", {1., nan}, nan}, {"minimum", {nan, 1.}, nan}, {"fmax", {nan, 1.}, 1},
      {"maximum", {-0., 0.}, 0.}, {"minimum", {0., -0.}, -0.}, {"sqrt", {-0.}, -0.},
      {"ceil", {-0.5}, -0.}, {"rint", {-0.5}, -0.}, {"rint", {2.5}, 2}, {"sign", {-0.}, 0.},
      {"arctan2", {-0., -0.}, -pi}, {"log", {-0.}, -inf}, {"sign", {nan}, nan},
      {"left_shift", {b(1), 7}, -128}, {"left_shift", {1, 64}, 0}, {"right_shift", {-5, -1}, -1},
      {"equal", {typed((1LL << 53) + 1), 0x1p53}, 1}, {"absolute", {b(-128)}, -128},
      {"negative", {typed(std::uint8_t{1})}, 255}, {"square", {typed(std::uint16_t{65535})}, 1},
      {"floor_divide", {-7, 2}, -4}, {"floor_divide", {7, 0}, 0}, {"remainder", {-7, 2}, 1},
      {"fmod", {-7, 2}, -1}, {"remainder", {INT64_MIN, -1}, 0}, {"fmod", {7, 0}, 0},
      {"floor_divide", {1., 0.1}, 9}, {"floor_divide", {-1., 0.}, -inf},
      {"floor_divide", {inf, 2.}, nan}, {"floor_divide", {-1., inf}, -1},
      {"floor_divide", {0., -1.}, -0.}, {"remainder", {1., 0.}, nan},
      {"remainder", {-1., inf}, inf}, {"remainder", {2., -1.}, -0.}, {"remainder", {-1e-20, 1.}, 1},
      {"power", {0, 0}, 1}, {"power", {b(3), 5}, -13}, {"power", {nan, 0.}, 1},
      {"power", {1., nan}, 1}, {"power", {-8., 1. / 3}, nan}, {"power", {-0., -1.}, -inf},
      {"power", {-inf, 0.5}, inf}, {"gcd", {b(-128), 0}, -128}, {"lcm", {-4, 6}, 12},
      {"add", {true, true}, 1}, {"invert", {true}, 0}, {"logical_not", {C(0, 1)}, 0},
      {"hypot", {inf, nan}, inf}, {"logaddexp", {-inf, -inf}, -inf}, {"heaviside", {-0., 0.5}, 0.5},
      {"spacing", {-1.}, -0x1p-52}, {"modf", {-inf}, -0.}, {"bitwise_count", {-1}, 1},
      {"add", {e(65504), e(16)}, inf}, {"multiply", {e(0x1p-24), e(0.5)}, 0},
      {"nextafter", {e(1), e(2)}, 1 + 0x1p-10}, {"positive", {e(1 + 0x1p-11 + 0x1p-30)}, 1 + 0x1p-10},
      {"less", {C(1, 9), C(2, 0)}, 1}, {"less", {C(1, nan), C(2, 0)}, 0},
      {"maximum", {C(1, nan), C(nan, 2)}, {1, nan}}, {"sqrt", {C(-4, -0.)}, {0, -2}},
      {"log", {C(-1, -0.)}, {0, -pi}}, {"arcsin", {C(2, -0.)}, {pi / 2, -acosh2}, close},
      {"arccos", {C(2, 0)}, {0, -acosh2}, close},
      {"arctanh", {C(2, -0.)}, {atanh_half, -pi / 2}, close},
      {"arccosh", {C(-2, -0.)}, {acosh2, -pi}, close},
      {"arctan", {C(-0., 2)}, {-pi / 2, atanh_half}, close},
      {"arcsinh", {C(-0., 2)}, {-acosh2, pi / 2}, close},
      {"tanh", {C(1000, 1)}, 1}, {"sinh", {C(1000, 0)}, inf}, {"absolute", {C(inf, nan)}, inf},
      {"arcsinh", {C(-1e9, 0)}, -21.416413017506358, close},
      {"arcsinh", {C(1e-20, 0)}, 1e-20, close}, {"divide", {C(1, 1), 0}, {inf, inf}},
      {"power", {C(0, 0), 0}, 1}, {"power", {C(0, 0), 2}, 0}, {"power", {C(0, 0), -1}, {nan, nan}},
      {"sign", {C(3, -4)}, {0.6, -0.8}, close},
  };
  // clang-format on
}

bool matches(double actual, double expected, double tolerance) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (std::signbit(actual) != std::signbit(expected)) return false;
  return actual == expected || std::abs(actual - expected) <= tolerance * std::abs(expected);
}

TEMPLATE_LIST_TEST_CASE("values that are easy to get wrong are right", "", ExecutionSpaces) {
  for (const Example& example : hard_examples()) {
    const auto results = builtins<TestType>().at(example.name)(example.inputs);
    const Complex actual = visit_dtype(results[0].dtype(), [&]<class T>(std::type_identity<T>) {
      return detail::convert<Complex>(T{read_back<T>(results[0]).front()});
    });
    CAPTURE(example.name, example.inputs[0].value<Complex>(), example.expected, actual);
    CHECK(matches(actual.real(), example.expected.real(), example.tolerance));
    CHECK(matches(actual.imag(), example.expected.imag(), example.tolerance));
  }
}

TEMPLATE_LIST_TEST_CASE("arrays of halves are rounded as single halves are", "", ExecutionSpaces) {
  // Every half meets another, and the last batch is incomplete.
  std::vector<float16> a;
  std::vector<float16> b;
  for (unsigned i = 0; i < 65'539; ++i) {
    a.push_back(float16::from_bits(static_cast<std::uint16_t>(i)));
    b.push_back(float16::from_bits(static_cast<std::uint16_t>(i * 40'503 / 7)));
  }
  const auto check = [&](const char* name, const auto& expected) {
    const auto x = make_vector<TestType>("x", a);
    builtins<TestType>().at(name)({x, make_vector<TestType>("y", b)}, {.out = {x}});
    const std::vector<float16> actual = read_back(x);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
      wrong += matches(float{actual[i]}, float{expected(a[i], b[i])}, 0) ? 0U : 1U;
    CAPTURE(name);
    CHECK(wrong == 0);
  };
  check("add", std::plus{});
  check("subtract", std::minus{});
  check("multiply", std::multiplies{});
  check("divide", std::divides{});
}

TEMPLATE_LIST_TEST_CASE("a masked reduction with run-time types takes rows of any length", "",
                        ExecutionSpaces) {
  const TestType exec;
  constexpr std::int64_t rows = 45;
  for (const std::int64_t length : {3, 72, 128, 700}) {
    const auto places = reshape(arange(rows * length), rows, length);
    const auto x = eval(exec, places * 7919 % 101 - 50);
    const auto mask = eval(exec, places * places % 7 < 2);
    const auto masked = [&](std::int64_t other) { return where(lazy(mask), x, other); };
    for (const DType type : {DType::int8, DType::int32, DType::float16, DType::float64}) {
      const auto values =
          AnyView<typename TestType::memory_space>::allocate(exec, "values", type, {rows, length});
      copy(exec, x, out(values), casting::unsafe);
      for (const int along : {0, 1}) {
        CAPTURE(length, type, along);
        const auto reduced = [&](const auto& ufunc, int start) {
          auto results = make_filled<TestType>("results", 0., along == 0 ? length : rows);
          ufunc.reduce(exec, values, axis(along), where(mask), initial(start), out(results));
          return results;
        };
        CHECK(
            array_equal(exec, reduced(maximum, -60), kufunc::max(exec, masked(-60), axis(along))));
        CHECK(array_equal(exec, reduced(minimum, 60), kufunc::min(exec, masked(60), axis(along))));
        CHECK(array_equal(exec, reduced(add, 0), sum(exec, masked(0), axis(along))));
      }
    }
  }
}

}  // namespace
}  // namespace kufunc::test
