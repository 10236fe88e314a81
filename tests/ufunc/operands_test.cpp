// What a call takes, and what it gives back.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <complex>
#include <concepts>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "support/arrays.hpp"
#include "support/spaces.hpp"
#include "ufuncs.hpp"

namespace kufunc::test {
namespace {

using Kokkos::LayoutLeft;
using Kokkos::LayoutRight;

TEMPLATE_LIST_TEST_CASE("every kind of view is an input and an output", "", ExecutionSpaces) {
  using Memory = TestType::memory_space;
  const TestType exec;
  const auto right = make_view<TestType, int>("right", counting<int>(6), 2, 3);
  const auto left = make_view<TestType, int, LayoutLeft>("left", counting<int>(6), 2, 3);
  int calls = 0;
  const auto increment = [&](const auto& from, const auto& to) {
    plus(exec, from, 1, out(to));
    CHECK(read_back(right) == counting<int>(6, ++calls));
  };

  increment(left, Kokkos::View<int[2][3], LayoutRight, Memory>(right));
  increment(Kokkos::View<const int**, LayoutRight, Memory,
                         Kokkos::MemoryTraits<Kokkos::RandomAccess | Kokkos::Unmanaged>>(right),
            Kokkos::View<int**, Kokkos::LayoutStride, Memory>(right));
  const Kokkos::DynRankView<int, LayoutRight, Memory> dynamic(right);
  increment(dynamic, dynamic);
  const Kokkos::Experimental::OffsetView<int**, LayoutRight, Memory> offset(right, {-1, 5});
  increment(offset, offset);
  const Kokkos::View<int**, LayoutRight, Memory, Kokkos::MemoryTraits<Kokkos::Atomic>> atomic(
      right);
  increment(atomic, atomic);
  increment(transpose(right), transpose(right));
}

TEMPLATE_LIST_TEST_CASE("ranks 0 and 8 meet", "", ExecutionSpaces) {
  const auto high = make_view<TestType, int>("high", counting<int>(16), 2, 1, 2, 1, 2, 1, 2, 1);
  const auto low = make_view<TestType, int>("low", {5});
  CHECK(read_back(plus(TestType{}, high, low)) == counting<int>(16, 5));
  plus(TestType{}, low, low, out(low));
  CHECK(read_back(low) == Ints{10});
  plus(TestType{}, low, low, out(high));
  CHECK(read_back(high) == repeated(16, 20));
}

TEST_CASE("the execution space may be left out, and options come in any order") {
  using Space = Kokkos::DefaultExecutionSpace;
  const auto x = make_vector<Space, int>("x", {1, 2});
  const auto second = where(make_vector<Space, bool>("mask", {false, true}));
  plus(x, 10, no_copy, second, casting::no, out(x), dtype<int>());
  CHECK(read_back(x) == Ints{1, 12});
  plus(x, 10, out(x), where(false));
  CHECK(read_back(x) == Ints{1, 12});
  plus(x, 10, out(x), where(true));
  CHECK(read_back(x) == Ints{11, 22});
}

struct Lookup {
  const int* table;
  int* calls;

