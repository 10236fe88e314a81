// The kinds of operand and of functor.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <concepts>
#include <cstdint>
#include <vector>

#include "gufuncs.hpp"
#include "support/arrays.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

struct Affine {
  int slope;
  KOKKOS_FUNCTION void operator()(int x, int offset, int& y) const { y = slope * x + offset; }
};

/// Has no default constructor, and a size that is no power of two.
struct Particle {
  constexpr Particle(short x_at, short y_at, short its_mass) : x(x_at), y(y_at), mass(its_mass) {}
  short x, y, mass;
  friend bool operator==(const Particle&, const Particle&) = default;
};

struct Heavier {
  template <class Pair>
  KOKKOS_FUNCTION void operator()(Pair pair, Particle least, Particle& result) const {
    result = least;
    for (int i = 0; i < 2; ++i) result = pair(i).mass > result.mass ? pair(i) : result;
  }
};

// nvcc wants a kernel's lambda in a function whose return type is not deduced.
template <class Space>
Ints traces_plus(const ViewIn<Space, int, 3>& matrices, int start) {
  const auto add_up = KOKKOS_LAMBDA(CoreView<const int, 2> a, int& sum) {
    sum = start;
    for (int i = 0; i < a.extent_int(0); ++i) sum += a(i, i);
  };
  const auto named = guvectorize<"(n,n)->()", void(int, int&)>("trace", add_up);
  const auto frozen = guvectorize<"(2,2)->()", void(int, int&)>("trace", add_up);
  const Ints traces = read_back(named(Space{}, matrices));
  CHECK(read_back(frozen(Space{}, matrices)) == traces);
  return traces;
}

TEMPLATE_LIST_TEST_CASE("a lambda takes CoreViews, and may capture", "", ExecutionSpaces) {
  const auto matrices = make_view<TestType>("matrices", counting<int>(8), 2, 2, 2);
  CHECK(traces_plus<TestType>(matrices, 100) == Ints{103, 111});
}

TEMPLATE_LIST_TEST_CASE("a () input may be a scalar or have rank 0", "", ExecutionSpaces) {
  const TestType exec;
  const auto result = make_filled<TestType>("result", 7, 3);
  powers(exec, 2, out(result));
  CHECK(read_back(result) == Ints{1, 2, 4});
  powers(exec, make_filled<TestType>("three", 3), out(result));
  CHECK(read_back(result) == Ints{1, 3, 9});
  entry_of<TestType>(powers)({typed(std::int8_t{-4})}, {.out = {result}});
  CHECK(read_back(result) == Ints{1, -4, 16});
}

TEMPLATE_LIST_TEST_CASE("a signature without axes makes a ufunc", "", ExecutionSpaces) {
  const auto affine = guvectorize<"(),()->()", void(int, int, int&)>("affine", Affine{10});
  const auto x = make_vector<TestType, int>("x", {1, 2, 3});
  const auto mask = make_vector<TestType, bool>("mask", {true, false, true});
  affine(TestType{}, x, 5, out(x), where(mask), no_copy);
  CHECK(read_back(x) == Ints{15, 2, 35});
}

TEMPLATE_LIST_TEST_CASE("a gufunc without loops takes the operands' types", "", ExecutionSpaces) {
  const auto a = make_vector<TestType, float>("a", {0.5F, 1.5F});
  const auto b = make_view<TestType, std::int16_t>("b", {1, 2, 3, 4}, 2, 2);
  const auto result = make_filled<TestType>("result", 7.0, 2);
  guvectorize<"(n),(n)->()">("any_dot", Dot{})(TestType{}, a, b, out(result), no_copy);
  CHECK(read_back(result) == Doubles{3.5, 7.5});
}

