// Indexing and rearranging with static ranks. chains_test.cpp covers the index arithmetic.
#include <kufunc/kufunc.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <limits>
#include <vector>

#include "support/arrays.hpp"
#include "support/errors.hpp"
#include "support/recorder.hpp"
#include "support/spaces.hpp"

namespace kufunc::test {
namespace {

using Ints = std::vector<int>;

template <class View, class Layout>
constexpr bool has_layout = std::same_as<typename View::array_layout, Layout>;

TEMPLATE_LIST_TEST_CASE("subview takes every kind of index", "", ExecutionSpaces) {
  const auto cube = make_view<TestType>("cube", counting<int>(24), 2, 3, 4);
  const auto part = subview(cube, -1, newaxis, range(std::nullopt, {}, -2), Kokkos::pair(1, 3));
  CHECK(part.shape() == Shape{1, 2, 2});
  CHECK(read_back(part) == Ints{21, 22, 13, 14});
  CHECK(read_back(subview(cube, ellipsis, 1, std::size_t{2})) == Ints{6, 18});
  CHECK(subview(cube, Kokkos::ALL, 0).shape() == Shape{2, 4});
  CHECK(read_back(subview(cube, 1, 2, 3)) == Ints{23});

  const Kokkos::Experimental::OffsetView<int***, Kokkos::LayoutRight,
                                         typename TestType::memory_space>
      ghosted(cube, {-1, -1, -1});
  CHECK(read_back(subview(ghosted, -1, 0, range(-1, 1))) == Ints{4, 5});

  CHECK_ERROR(IndexError, "subview: index 3 is out of bounds for axis 1 of shape (2, 3, 4)",
              subview(cube, 0, 3));
  CHECK_ERROR(IndexError, "subview: 4 indices are too many for shape (2, 3, 4)",
              subview(AnyView(cube), 0, 0, 0, 0));
  CHECK_ERROR(ValueError, "subview: the step is 0", subview(lazy(cube), range(0, 1, 0)));
}

TEMPLATE_LIST_TEST_CASE("a slice of a column-major View gives column-major results", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto left = make_view<TestType, int, Kokkos::LayoutLeft>("left", counting<int>(6), 2, 3);
  const auto inner = subview(flip(left, 0), Kokkos::ALL, range(1, {}));
  const auto stored = eval(exec, inner);
  CHECK(read_back(stored) == Ints{4, 5, 1, 2});
  STATIC_CHECK(has_layout<decltype(stored), Kokkos::LayoutLeft>);
  STATIC_CHECK(has_layout<decltype(eval(exec, roll(inner, 1, 0))), Kokkos::LayoutLeft>);
  STATIC_CHECK(has_layout<decltype(eval(exec, transpose(left))), Kokkos::LayoutRight>);
  const StridedView<const int, 2, typename TestType::memory_space> plain = inner;
  CHECK(plain.data() == inner.data());
}

TEMPLATE_LIST_TEST_CASE("reshape copies only when it is given an execution space", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto left = make_view<TestType, int, Kokkos::LayoutLeft>("left", counting<int>(6), 2, 3);
  CHECK_ERROR(ValueError,
              "reshape: an array of shape (2, 3) and strides (1, 2) cannot take the shape (6) "
              "without a copy; reshape(exec, v, ...) and ravel(exec, v) make one",
              ravel(left));
  CHECK(read_back(ravel(exec, left)) == counting<int>(6));
  CHECK(read_back(eval(exec, ravel(lazy(left)))) == counting<int>(6));
  const auto turned = reshape(exec, left, {3, -1}, Order::column_major);
  CHECK(turned.data() == left.data());
  CHECK(read_back(turned) == Ints{0, 4, 3, 2, 1, 5});
  CHECK_ERROR(ShapeError, "reshape: shape (2, 3) cannot become (4, -1)", reshape(left, 4, -1));
  CHECK_THROWS_AS(reshape(left, -1, -1), ShapeError);
  CHECK_THROWS_AS(reshape(slice(left, 0, 0, 0), 0, -1), ShapeError);
}

TEMPLATE_LIST_TEST_CASE("real and imag view the parts of complex numbers", "", ExecutionSpaces) {
  const TestType exec;
  const auto z = make_vector<TestType, Kokkos::complex<float>>("z", {{1, 2}, {3, 4}});
  CHECK(read_back(real(flip(z, 0))) == std::vector{3.F, 1.F});
  CHECK(read_back<float>(imag(AnyView(z))) == std::vector{2.F, 4.F});
  into(exec, real(z)) = imag(lazy(z) * z) + imag(lazy(imag(z)));
  CHECK(read_back(real(real(z))) == std::vector{4.F, 24.F});
  CHECK_THROWS_AS(imag(AnyView(real(z))), TypeError);
}

TEMPLATE_LIST_TEST_CASE("a StridedView gives a Kokkos View that shares its memory", "",
                        ExecutionSpaces) {
  auto matrix = make_view<TestType>("matrix", counting<int>(6), 2, 3);
  CHECK_THROWS_AS(flip(matrix, 1).view(), ValueError);
  const auto corners = slice(matrix, 1, 0, {}, 2).view();
  STATIC_CHECK(has_layout<decltype(corners), Kokkos::LayoutStride>);
  matrix = {};
  CHECK(corners.use_count() == 1);
  CHECK(corners.label() == "matrix");
  CHECK(read_back(corners) == Ints{0, 2, 3, 5});
}

TEMPLATE_LIST_TEST_CASE("take reads at several arrays of indices, and checks each", "",
                        ExecutionSpaces) {
  const TestType exec;
  const auto cube = make_view<TestType>("cube", counting<int>(12), 2, 3, 2);
  const auto i = make_vector<TestType, int>("i", {1, 0, -1});
  CHECK(read_back(eval(exec, take(cube, indices(i, arange(3))))) == Ints{6, 7, 2, 3, 10, 11});
  CHECK(read_back(eval(exec, take(cube, indices(i, 1), 1))) == Ints{3, 1, 5, 9, 7, 11});
  CHECK_ERROR(
      IndexError,
      R"(eval: take from "cube" holds the index 3, which is out of bounds for axis 1 of extent 3)",
      eval(exec, take(cube, indices(i, arange(1, 4)))));
  CHECK_THROWS_AS(take(cube, indices(i, 1), 2), ValueError);
  CHECK_ERROR(ShapeError,
              "take_along_axis: indices of shape (3) need the rank of an array of shape (2, 3, 2), "
              "and must broadcast with it along its other axes",
              take_along_axis(cube, i, 0));
}

TEMPLATE_LIST_TEST_CASE("linspace and diff give NumPy's values", "", ExecutionSpaces) {
  const TestType exec;
  const auto values = [&](double start, double stop, int count) {
    return read_back(eval(exec, linspace(start, stop, count)));
  };
  CHECK(values(0.1, 0.7, 4) == std::vector{0.1, 0.3, 0.5, 0.7});
  CHECK(values(0, 1, 11)[3] == 0.30000000000000004);
  CHECK(values(5, 6, 1) == std::vector{5.});
  CHECK(values(5, 6, 0).empty());
  constexpr double tiny = std::numeric_limits<double>::denorm_min();
  CHECK(values(0, tiny, 5) == std::vector{0., 0., 0., tiny, tiny});
  CHECK_THROWS_AS(linspace(0, 1, -1), ValueError);

  const auto x = make_view<TestType, int>("x", {1, 4, 9, 16, 16, 0}, 2, 3);
  CHECK(read_back(eval(exec, diff(diff(x), 0))) == Ints{-3, -21});
  CHECK(read_back(eval(exec, diff(lazy(x) > 5, 1))) == std::vector{false, true, false, true});
}

TEMPLATE_LIST_TEST_CASE("pad refuses what NumPy refuses", "", ExecutionSpaces) {
  const auto bytes = make_vector<TestType, std::int8_t>("bytes", {1, 2});
  CHECK_ERROR(ValueError, "pad: the widths -1 and 0 must be from 0 to 2^48",
              pad(bytes, 0, -1, 0, Pad::edge));
  CHECK_ERROR(ValueError, "pad: axis 0 of shape (0) is empty, so only a scalar can pad it",
              pad(slice(bytes, 0, 0, 0), 0, 1, 0, Pad::wrap));
  CHECK_THROWS_AS(pad(bytes, 0, 1, 1, 300), OverflowError);
  CHECK_THROWS_AS(roll(bytes, 1, 1), ValueError);
}

TEMPLATE_LIST_TEST_CASE("a stencil of a stencil is one kernel", "", ExecutionSpaces) {
  const auto exec = new_instance_with_teams<TestType>();
  const auto x = eval(exec, reshape(arange(120'000) * arange(120'000), 300, 400));
  const auto y = make_filled<TestType>("y", std::int64_t{0}, 300, 398);
  const auto second = diff(diff(x, 1), 1);
  const auto step = [&] { into(exec, y) = second + roll(second, 1, 0); };
  step();
  const Events events = record(step);
  CHECK(events.kernels.size() == 1);
  CHECK(events.allocations.empty());
  CHECK(events.fences.empty());
  CHECK(read_back(y) == repeated<std::int64_t>(300 * 398, 4));
}

}  // namespace
}  // namespace kufunc::test
