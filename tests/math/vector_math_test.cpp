// Vector math is accurate on every instruction set, and an element's bits depend on it alone.
#ifdef KUFUNC_ENABLE_SLEEF

#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <iomanip>
#include <limits>
#include <tuple>
#include <vector>

#include "support/arrays.hpp"
#include "support/instruction_sets.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {

// A compiler calls these in place of `kufunc_power`, by the instruction set that it compiles for.
using TwoDoubles [[gnu::vector_size(16)]] = double;
using FourFloats [[gnu::vector_size(16)]] = float;
#ifdef __aarch64__
#define VECTOR_FORM(lanes) "_ZGVnN" #lanes "vv_kufunc_power"
#else
#define VECTOR_FORM(lanes) "_ZGVbN" #lanes "vv_kufunc_power"
#endif
extern "C" TwoDoubles power_of_two_doubles(TwoDoubles, TwoDoubles) asm(VECTOR_FORM(2));
extern "C" FourFloats power_of_four_floats(FourFloats, FourFloats) asm(VECTOR_FORM(4) "f");

namespace {

using detail::InstructionSet;
using detail::VectorFunction;

struct Function {
  const char* name;
  VectorFunction id;
  long double (*unary)(long double);
  long double (*binary)(long double, long double) = nullptr;
  double max_ulps = 1;
};

long double scipy_lgamma(long double x) {
  int sign = 0;
  return std::isinf(x) ? x : lgammal_r(x, &sign);
}

std::vector<Function> vector_functions() {
  using F = VectorFunction;
  // clang-format off
  return {
      {"sin", F::sin, sinl}, {"cos", F::cos, cosl}, {"tan", F::tan, tanl},
      {"arcsin", F::arcsin, asinl}, {"arccos", F::arccos, acosl}, {"arctan", F::arctan, atanl},
      {"sinh", F::sinh, sinhl}, {"cosh", F::cosh, coshl}, {"tanh", F::tanh, tanhl},
      {"arcsinh", F::arcsinh, asinhl}, {"arccosh", F::arccosh, acoshl},
      {"arctanh", F::arctanh, atanhl}, {"exp", F::exp, expl}, {"exp2", F::exp2, exp2l},
      {"expm1", F::expm1, expm1l}, {"log", F::log, logl}, {"log2", F::log2, log2l},
      {"log10", F::log10, log10l}, {"log1p", F::log1p, log1pl}, {"cbrt", F::cbrt, cbrtl},
      {"sqrt", F::sqrt, sqrtl}, {"floor", F::floor, floorl}, {"ceil", F::ceil, ceill},
      {"trunc", F::trunc, truncl}, {"rint", F::rint, rintl},
      {"arctan2", F::arctan2, nullptr, atan2l}, {"power", F::power, nullptr, powl},
      {"hypot", F::hypot, nullptr, hypotl},
      {"erf", F::erf, erfl}, {"erfc", F::erfc, erfcl, nullptr, 1.5},
      {"gamma", F::gamma, tgammal}, {"lgamma", F::lgamma, scipy_lgamma},
  };
  // clang-format on
}

/// The places where some function overflows, underflows or changes its method, with both signs.
template <class T>
std::vector<T> limits() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  // clang-format off
  for (const double size : std::initializer_list<double>{
           0, Limits::denorm_min(), 3 * Limits::denorm_min(), Limits::min() / 3, Limits::min(),
           1e-290, 1e-30, 1.2e-16, 7e-8, 0.5, 1 - Limits::epsilon(), 1, 1 + Limits::epsilon(), 1.5, 2, 2.5, 3,
           2 - Limits::epsilon(), 2 + 2 * Limits::epsilon(), 2.457, 3.1436, 9.6, 26.88, 34.9, 35.04, 170.5, 171.62, 4.05e36, 2.55e305, 88,
           88.7, 89.4, 103.5, 127.9, 149, 709, 709.78, 710, 710.178, 710.37, 710.47, 745, 1023.9, 1074, 0x1p23 - 0.5,
           0x1p52 - 0.5, 1e18, 1e20, 1e38, 1e150, 1e200, 1e308, Limits::max(), INFINITY, NAN}) {
    // clang-format on
    if (std::isfinite(size) && size > Limits::max()) continue;
    values.insert(values.end(), {static_cast<T>(size), -static_cast<T>(size)});
  }
  return values;
}

