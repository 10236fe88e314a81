// Ufuncs by name: what a registry holds, and how its entries are called.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <future>
#include <span>
#include <string>
#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

using Ints = std::vector<int>;

struct WeightedSum {
  int weight;

  template <class T>
  KOKKOS_FUNCTION T operator()(T a, T b) const {
    return a + static_cast<T>(weight) * b;
  }
};

auto weighted(std::string_view name, int weight) {
  return vectorize<int(int, int), float(float, float)>(name, WeightedSum{weight});
}

TEMPLATE_LIST_TEST_CASE("a user's ufuncs join a copy of the built-ins", "", ExecutionSpaces) {
  Registry<TestType> registry = builtins<TestType>();
  registry.add(weighted("tens", 10)).add(weighted("hundreds", 100)).add_alias("decades", "tens");
  const auto x = make_vector<TestType>("x", Ints{1, 2});
  CHECK(read_back<int>(registry.at("decades")({x, 3})[0]) == Ints{31, 32});
  CHECK(read_back<int>(registry.at("hundreds")({x, 3})[0]) == Ints{301, 302});
  CHECK(read_back<int>(registry.at("add")({x, 3})[0]) == Ints{4, 5});
  CHECK_FALSE(builtins<TestType>().contains("tens"));

  const auto names = registry.names();
  CHECK(std::ranges::is_sorted(names));
  CHECK(names.size() == builtins<TestType>().names().size() + 2);
  CHECK(registry.contains("decades"));

  const std::string taken = "the registry already has a ufunc named \"add\"";
  CHECK_ERROR(ValueError, taken, registry.add(weighted("add", 2)));
  CHECK_ERROR(ValueError, taken, registry.add_alias("add", "tens"));
  CHECK_ERROR(ValueError, "no ufunc is named \"zzz\"", registry.add_alias("other", "zzz"));
  CHECK_ERROR(ValueError, "no ufunc is named \"hundrds\"; did you mean \"hundreds\"?",
              registry.at("hundrds"));
  CHECK(read_back<int>(registry.at("add")({x, 3})[0]) == Ints{4, 5});
}

TEST_CASE("an entry describes its ufunc") {
  Registry<> registry = builtins();
  const auto& tens = registry.add(weighted("tens", 10)).at("tens");
  CHECK(tens.name() == "tens");
  CHECK(tens.signature() == "(),()->()");
  REQUIRE(tens.loops().size() == 2);
  CHECK(to_string(tens.loops()[1]) == "(float32, float32) -> float32");
  CHECK_FALSE(tens.identity().has_value());
  CHECK_FALSE(tens.is_reorderable());

  const auto& parts = registry.at("frexp");
  CHECK(parts.input_count() == 1);
  CHECK(parts.output_count() == 2);
  CHECK(parts.signature() == "()->(),()");
  CHECK(registry.at("abs").name() == "absolute");
  CHECK(registry.at("multiply").identity().value_or(AnyOperand(0)).value<double>() == 1);
  CHECK(registry.at("multiply").is_reorderable());
  CHECK(registry.at("maximum").is_reorderable());
  CHECK_FALSE(registry.at("maximum").identity().has_value());

  const auto column = make_filled<Kokkos::HostSpace, std::int16_t>("column", 1, 2, 1);
  const auto row = make_filled<Kokkos::HostSpace>("row", 1.F, 3);
  const Resolution resolution = tens.resolve({column, row});
  CHECK(resolution.loop == 1);
  CHECK(resolution.input_dtypes == repeated(2, DType::float32));
  CHECK(resolution.output_dtypes == std::vector{DType::float32});
  CHECK(resolution.output_shapes == std::vector{Shape{2, 3}});
  CHECK(tens.resolve({column, 1}).loop == 0);
  CHECK(tens.resolve({column, 1}, {.dtype = DType::float32}).loop == 1);
}