  KOKKOS_FUNCTION int operator()(int i) const {
    Kokkos::atomic_inc(calls);
    return table[i];
  }
};

TEMPLATE_LIST_TEST_CASE("a functor has state, and sees no masked element", "", ExecutionSpaces) {
  const auto table = make_vector<TestType, int>("table", {5, 6, 7});
  const auto calls = make_view<TestType, int>("calls", {0});
  const auto lookup = vectorize<int(int)>("lookup", Lookup{table.data(), calls.data()});
  const auto x = make_vector<TestType, int>("x", {2, 1 << 30, 0});
  lookup(TestType{}, x, out(x), where(make_vector<TestType, bool>("mask", {true, false, true})));
  CHECK(read_back(x) == Ints{7, 1 << 30, 5});
  CHECK(read_back(calls) == Ints{2});
}

template <class Space>
void look_up_with_lambda(const ViewIn<Space, int, 1>& x, const ViewIn<Space, int, 1>& table,
                         int offset) {
  const auto lookup = KOKKOS_LAMBDA(int i) { return table(i) + offset; };
  vectorize("lookup", lookup)(Space{}, x, out(x));
}

TEMPLATE_LIST_TEST_CASE("a lambda captures values and Views", "", ExecutionSpaces) {
  const auto x = make_vector<TestType, int>("x", {2, 0});
  look_up_with_lambda<TestType>(x, make_vector<TestType, int>("table", {5, 6, 7}), 100);
  CHECK(read_back(x) == Ints{107, 105});
}

/// It has no default constructor, and is larger than a cache line.
struct Spectrum {
  KOKKOS_FUNCTION explicit Spectrum(int level) {
    for (int& band : bands) band = level++;
  }
  int bands[25];
};

struct Amplify {
  KOKKOS_FUNCTION Spectrum operator()(const Spectrum& s, int gain) const {
    return Spectrum(s.bands[24] * gain);
  }
};

TEMPLATE_LIST_TEST_CASE("a user's type is an element and a scalar", "", ExecutionSpaces) {
  const TestType exec;
  const auto amplify = vectorize<Spectrum(Spectrum, int)>("amplify", Amplify{});
  const auto spectra = amplify(exec, Spectrum(1), make_vector<TestType, int>("gains", {1, 2, 3}));
  amplify(exec, flip(spectra, 0), 2, out(spectra));
  Ints firsts;
  for (const Spectrum& spectrum : read_back(spectra)) firsts.push_back(spectrum.bands[0]);
  CHECK(firsts == Ints{198, 148, 98});
}

struct Answer {
  KOKKOS_FUNCTION int operator()() const { return 42; }
};

struct Digits {
  template <class... Ts>
  KOKKOS_FUNCTION int operator()(Ts... digits) const {
    int number = 0;
    ((number = 10 * number + digits), ...);
    return number;
  }
};

TEMPLATE_LIST_TEST_CASE("a ufunc takes any number of inputs", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType, int>("x", {1, 2});
  const auto y = flip(x, 0);
  CHECK(read_back(vectorize("digits", Digits{})(exec, x, y, 7, x, x, y, 9, y)) ==
        Ints{12711292, 21722191});
  vectorize<int()>("answer", Answer{})(exec, out(x));
  CHECK(read_back(x) == Ints{42, 42});
}

TEMPLATE_LIST_TEST_CASE("without loops, a functor gets the operands' types", "", ExecutionSpaces) {
  const TestType exec;
  const auto sum = vectorize("sum", Plus{});
  CHECK(read_back(sum(exec, make_vector<TestType, long long>("x", {1LL << 40}), 1)) ==
        std::vector{(1LL << 40) + 1});

  const auto z = make_vector<TestType, Kokkos::complex<float>>("z", {{1, 2}});
  CHECK(read_back(sum(exec, z, std::complex<double>(3, 4)))[0] == Kokkos::complex<float>(4, 6));

  const auto half = make_vector<TestType, float16>("half", {float16(2048)});
  CHECK(read_back(sum(exec, half, 1.0))[0].bits() == float16(2048).bits());
  CHECK(read_back(sum(exec, half, 1.0, dtype<float>())) == Floats{2049});

  const auto a = make_vector<TestType, int>("a", {-7});
  const auto b = make_vector<TestType, int>("b", {2});
  vectorize("split", DivMod{})(exec, a, b, out(b, a));
  CHECK(read_back(b) == Ints{-4});
  CHECK(read_back(a) == Ints{1});
}

TEMPLATE_LIST_TEST_CASE("a result's layout follows the inputs", "", ExecutionSpaces) {
  const TestType exec;
  const auto right = make_view<TestType, int>("right", counting<int>(6), 2, 3);
  const auto left = make_view<TestType, int, LayoutLeft>("left", counting<int>(6), 2, 3);
  const auto row = make_view<TestType, int, LayoutLeft>("row", {0, 0, 0}, 3);
  using Left = ViewIn<TestType, int, 2, LayoutLeft>;
  using Right = ViewIn<TestType, int, 2, LayoutRight>;

  const std::same_as<Left> auto from_left = plus(exec, left, flip(row, 0));
  const std::same_as<Right> auto from_both = plus(exec, left, right);
  const std::same_as<ViewIn<TestType, int, 1>> auto from_row = plus(exec, row, row);
  CHECK(read_back(from_left) == counting<int>(6));
  CHECK(read_back(from_both) == counting<int>(6, 0, 2));
  CHECK(from_row.label() == "kufunc::plus::result");

  const std::same_as<std::tuple<Left, Left>> auto both = div_mod(exec, left, 4);
  CHECK(read_back(std::get<0>(both)) == Ints{0, 0, 0, 0, 1, 1});
  CHECK(read_back(std::get<1>(both)) == Ints{0, 1, 2, 3, 0, 1});
}

TEMPLATE_LIST_TEST_CASE("a result of run-time rank is an AnyView", "", ExecutionSpaces) {
  using Memory = TestType::memory_space;
  const auto left = make_view<TestType, int, LayoutLeft>("left", counting<int>(6), 2, 3);
  const std::same_as<AnyView<Memory>> auto result =
      plus(TestType{}, Kokkos::DynRankView<int, LayoutLeft, Memory>(left), 1);
  CHECK(result.shape() == Shape{2, 3});
  CHECK(result.strides() == Strides{1, 2});
  CHECK(read_back<int>(result) == counting<int>(6, 1));
}

TEMPLATE_LIST_TEST_CASE("a result is on the host only if all inputs are", "", ExecutionSpaces) {
  const TestType exec;
  const auto host = make_vector<Kokkos::HostSpace, int>("host", {1, 2});
  const std::same_as<ViewIn<Kokkos::HostSpace, int, 1>> auto from_host = plus(exec, host, host);
  CHECK(from_host(1) == 4);

  const auto far = make_vector<RemoteMemory<TestType>, int>("far", {10, 20});
  const std::same_as<ViewIn<TestType, int, 1>> auto mixed =
      plus(exec, far, make_vector<TestType, int>("near", {1, 2}));
  CHECK(read_back(mixed) == Ints{11, 22});
}

TEST_CASE("a ufunc keeps its own copy of its name") {
  std::string name(63, 'n');
  const auto named = vectorize(name, Plus{}).with_identity(0).reorderable();
  name.assign(63, 'x');
  CHECK(named.name() == std::string(63, 'n'));
}

}  // namespace
}  // namespace kufunc::test
