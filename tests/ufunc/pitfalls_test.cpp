// Inputs that broke similar libraries.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/spaces.hpp"
#include "ufuncs.hpp"

namespace kufunc::test {
namespace {

TEMPLATE_LIST_TEST_CASE("a leading axis broadcasts only when asked", "", ExecutionSpaces) {
  const TestType exec;
  const auto matrix = make_view<TestType, int>("matrix", counting<int>(6), 2, 3);
  const auto scales = make_vector<TestType, int>("scales", {10, 100});
  CHECK(read_back(times(exec, matrix, expand_dims(scales, 1))) == Ints{0, 10, 20, 300, 400, 500});
  CHECK_ERROR(ShapeError,
              "times: argument 1 (\"scales\") has shape (2), which does not broadcast with (2, 3)",
              times(exec, matrix, scales));
}

TEMPLATE_LIST_TEST_CASE("a slice of one column keeps its stride", "", ExecutionSpaces) {
  const auto matrix = make_view<TestType, int>("matrix", {9, 6, 3, 8, 5, 2, 7, 4, 1}, 3, 3);
  const auto result = times(TestType{}, 2, Kokkos::subview(matrix, Kokkos::ALL, std::pair(0, 1)));
  CHECK(result.extent(1) == 1);
  CHECK(read_back(result) == Ints{18, 16, 14});
}

TEMPLATE_LIST_TEST_CASE("a padded subview is read by its run-time strides", "", ExecutionSpaces) {
  const auto memory = make_vector<TestType>("memory", counting<int>(20));
  const ViewIn<TestType, int, 2, Kokkos::LayoutLeft> matrix(memory.data(), 4, 5);
  const auto inner = Kokkos::subview(matrix, std::pair(1, 3), std::pair(1, 4));
  CHECK(read_back(plus(TestType{}, inner, 1)) == Ints{6, 10, 14, 7, 11, 15});
}

TEMPLATE_LIST_TEST_CASE("a reversed operand is read backward", "", ExecutionSpaces) {
  const auto units = make_vector<TestType>("units", counting<int>(4));
  const auto tens = make_vector<TestType>("tens", counting<int>(4, 0, 10));
  CHECK(read_back(plus(TestType{}, flip(units, 0), tens)) == Ints{3, 12, 21, 30});
}

TEMPLATE_LIST_TEST_CASE("a matrix is added in place to its own transpose", "", ExecutionSpaces) {
  const auto a = make_view<TestType, int>("a", {1, 2, 3, 4}, 2, 2);
  plus(TestType{}, a, transpose(a), out(a));
  CHECK(read_back(a) == Ints{2, 5, 5, 8});
}

TEMPLATE_LIST_TEST_CASE("a stretched output is refused", "", ExecutionSpaces) {
  const auto a = make_view<TestType, int>("a", {1, 2, 3, 4}, 2, 2);
  const auto row = make_vector<TestType, int>("row", {7, 7});
  CHECK_ERROR(ValueError,
              "plus: output 0 (\"row\") overlaps itself, so results would overwrite each other",
              plus(TestType{}, a, 1, out(broadcast_to(row, 2, 2))));
  CHECK(read_back(row) == Ints{7, 7});
}

TEMPLATE_LIST_TEST_CASE("a few elements may lie more than 2^32 bytes apart", "", ExecutionSpaces) {
  using Memory = TestType::memory_space;
  constexpr std::int64_t stride = std::int64_t{1} << 31;
  const TestType exec;
  const ViewIn<TestType, std::int8_t, 1> memory(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "vast"), 2 * stride + 1);
  const auto sparse = slice(memory, 0, 0, std::nullopt, stride);
  for (int i = 0; i < 3; ++i) {
    upload<Memory>(memory.data() + i * stride, Bytes{static_cast<std::byte>(i + 1)});
  }

  CHECK(read_back(plus(exec, sparse, 1)) == std::vector<std::int8_t>{2, 3, 4});
  plus(exec, flip(sparse, 0), 10, out(sparse));
  for (int i = 0; i < 3; ++i) CHECK(read_back(select(sparse, 0, i))[0] == 13 - i);
}

struct SumBytes {
  const std::int8_t* bytes;
  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& sum) const { sum += bytes[i]; }
};

TEMPLATE_LIST_TEST_CASE("an output may have more than 2^31 elements", "", ExecutionSpaces) {
  constexpr std::int64_t count = (std::int64_t{1} << 31) + 5;
  const TestType exec;
  const auto one = make_view<TestType, std::int8_t>("one", {1});
  const ViewIn<TestType, std::int8_t, 1> result("result", count);
  plus(exec, broadcast_to(one, count), 0, out(result));

  std::int64_t sum = 0;
  const Kokkos::RangePolicy<TestType, Kokkos::IndexType<std::int64_t>> all(exec, 0, count);
  Kokkos::parallel_reduce(all, SumBytes{result.data()}, sum);
  CHECK(sum == 2147483653);
}

TEMPLATE_LIST_TEST_CASE("thin shapes are covered either way round", "", ExecutionSpaces) {
  constexpr int length = 131072;
  const TestType exec;
  const auto i = make_vector<TestType>("i", counting<int>(2));
  const auto j = make_vector<TestType>("j", counting<int>(length));
  const auto sum = [](const Ints& v) { return std::reduce(v.begin(), v.end(), std::int64_t{0}); };

  const auto wide = plus(exec, expand_dims(i, 1), j);
  const auto tall = plus(exec, expand_dims(j, 1), i);
  CHECK(sum(read_back(wide)) == 17179869184);
  CHECK(sum(read_back(tall)) == 17179869184);
  CHECK((read_back(plus(exec, transpose(wide), 0)) == read_back(tall)));
  CHECK((read_back(plus(exec, transpose(tall), 0)) == read_back(wide)));
}