TEST_CASE("an operand describes its array or scalar") {
  const AnyOperand array = make_filled<Kokkos::HostSpace>("array", 1.F, 2, 3);
  CHECK_FALSE(array.is_scalar());
  CHECK(array.dtype() == DType::float32);
  CHECK(array.shape() == Shape{2, 3});
  CHECK_ERROR(TypeError, "AnyOperand::value: the operand is an array, not a scalar",
              array.value<float>());

  const AnyOperand scalar = 2.5F;
  CHECK(scalar.is_scalar());
  CHECK(scalar.dtype() == DType::float64);
  CHECK(scalar.shape().rank() == 0);
  CHECK(scalar.value<int>() == 2);
  CHECK(AnyOperand(typed(2.5F)).dtype() == DType::float32);
}

TEMPLATE_LIST_TEST_CASE("an entry takes operands of every kind", "", ExecutionSpaces) {
  using Memory = TestType::memory_space;
  const auto& minus = builtins<TestType>().at("subtract");
  const auto a = make_vector<TestType>("a", Ints{10, 20});
  const auto b = make_vector<TestType>("b", Ints{1, 2});
  const auto ints = [&](const detail::OperandList& inputs) {
    return read_back<int>(minus(inputs).at(0));
  };

  const std::vector<AnyOperand> operands{0, a, b};
  CHECK(ints({a, b}) == Ints{9, 18});
  CHECK(ints(std::span(operands).last(2)) == Ints{9, 18});
  CHECK(ints(std::vector<AnyView<Memory>>{a, b}) == Ints{9, 18});
  CHECK(ints(std::array{a, b}) == Ints{9, 18});
  CHECK(ints({Kokkos::DynRankView<int, Memory>(a), flip(b, 0)}) == Ints{8, 19});
  CHECK(ints({Kokkos::View<const int*, Kokkos::LayoutRight, Memory>(a), 1LL}) == Ints{9, 19});
  CHECK(ints({expand_dims(a, 1), b}) == Ints{9, 8, 19, 18});
  CHECK(ints({slice(a, 0, 0, 0), 1}).empty());

  const auto floats = make_vector<TestType, float>("floats", {1.5});
  CHECK(minus({floats, 1.})[0].dtype() == DType::float32);
  CHECK(minus({floats, typed(1.)})[0].dtype() == DType::float64);
  CHECK(minus({floats, make_filled<TestType>("rank 0", 1.)})[0].dtype() == DType::float64);
  CHECK(minus({floats, std::complex(0., 1.)})[0].dtype() == DType::complex64);
  CHECK(minus({float16(3), 1.})[0].dtype() == DType::float16);

  const auto difference = minus({5, 7}).at(0);
  CHECK(difference.rank() == 0);
  CHECK(read_back<std::int64_t>(difference) == std::vector<std::int64_t>{-2});
}

TEMPLATE_LIST_TEST_CASE("an entry obeys each option", "", ExecutionSpaces) {
  const auto& registry = builtins<TestType>();
  const auto& plus = registry.at("add");
  const auto x = make_vector<TestType>("x", Ints{7, -8, 9});
  const auto first = make_filled<TestType>("first", 0, 3);
  const auto second = make_filled<TestType>("second", 0., 3);

  CHECK(registry.at("divmod")({x, 5}, {.out = {first, second}}).empty());
  CHECK(read_back(first) == Ints{1, -2, 1});
  CHECK(read_back(second) == std::vector{2., 2., 4.});

  const auto mask = make_vector<TestType, bool>("mask", {true, false, true});
  plus({x, 1}, {.out = {first}, .where = mask});
  plus({x, 2}, {.out = {first}, .where = false});
  CHECK(read_back(first) == Ints{8, -2, 10});

  CHECK(read_back<float>(plus({x, 1}, {.dtype = DType::float32})[0]) ==
        std::vector{8.F, -7.F, 10.F});
  plus({x, 0.5}, {.out = {first}, .casting = Casting::unsafe});
  CHECK(read_back(first) == Ints{7, -7, 9});
  plus({first, first}, {.out = {first}, .casting = Casting::no, .no_copy = true});
  CHECK(read_back(first) == Ints{14, -14, 18});
  plus({flip(first, 0), 0}, {.out = {first}});
  CHECK(read_back(first) == Ints{18, -14, 14});
  registry.at("power")({1, x}, {.out = {first}, .unchecked = true});
  CHECK(read_back(first) == Ints{1, 1, 1});
  registry.at("negative")({2}, {.out = {first}});
  CHECK(read_back(first) == Ints{-2, -2, -2});
}