template <class T>
struct Samples {
  std::vector<T> x;
  std::vector<T> y;
};

/// Every pair of limits, among random values that are moderate or of any size.
template <class T>
Samples<T> samples() {
  using Limits = std::numeric_limits<T>;
  Random random(1);
  const auto draw = [&] {
    const auto exponent = random.one_in(3) ? random.between(Limits::min_exponent - Limits::digits,
                                                            Limits::max_exponent - 1)
                                           : random.between(-4, 10);
    const double fraction = static_cast<double>(random.bits()) * 0x1p-63 - 1;
    return static_cast<T>(std::ldexp(fraction, static_cast<int>(exponent)));
  };
  Samples<T> drawn;
  for (const T x : limits<T>()) {
    for (const T y : limits<T>()) {
      drawn.x.insert(drawn.x.end(), {x, draw(), draw()});
      drawn.y.insert(drawn.y.end(), {y, draw(), draw()});
    }
  }
  return drawn;
}

template <class T>
std::vector<T> evaluate(const Function& function, const Samples<T>& inputs, InstructionSet set) {
  std::vector<T> result(inputs.x.size());
  const detail::VectorOperands<T> operands{inputs.x.data(), inputs.y.data(), result.data(),
                                           std::ssize(result)};
  apply_vector_function(function.id, operands, set);
  return result;
}

template <class T>
bool identical(T a, T b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// The first index at which the two differ, or -1.
template <class T>
std::int64_t first_difference(const std::vector<T>& a, const std::vector<T>& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b, identical<T>);
  return in_a == a.end() && in_b == b.end() ? -1 : in_a - a.begin();
}

template <class T>
long double ulp_error(T actual, long double exact) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(exact);
  if (identical(actual, rounded)) return 0;
  if (!std::isfinite(actual) || !std::isfinite(rounded) || exact == 0) return HUGE_VALL;
  const int exponent = std::max(std::ilogb(exact) + 1, Limits::min_exponent);
  return std::ldexp(std::abs(actual - exact), Limits::digits - exponent);
}

TEMPLATE_TEST_CASE("every instruction set is within 1 ULP, or 1.5 for erfc", "", float, double) {
  const Samples<TestType> inputs = samples<TestType>();
  for (const Function& function : vector_functions()) {
    for (const InstructionSet set : supported_sets()) {
      const std::vector<TestType> actual = evaluate(function, inputs, set);
      std::vector<long double> errors(actual.size());
      for (std::size_t i = 0; i < actual.size(); ++i) {
        errors[i] =
            ulp_error(actual[i], function.unary ? function.unary(inputs.x[i])
                                                : function.binary(inputs.x[i], inputs.y[i]));
      }
      const auto worst =
          static_cast<std::size_t>(std::ranges::max_element(errors) - errors.begin());
      INFO(std::setprecision(17) << function.name << " of " << inputs.x[worst] << ", "
                                 << inputs.y[worst] << " gave " << actual[worst]);
      CAPTURE(set);
      const bool is_exact =
          function.id >= VectorFunction::sqrt && function.id <= VectorFunction::rint;
      CHECK(errors[worst] <= (is_exact ? 0.5 : function.max_ulps));
    }
  }
}

