// Which loop runs, and how values are converted on their way.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <vector>

#include "../../examples/ocean/seawater.hpp"
#include "support/arrays.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"
#include "ufuncs.hpp"

namespace kufunc::test {

/// Like the built-ins, it has no kernel for masks in a call with run-time types.
struct BuiltinSumAndOrder : detail::UfuncTraits {
  static constexpr bool is_builtin = true;
  KOKKOS_FUNCTION void operator()(int a, int b, int& sum, bool& is_less) const {
    sum = a + b;
    is_less = a < b;
  }
};

namespace {

using Int8s = std::vector<std::int8_t>;
using DTypes = std::vector<DType>;

TEMPLATE_LIST_TEST_CASE("dtype chooses the loop, and out does not", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType, std::int8_t>("x", {100});
  const auto wide = make_vector<TestType, int>("wide", {0});
  plus(exec, x, x, out(wide));
  CHECK(read_back(wide) == Ints{-56});
  CHECK(read_back(plus(exec, x, x, dtype<int>())) == Ints{200});

  const std::same_as<AnyView<typename TestType::memory_space>> auto forced =
      plus(exec, x, x, dtype(DType::float32));
  CHECK(read_back<float>(forced) == Floats{200});
}

TEMPLATE_LIST_TEST_CASE("a casting rule is a constant or a value", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType, double>("x", {1.75, -1.75, 1e30});
  const auto whole = make_filled<TestType>("whole", 0, 3);
  constexpr int most = std::numeric_limits<int>::max();
  plus(exec, x, 1, out(whole), casting::unsafe);
  CHECK(read_back(whole) == Ints{2, 0, most});
  plus(exec, x, 2, out(whole), Casting::unsafe);
  CHECK(read_back(whole) == Ints{3, 0, most});
  CHECK(read_back(plus(exec, x, 1, Casting::no)) == Doubles{2.75, -0.75, 1e30});
}

TEMPLATE_LIST_TEST_CASE("with_loops adds loops and replaces them", "", ExecutionSpaces) {
  const TestType exec;
  constexpr auto real = vectorize<double(double, double)>("real", Plus{});
  constexpr auto wider = real.with_loops<int(int, int)>();
  constexpr auto replaced = wider.template with_loops<float(int, int)>();
  const auto x = make_vector<TestType, int>("x", {3});
  CHECK(real.resolve(x, x).output_dtypes == DTypes{DType::float64});
  CHECK(read_back(wider(exec, x, x)) == Ints{6});
  CHECK(read_back(replaced(exec, x, x)) == Floats{6});
  CHECK(replaced.name() == "real");
}

struct FloatOnly {
  template <class T>
  KOKKOS_FUNCTION T operator()(T x) const {
    static_assert(std::same_as<T, float>, "a loop that no call uses was compiled");
    return -x;
  }
};

TEMPLATE_LIST_TEST_CASE("a typed call compiles only its own loop", "", ExecutionSpaces) {
  constexpr auto negate = vectorize<int(int), float(float), double(double)>("negate", FloatOnly{});
  const auto x = make_vector<TestType, float>("x", {1});
  negate(TestType{}, x, out(x), Casting::safe);
  CHECK(read_back(x) == Floats{-1});
  CHECK(negate.resolve(1.0).loop == 2);
}

TEMPLATE_LIST_TEST_CASE("resolve describes a call without running it", "", ExecutionSpaces) {
  const auto column = make_filled<TestType, std::int16_t>("column", 1, 4, 1);
  const auto row = make_filled<TestType>("row", 1.F, 3);
  const auto block = make_filled<TestType>("block", 1.F, 2, 4, 3);
  Resolution found;
  const Events events = record([&] { found = plus.resolve(TestType{}, column, AnyView(row)); });
  CHECK(events.kernels.empty());
  CHECK(events.allocations.empty());
  CHECK(found.loop == 2);
  CHECK(found.input_dtypes == DTypes{DType::float32, DType::float32});
  CHECK(found.output_dtypes == DTypes{DType::float32});
  CHECK(found.output_shapes == std::vector{Shape{4, 3}});

  CHECK(plus.resolve(column, 1).loop == 1);
  CHECK(plus.resolve(column, 1.5).loop == 3);
  CHECK(plus.resolve(row, row, dtype<double>()).loop == 3);
  CHECK(plus.resolve(row, row, out(block)).output_shapes == std::vector{Shape{2, 4, 3}});
  CHECK(div_mod.resolve(column, 2).output_shapes == std::vector{Shape{4, 1}, Shape{4, 1}});
  CHECK(vectorize("sum", Plus{}).resolve(column, 1).output_dtypes == DTypes{DType::int16});
}

TEMPLATE_LIST_TEST_CASE("an AnyView chooses the loop that its type would", "", ExecutionSpaces) {
  const TestType exec;
  const AnyView bytes = make_vector<TestType, std::int8_t>("bytes", {100, 1});
  const AnyView shorts = make_vector<TestType, std::int16_t>("shorts", {100, 1});
  const auto floats = make_vector<TestType, float>("floats", {0.5, 2});
  CHECK(read_back<std::int8_t>(plus(exec, bytes, 100)) == Int8s{-56, 101});
  CHECK(read_back<std::int8_t>(plus(exec, true, bytes)) == Int8s{101, 2});
  CHECK(read_back<int>(plus(exec, shorts, 100)) == Ints{200, 101});
  CHECK(read_back<double>(plus(exec, shorts, 0.1)) == Doubles{100.1, 1.1});
  CHECK(read_back<float>(plus(exec, shorts, floats)) == Floats{100.5, 3});
  CHECK(read_back<float>(plus(exec, shorts, float16(0.5))) == Floats{100.5, 1.5});
  CHECK(read_back<double>(plus(exec, AnyView(floats), typed(1))) == Doubles{1.5, 3});

  const auto [quotient, remainder] = div_mod(exec, shorts, -7);
  CHECK(read_back<int>(quotient) == Ints{-15, -1});
  CHECK(read_back<int>(remainder) == Ints{-5, -6});

  plus(exec, shorts, 1, out(floats), where(false));
  CHECK(read_back(floats) == Floats{0.5, 2});
  plus(exec, shorts, 1, out(floats), where(true));
  CHECK(read_back(floats) == Floats{101, 2});
}

TEMPLATE_LIST_TEST_CASE("an AnyView result follows its inputs' order", "", ExecutionSpaces) {
  const TestType exec;
  const AnyView right = make_filled<TestType>("right", 1, 2, 3);
  const AnyView left = make_filled<TestType, int, Kokkos::LayoutLeft>("left", 1, 2, 3);
  CHECK(plus(exec, left, select(right, 0, 0)).strides() == Strides{1, 2});
  CHECK(plus(exec, left, right).strides() == Strides{3, 1});
  CHECK(plus(exec, slice(left, 0, 0, 0), select(right, 0, 0)).shape() == Shape{0, 3});
}

TEMPLATE_LIST_TEST_CASE("an AnyView is converted in bounded pieces", "", ExecutionSpaces) {
  // More than two of the largest pieces, cut along both axes.
  constexpr int columns = (1 << 22) + 1001;
  const TestType exec;
  const auto row = counting<std::int16_t>(columns);
  const auto selected = [](int column) { return column % 3 != 0; };
  std::vector<bool> mask(columns);
  Doubles expected;
  for (int j = 0; j < columns; ++j) mask.begin()[j] = selected(j);
  for (const int first : {100'000, 200'000}) {
    for (int j = 0; j < columns; ++j)
      expected.push_back(selected(j) ? first + row.rbegin()[j] : -1);
  }

  const AnyView a = make_view<TestType, int>("a", {100'000, 200'000}, 2, 1);
  const AnyView b = flip(make_vector<TestType>("b", row), 0);
  const auto some = where(make_vector<TestType>("mask", mask));
  const auto result = make_filled<TestType>("result", -1.0, 2, columns);
  release_workspace(exec);
  const Events events = record([&] { plus(exec, a, b, out(result), some); });
  CHECK((read_back(result) == expected));

  CHECK(std::ranges::count_if(events.kernels, [](const Launch& kernel) {
          return kernel.label.starts_with("kufunc::plus::") &&
                 !kernel.label.starts_with("kufunc::plus::convert");
        }) >= 4);
  for (const Allocation& buffer : events.allocations) CHECK(buffer.bytes <= (16U << 22) + 1024);
}

TEMPLATE_LIST_TEST_CASE("a masked built-in stores only the selected results", "", ExecutionSpaces) {
  const auto split = vectorize<void(int, int, int&, bool&)>("split", BuiltinSumAndOrder{});
  const auto x = make_view<TestType, int>("x", {1, 2, 3, 4, 5, 6}, 2, 3);
  const auto mask = make_vector<TestType, bool>("mask", {true, false, true});
  const auto wide = make_filled<TestType>("wide", -1.0, 2, 3);
  const auto flags =
      make_view<TestType, bool>("flags", {true, true, false, false, true, true}, 2, 3);

  split(TestType{}, AnyView(x), 4, out(x, flags), where(flags), no_copy);
  CHECK(read_back(x) == Ints{5, 6, 3, 4, 9, 10});
  CHECK(read_back(flags) == std::vector{true, true, false, false, false, false});
  split(TestType{}, AnyView(x), 5, out(wide, flags), where(mask));
  CHECK(read_back(wide) == Doubles{10, -1, 8, 9, -1, 15});
  CHECK(read_back(flags) == std::vector{false, true, true, true, false, false});
  split(TestType{}, AnyView(x), 5, out(x, flags), where(false));
  CHECK(read_back(x) == Ints{5, 6, 3, 4, 9, 10});
}

TEMPLATE_LIST_TEST_CASE("a mask may be an output of a converting call", "", ExecutionSpaces) {
  const auto mask = make_vector<TestType, bool>("mask", {true, false, true});
  const auto remainder = make_filled<TestType>("remainder", -1.0, 3);
  const AnyView x = make_vector<TestType, int>("x", {3, 4, 12});
  div_mod(TestType{}, x, 5, out(mask, remainder), where(mask), casting::unsafe);
  CHECK(read_back(mask) == std::vector{false, false, true});
  CHECK(read_back(remainder) == Doubles{3, -1, 2});
}

TEMPLATE_LIST_TEST_CASE("copy converts layouts and types", "", ExecutionSpaces) {
  const TestType exec;
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const auto from = make_view<TestType, double>("from", {1.9, -1.9, 300, -300, nan, 0}, 2, 3);
  const auto to = make_filled<TestType, std::int8_t, Kokkos::LayoutLeft>("to", 9, 2, 3);
  ku::copy(exec, from, out(to));
  CHECK(read_back(to) == Int8s{1, -1, 127, -128, 0, 0});
  ku::copy(exec, 5, out(to), where(make_vector<TestType, bool>("mask", {true, false, false})));
  CHECK(read_back(to) == Int8s{5, -1, 127, 5, 0, 0});
  ku::copy(exec, AnyView(select(to, 0, 0)), out(from));
  CHECK(read_back(from) == Doubles{5, -1, 127, 5, -1, 127});
  ku::copy(exec, 2.5, out(AnyView(to)));
  CHECK(read_back(to) == Int8s(6, 2));
  ku::copy(exec, typed(257), out(AnyView(to)));
  CHECK(read_back(to) == Int8s(6, 1));
}

TEMPLATE_LIST_TEST_CASE("seawater has the density that EOS-80 publishes", "", ExecutionSpaces) {
  const auto salinity = make_view<TestType, float>("salinity", {0, 35}, 2, 1, 1);
  const auto temperature = make_view<TestType, float>("temperature", {0, 30}, 2, 1);
  const auto pressure = make_vector<TestType, double>("pressure", {0, 10000});
  const Doubles expected{999.842594,    1045.33710972, 995.65113374,  1036.03148891,
                         1028.10633141, 1070.95838408, 1021.72863949, 1060.55058771};
  const Doubles density = read_back(ocean::density(TestType{}, salinity, temperature, pressure));
  REQUIRE(density.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i)
    CHECK(std::abs(density[i] - expected[i]) < 1e-8);
}

}  // namespace
}  // namespace kufunc::test