TEMPLATE_LIST_TEST_CASE("an entry runs one kernel on the caller's instance", "", ExecutionSpaces) {
  const auto exec = new_instance<TestType>();
  const auto& plus = builtins<TestType>().at("add");
  const auto x = make_filled<TestType>("x", 1.F, 100);
  const Events events = record([&] { plus(exec, {x, 1}, {.out = {x}}); });
  REQUIRE(events.kernels.size() == 1);
  CHECK(events.kernels[0].label.starts_with("kufunc::add"));
  CHECK(events.kernels[0].device_id == device_id(exec));
  CHECK(labels(events.fences).empty());
  CHECK(labels(events.allocations).empty());
  CHECK(read_back(x) == repeated(100, 2.F));
}

TEMPLATE_LIST_TEST_CASE("at into a target of another type converts only the cells that it updates",
                        "", ExecutionSpaces) {
  // float64, in which the loop adds, cannot hold this.
  constexpr std::int64_t odd = (std::int64_t{1} << 60) + 1;
  const TestType exec;
  const auto indices = make_vector<TestType, int>("indices", {1, -1, 1});
  const auto values = make_vector<TestType, double>("values", {1024, 0, 2048});
  for (const int cells : {4, 1000}) {
    const auto whole = make_filled<TestType>("whole", odd, 2 * cells);
    add.at(exec, AnyView(flip(slice(whole, 0, 0, 2 * cells, 2), 0)), indices, values,
           casting::unsafe);
    auto expected = repeated(std::int64_t{2} * cells, odd);
    expected.front() = odd - 1;
    expected[expected.size() - 4] = odd - 1 + 3072;
    CHECK(read_back(whole) == expected);
  }
}

TEMPLATE_LIST_TEST_CASE("an entry stages what its space cannot reach", "", ExecutionSpaces) {
  using Far = RemoteMemory<TestType>;
  const auto& plus = builtins<TestType>().at("add");
  const auto near = make_vector<TestType>("near", Ints{1, 2, 3});
  const auto far = make_vector<Far, std::int16_t>("far", {10, 20, 30});
  const auto result = make_filled<Far>("result", 7, 3);
  const auto mask = make_vector<Far, bool>("mask", {true, false, true});

  CHECK(read_back<int>(plus({near, far})[0]) == Ints{11, 22, 33});
  plus({near, flip(far, 0)}, {.out = {result}, .where = mask});
  CHECK(read_back(result) == Ints{31, 7, 13});
  if (has_device) {
    CHECK_ERROR(ValueError,
                "add: argument 1 (\"far\") is in memory that the execution space cannot reach, "
                "and no_copy forbids a copy",
                plus({near, far}, {.no_copy = true}));
  }
}

TEMPLATE_LIST_TEST_CASE("entries and operands outlive their sources", "", ExecutionSpaces) {
  const auto entry = [] {
    std::string name = "a name too long for a short string";
    Registry<TestType> registry;
    registry.add(weighted(name, 10));
    return AnyUfunc<TestType>(registry.at(name));
  }();
  const auto x = make_vector<TestType>("x", Ints{1, 2});
  std::vector<AnyOperand> inputs{x, make_vector<TestType>("temporary", Ints{3, 4})};
  const auto result = entry(inputs).at(0);
  CHECK(entry.name() == "a name too long for a short string");
  CHECK(read_back<int>(result) == Ints{31, 42});
  CHECK(x.use_count() > 1);
  inputs.clear();
  CHECK(x.use_count() == 1);
}