TEMPLATE_TEST_CASE("no instruction set lets neighbours change a value", "", float, double) {
  const Samples<TestType> inputs = samples<TestType>();
  for (const Function& function : vector_functions()) {
    for (const InstructionSet set : supported_sets()) {
      CAPTURE(function.name, set);
      const std::vector<TestType> expected = evaluate(function, inputs, set);

      // In place and backward, so that a piece which writes past its end spoils a finished one.
      for (const std::int64_t longest : {1, 37}) {
        std::vector<TestType> values = inputs.x;
        std::int64_t length = 0;
        for (std::int64_t end = std::ssize(values); end > 0; end -= length) {
          length = std::min(length % longest + 1, end);
          TestType* const piece = values.data() + end - length;
          const detail::VectorOperands<TestType> operands{piece, inputs.y.data() + end - length,
                                                          piece, length};
          apply_vector_function(function.id, operands, set);
        }
        CHECK(first_difference(values, expected) == -1);
      }
      if (set == InstructionSet::avx512) {
        CHECK(first_difference(evaluate(function, inputs, InstructionSet::avx2), expected) == -1);
      }
    }
  }
}

/// Checks the routes that a call by name can take against one over contiguous arrays.
template <class Space, class T>
void check_routes(const Function& function, const Samples<T>& inputs) {
  CAPTURE(function.name, dtype_of<T>);
  const auto& entry = builtins<Space>().at(function.name);
  const auto call = [&](const AnyOperand& x, const AnyOperand& y, const Options& options = {}) {
    const std::array operands{x, y};
    return entry(std::span(operands).first(entry.input_count()), options);
  };
  const std::int64_t count = std::ssize(inputs.x);
  const auto x = make_vector<Space>("x", inputs.x);
  const auto y = make_vector<Space>("y", inputs.y);
  const std::vector<T> expected = read_back<T>(call(x, y)[0]);
  const auto check = [&](const char* route, const std::vector<T>& actual) {
    CAPTURE(route);
    CHECK(first_difference(actual, expected) == -1);
  };
  if (is_host<Space>)
    check("one thread", evaluate(function, inputs, detail::best_instruction_set()));

  check("reversed", read_back<T>(flip(call(flip(x, 0), flip(y, 0))[0], 0)));

  const auto strided = make_filled<Space>("strided", T{7}, count);
  for (int first = 0; first < 3; ++first) {
    const auto thirds = [&](const auto& view) { return slice(view, 0, first, count, 3); };
    call(thirds(x), thirds(y), {.out = {thirds(strided)}});
  }
  check("strided", read_back(strided));

  const auto in_place = make_vector<Space>("in place", inputs.x);
  Random random(2);
  std::vector<bool> flags(inputs.x.size());
  for (auto&& flag : flags) flag = random.one_in(3);
  for (int half = 0; half < 2; ++half, flags.flip()) {
    call(in_place, y, {.out = {in_place}, .where = make_vector<Space>("mask", flags)});
  }
  check("masked in place", read_back(in_place));

  const auto by_columns =
      make_view<Space, T, Kokkos::LayoutLeft>("by columns", inputs.x, count / 12, 12);
  const auto by_rows = make_view<Space, T>("by rows", inputs.y, count / 12, 12);
  call(by_columns, by_rows, {.out = {by_rows}});
  check("transposed", read_back(by_rows));

  const auto wide =
      make_vector<Space>("wide", std::vector<double>(inputs.x.begin(), inputs.x.end()));
  call(wide, y, {.out = {wide}, .dtype = dtype_of<T>});
  const std::vector<double> widened = read_back(wide);
  check("converted", std::vector<T>(widened.begin(), widened.end()));
}

TEMPLATE_LIST_TEST_CASE("a value is the same by every route", "", ExecutionSpaces) {
  const auto singles = samples<float>();
  const auto doubles = samples<double>();
  for (const Function& function : vector_functions()) {
    check_routes<TestType>(function, singles);
    check_routes<TestType>(function, doubles);
  }
}