TEMPLATE_LIST_TEST_CASE("a loop may name a user's type", "", ExecutionSpaces) {
  using Particles = std::vector<Particle>;
  const auto heavier =
      guvectorize<"(2),()->()", void(Particle, Particle, Particle&)>("heavier", Heavier{});
  const Particles particles{{1, 2, 3}, {4, 5, 9}, {6, 7, 1}, {8, 9, 2}};
  const auto pairs = make_view<TestType>("pairs", particles, 2, 2);
  const Particle least(0, 0, 5);
  CHECK(read_back(heavier(TestType{}, flip(pairs, 1), least)) == Particles{particles[1], least});
}

TEMPLATE_LIST_TEST_CASE("an inout arrives holding its values", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType, int>("x", {1, 2});
  const auto totals = make_view<TestType, int>("totals", {10, 20, 30, 40}, 2, 2);
  add_to(exec, x, out(totals), no_copy);
  CHECK(read_back(totals) == Ints{11, 22, 31, 42});

  // In the loop that x alone would choose, the halves would be lost.
  const auto halves = make_vector<RemoteMemory<TestType>, float>("halves", {0.5F, 1.5F});
  add_to(exec, x, out(halves));
  CHECK(read_back(halves) == std::vector{1.5F, 3.5F});
  add_to(exec, AnyView(x), out(flip(halves, 0)));
  CHECK(read_back(halves) == std::vector{3.5F, 4.5F});
}

TEMPLATE_LIST_TEST_CASE("a typed call casts, and takes any core stride", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType, std::int16_t>("x", {1, 4, 9});
  const auto steps = make_filled<TestType>("steps", 7.0, 2);
  differences(exec, flip(x, 0), out(flip(steps, 0)));
  CHECK(read_back(steps) == Doubles{-3, -5});

  const auto twos = broadcast_to(make_filled<TestType>("two", 2), 3);
  const std::same_as<ViewIn<TestType, double, 0>> auto sum = inner(exec, x, twos, dtype<double>());
  CHECK(read_back(sum) == Doubles{28});
}

TEMPLATE_LIST_TEST_CASE("inputs are read before outputs are written", "", ExecutionSpaces) {
  const auto x = make_vector<TestType, int>("x", {1, 4, 9, 16});
  entry_of<TestType>(differences)({x}, {.out = {slice(x, 0, 1, 4)}});
  CHECK(read_back(x) == Ints{1, 3, 5, 7});

  const auto totals = make_view<TestType, int>("totals", {1, 2, 3, 4}, 2, 2);
  entry_of<TestType>(add_to)({transpose(totals)}, {.out = {totals}});
  CHECK(read_back(totals) == Ints{2, 5, 5, 8});
}

TEMPLATE_LIST_TEST_CASE("an AnyView chooses the loop at run time", "", ExecutionSpaces) {
  using Any = AnyView<typename TestType::memory_space>;
  const auto dot = [](const Any& x) -> Any { return inner(TestType{}, x, x); };
  CHECK(read_back<int>(dot(make_vector<TestType, std::int8_t>("bytes", {100, 2}))) == Ints{10'004});
  CHECK(read_back<double>(dot(make_vector<TestType, float>("reals", {0.5F, 2}))) == Doubles{4.25});
}

TEST_CASE("with_loops adds loops, and replaces those with the same inputs") {
  const auto extended = inner.with_loops<void(int, int, double&), void(float, float, float&)>();
  const auto x = make_filled<Kokkos::HostSpace>("x", 1, 2);
  const Resolution resolution = extended.resolve(x, x);
  CHECK(resolution.input_dtypes == std::vector{DType::int32, DType::int32});
  CHECK(resolution.output_dtypes == std::vector{DType::float64});
}

TEMPLATE_LIST_TEST_CASE("a registry describes a gufunc as it was written", "", ExecutionSpaces) {
  const auto entry = entry_of<TestType>(add_to);
  CHECK(entry.name() == "add_to");
  CHECK(entry.signature() == "(n)->(n)");
  CHECK(entry.loops() == std::vector<LoopDTypes>{{{DType::int32}, {DType::int32}},
                                                 {{DType::float64}, {DType::float64}}});
  CHECK_FALSE(entry.identity());
}

}  // namespace
}  // namespace kufunc::test