TEMPLATE_LIST_TEST_CASE("several threads call one entry", "", ExecutionSpaces) {
  constexpr int count = 20'000;
  constexpr int rounds = 20;
  const auto step = make_vector<TestType>("step", counting<std::int16_t>(count));
  std::vector<ViewIn<TestType, int, 1>> totals(4);
  for (auto& total : totals) total = make_filled<TestType>("total", 0, count);

  std::vector<std::future<void>> threads;
  threads.reserve(totals.size());
  for (const auto& total : totals) {
    threads.push_back(
        std::async(std::launch::async, [&step, total, exec = new_instance<TestType>()] {
          const auto& plus = builtins<TestType>().at("add");
          for (int i = 0; i < rounds; ++i) plus(exec, {total, step}, {.out = {total}});
          exec.fence();
        }));
  }
  for (auto& thread : threads) thread.get();
  for (const auto& total : totals) CHECK(read_back(total) == counting<int>(count, 0, rounds));
}

TEMPLATE_LIST_TEST_CASE("an entry refuses a bad call and writes nothing", "", ExecutionSpaces) {
  Registry<TestType> registry;
  const auto& f = registry.add(weighted("f", 10)).at("f");
  const auto x = make_filled<TestType>("x", 1, 3);
  const auto shorts = make_filled<TestType, std::int16_t>("shorts", 1, 3);
  const auto y = make_filled<TestType>("y", 7, 3);
  const Kokkos::View<const int*, Kokkos::LayoutRight, typename TestType::memory_space> frozen = y;

// Resolving a call has to refuse it just as running it does.
#define CHECK_REFUSED(Type, message, ...)     \
  CHECK_ERROR(Type, message, f(__VA_ARGS__)); \
  CHECK_ERROR(Type, message, f.resolve(__VA_ARGS__))

  CHECK_REFUSED(TypeError, "f: takes 2 inputs, not 0", {}, {.out = {y}});
  CHECK_REFUSED(TypeError, "f: takes 2 inputs, not 100", std::vector<AnyOperand>(100, x));
  CHECK_REFUSED(TypeError, "f: gives 1 output, not 2", {x, x}, {.out = {y, y}});
  CHECK_REFUSED(TypeError, "f: an output must be an array, not a scalar", {x, x}, {.out = {1.5}});
  CHECK_REFUSED(ValueError,
                "f: a call with ku::where needs ku::out, which keeps the masked elements. It was "
                "given 2 inputs, where.",
                {x, x}, {.where = true});
  CHECK_REFUSED(TypeError, "f: the mask (\"x\") is int32, not bool", {x, x},
                {.out = {y}, .where = x});
  CHECK_REFUSED(TypeError,
                "f: no loop takes (int32, a complex scalar); its loops are "
                "(int32, int32) -> int32; (float32, float32) -> float32",
                {x, std::complex(0., 1.)}, {.out = {y}});
  CHECK_REFUSED(TypeError,
                "f: argument 1 (\"shorts\") is int16, which casting::no does not convert to the "
                "loop's int32",
                {x, shorts}, {.out = {y}, .casting = Casting::no});
  CHECK_REFUSED(TypeError,
                "f: output 0 (\"y\") is int32, to which casting::same_kind does not convert the "
                "loop's float32",
                {x, x}, {.out = {y}, .dtype = DType::float32});
  CHECK_REFUSED(OverflowError, "f: argument 1 is 4294967296, which does not fit the loop's int32",
                {x, 1LL << 32}, {.out = {y}});
  CHECK_REFUSED(ShapeError,
                "f: argument 1 (\"x\") has shape (2), which does not broadcast with (3)",
                {x, slice(x, 0, 0, 2)}, {.out = {y}});
  CHECK_REFUSED(ShapeError, "f: output 0 (\"y\") has shape (1), but the result has shape (3)",
                {x, x}, {.out = {slice(y, 0, 0, 1)}});
  CHECK_REFUSED(ValueError, "f: output 0 (\"y\") is read-only", {x, x}, {.out = {frozen}});
#undef CHECK_REFUSED
  CHECK_ERROR(ValueError,
              "f: argument 1 (\"y\") overlaps output 0 (\"y\"), and no_copy forbids a copy",
              f({x, flip(y, 0)}, {.out = {y}, .no_copy = true}));
  CHECK(read_back(y) == Ints{7, 7, 7});
}

}  // namespace
}  // namespace kufunc::test