TEMPLATE_LIST_TEST_CASE("a typed call gives the same value as one by name", "", ExecutionSpaces) {
  const TestType exec;
  const auto& registry = builtins<TestType>();
  const auto x = make_vector<TestType>("x", samples<float>().x);
  const auto sines = read_back<float>(registry.at("sin")({x})[0]);
  CHECK(first_difference(read_back(kufunc::sin(exec, x)), sines) == -1);
  CHECK(first_difference(read_back(flip(kufunc::sin(exec, flip(x, 0)), 0)), sines) == -1);

  const auto wide = make_filled<TestType>("wide", 7., x.size());
  kufunc::sin(exec, x, out(wide));
  CHECK(first_difference(read_back(wide), std::vector<double>(sines.begin(), sines.end())) == -1);

  const auto powers = read_back<double>(registry.at("power")({x, typed(1.7)})[0]);
  CHECK(first_difference(read_back(kufunc::power(exec, x, typed(1.7))), powers) == -1);

  kufunc::sin(exec, x, out(x), where(make_filled<TestType>("mask", true, x.size())));
  CHECK(first_difference(read_back(x), sines) == -1);
}

/// Gives each function that a compiler can vectorise, so that all are in one loop.
struct EveryLaneFunction {
  template <class T>
  KOKKOS_FUNCTION void operator()(T x, T y, T& exp, T& log, T& sin, T& cos, T& tanh, T& erf,
                                  T& erfc, T& sqrt, T& power) const {
    exp = op::exp{}(x);
    log = op::log{}(x);
    sin = op::sin{}(x);
    cos = op::cos{}(x);
    tanh = op::tanh{}(x);
    erf = op::erf{}(x);
    erfc = op::erfc{}(x);
    sqrt = op::sqrt{}(x);
    power = op::power{}(x, y);
  }
};

TEMPLATE_TEST_CASE("a user's functor gets the built-ins' bits", "", float, double) {
  using T = TestType;
  using Space = Kokkos::DefaultHostExecutionSpace;
  const auto every =
      vectorize<void(T, T, T&, T&, T&, T&, T&, T&, T&, T&, T&)>("every", EveryLaneFunction{});
  const Samples<T> inputs = samples<T>();
  const auto x = make_vector<Space>("x", inputs.x);
  const auto y = make_vector<Space>("y", inputs.y);
  const auto results = std::apply(
      [](const auto&... views) { return std::array{read_back(views)...}; }, every(Space{}, x, y));
  using enum VectorFunction;
  for (std::size_t i = 0;
       const VectorFunction id : {exp, log, sin, cos, tanh, erf, erfc, sqrt, power}) {
    CAPTURE(id);
    const std::vector<T> expected =
        evaluate({"", id, nullptr}, inputs, detail::best_instruction_set());
    CHECK(first_difference(results.at(i++), expected) == -1);
  }
}

template <class T, class Vector>
void check_vector_form(Vector (*form)(Vector, Vector)) {
  Samples<T> inputs = samples<T>();
  const auto expected =
      evaluate({"", VectorFunction::power, nullptr}, inputs, detail::best_instruction_set());
  for (std::size_t i = 0; i < expected.size(); i += sizeof(Vector) / sizeof(T)) {
    Vector x;
    Vector y;
    std::memcpy(&x, &inputs.x[i], sizeof(x));
    std::memcpy(&y, &inputs.y[i], sizeof(y));
    x = form(x, y);
    std::memcpy(&inputs.x[i], &x, sizeof(x));
  }
  CHECK(first_difference(inputs.x, expected) == -1);
}

TEST_CASE("the narrowest vector forms give the same bits as the widest") {
  check_vector_form<double>(power_of_two_doubles);
  check_vector_form<float>(power_of_four_floats);
}

TEST_CASE("a square, a square root and a reciprocal are correctly rounded powers") {
  for (const double x : samples<double>().x) {
    CAPTURE(x);
    REQUIRE(identical(op::power{}(x, 2.), x * x));
    REQUIRE(identical(op::power{}(x, -1.), 1 / x));
    REQUIRE(identical(op::power{}(std::abs(x), 0.5), std::sqrt(std::abs(x))));
  }
  for (std::int64_t exact = 1, exponent = 0; exponent < 19; exact *= -7, ++exponent)
    CHECK(op::power{}(-7., static_cast<double>(exponent)) == static_cast<double>(exact));
}

}  // namespace
}  // namespace kufunc::test

#endif