TEMPLATE_LIST_TEST_CASE("an empty array broadcasts", "", ExecutionSpaces) {
  const auto none = make_filled<TestType>("none", 1, 0, 3);
  const auto row = make_filled<TestType>("row", 1, 1, 3);
  CHECK(AnyView(plus(TestType{}, none, row)).shape() == Shape{0, 3});
  CHECK_ERROR(ShapeError,
              "plus: argument 1 (\"two\") has shape (2, 3), which does not broadcast with (0, 3)",
              plus(TestType{}, none, make_filled<TestType>("two", 1, 2, 3)));
}

struct Cosine {
  KOKKOS_FUNCTION double operator()(double x) const { return Kokkos::cos(x); }
};

TEMPLATE_LIST_TEST_CASE("scalars alone give rank 0", "", ExecutionSpaces) {
  const auto result = vectorize<double(double)>("cosine", Cosine{})(TestType{}, 1.2);
  STATIC_CHECK(std::same_as<decltype(result), const ViewIn<TestType, double, 0>>);
  CHECK(std::abs(read_back(result)[0] - 0.3623577544766736) < 2e-16);
}

TEMPLATE_LIST_TEST_CASE("each operand may start anywhere", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType>("x", counting<int>(9));
  CHECK(read_back(plus(exec, slice(x, 0, 1, 8), slice(x, 0, 2, 9))) == counting<int>(7, 3, 2));

  constexpr int count = 10'001;
  const auto ramp = make_vector<TestType>("ramp", counting<int>(count + 3));
  for (int offsets = 0; offsets < 64; ++offsets) {
    const int a = offsets % 4;
    const int b = offsets / 4 % 4;
    const int c = offsets / 16;
    CAPTURE(a, b, c);
    const auto result = make_filled<TestType>("result", -1, count + 4);
    plus(exec, slice(ramp, 0, a, a + count), slice(ramp, 0, b, b + count),
         out(slice(result, 0, c, c + count)));
    Ints expected = repeated(count + 4, -1);
    std::ranges::copy(counting<int>(count, a + b, 2), expected.begin() + c);
    REQUIRE((read_back(result) == expected));
  }
}

TEMPLATE_LIST_TEST_CASE("only a typed scalar widens an array", "", ExecutionSpaces) {
  const TestType exec;
  const auto x = make_vector<TestType, float>("x", {1, 2});
  const double variable = 2.0;
  CHECK(read_back(times(exec, x, variable)) == Floats{2, 4});
  CHECK(read_back(times(exec, x, typed(0.1))) == Doubles{0.1, 0.2});
  CHECK(read_back(times(exec, x, make_view<TestType, double>("rank 0", {0.1}))) ==
        Doubles{0.1, 0.2});
}

struct Below {
  KOKKOS_FUNCTION bool operator()(std::int64_t a, std::uint64_t b) const {
    return a < 0 || static_cast<std::uint64_t>(a) < b;
  }
  KOKKOS_FUNCTION bool operator()(double a, double b) const { return a < b; }
};

TEMPLATE_LIST_TEST_CASE("a mixed loop compares signed with unsigned", "", ExecutionSpaces) {
  // As doubles, the second pair would be equal.
  constexpr std::int64_t big = std::int64_t{1} << 62;
  const auto below =
      vectorize<bool(double, double), bool(std::int64_t, std::uint64_t)>("below", Below{});
  const auto a = make_vector<TestType, std::int64_t>("a", {-1, big, 1});
  const auto b = make_vector<TestType, std::uint64_t>("b", {1, big + 1, 1});
  CHECK(read_back(below(TestType{}, a, b)) == std::vector{true, true, false});
  CHECK(read_back(below(TestType{}, b, a)) == std::vector{false, false, false});
}

TEMPLATE_LIST_TEST_CASE("several results come as a tuple", "", ExecutionSpaces) {
  const auto [quotient, remainder] = div_mod(TestType{}, typed(-7), 2);
  CHECK(read_back(quotient) == Ints{-4});
  CHECK(read_back(remainder) == Ints{1});
}

TEMPLATE_LIST_TEST_CASE("a mask leaves the output's other elements", "", ExecutionSpaces) {
  const auto a = make_view<TestType, int>("a", {1, 2, -2, 2, 1, -2}, 2, 3);
  const auto b = make_vector<TestType, int>("b", {10, 20, 30});
  const auto mask = make_vector<TestType, bool>("mask", {true, true, false});
  const auto result = make_filled<TestType>("result", -1, 2, 3);
  times(TestType{}, a, b, where(mask), out(result));
  CHECK(read_back(result) == Ints{10, 40, -1, 20, 20, -1});
}

TEMPLATE_LIST_TEST_CASE("a strided subview is copied to the host", "", ExecutionSpaces) {
  const auto cube =
      make_view<TestType, int, Kokkos::LayoutLeft>("cube", counting<int>(512), 8, 8, 8);
  const auto plane = make_filled<Kokkos::HostSpace>("plane", -1, 1, 8, 8);
  ku::copy(TestType{}, Kokkos::subview(cube, std::pair(1, 2), Kokkos::ALL, Kokkos::ALL),
           out(plane));
  CHECK(Ints(plane.data(), plane.data() + 64) == counting<int>(64, 64));
}

}  // namespace
}  // namespace kufunc::test
