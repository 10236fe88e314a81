#include <kufunc/views/adaptors.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>

#include <numeric>

#include "support.hpp"

namespace ku = kufunc;
using Catch::Matchers::Message;
using Kokkos::HostSpace;
using ku::Shape;
using ku::test::elements;
using ku::test::matrix;

namespace {

using Values = std::vector<int>;
constexpr auto none = std::nullopt;

template <int Rank, class View>
void check_array(const View& view, const Shape& shape, const Values& values) {
  const auto typed = ku::AnyView(view).template as<const int, Rank>();
  CHECK(typed.shape() == shape);
  CHECK(elements(typed) == values);
}

/// `view` holds the values of `matrix()`.
template <class View>
void check_adaptors(const View& view, const std::string& label = "matrix") {
  check_array<2>(view, {2, 3}, {0, 1, 2, 10, 11, 12});
  check_array<2>(ku::transpose(view), {3, 2}, {0, 10, 1, 11, 2, 12});
  check_array<2>(ku::transpose(view, -1, 0), {3, 2}, {0, 10, 1, 11, 2, 12});
  check_array<2>(ku::moveaxis(view, 0, -1), {3, 2}, {0, 10, 1, 11, 2, 12});
  check_array<2>(ku::flip(view, 0), {2, 3}, {10, 11, 12, 0, 1, 2});
  if constexpr (!Kokkos::Experimental::is_offset_view_v<View>) {
    check_array<2>(ku::slice(view, -1, none, none, -2), {2, 2}, {2, 0, 12, 10});
    check_array<1>(ku::select(view, 1, -1), {2}, {2, 12});
    check_array<0>(ku::select(ku::select(view, 0, 1), 0, 1), {}, {11});
  }
  check_array<4>(ku::expand_dims(view, -1, 1), {2, 1, 3, 1}, {0, 1, 2, 10, 11, 12});
  check_array<3>(ku::broadcast_to(view, 2, 2, 3), {2, 2, 3},
                 {0, 1, 2, 10, 11, 12, 0, 1, 2, 10, 11, 12});
  CHECK(ku::flip(ku::flip(view, 1), 1).data() == view.data());
  CHECK(ku::flip(view, 0).label() == label);
}

template <class MemoryTraits>
using MatrixWith = Kokkos::View<int**, Kokkos::LayoutRight, HostSpace, MemoryTraits>;

/// An adapted view holds one share of the allocation, for as long as it lives.
template <class View>
void check_shares_ownership(const View& source) {
  const int before = source.use_count();
  {
    const auto row = ku::select(ku::flip(source, 1), 0, 1);
    CHECK(source.use_count() == before + 1);
  }
  CHECK(source.use_count() == before);
}

struct ReverseRows {
  Kokkos::View<int**> source;
  ku::StridedView<int, 2> flipped;

  KOKKOS_FUNCTION void operator()(int i) const {
    const ku::StridedView<const int, 2> converted(source);
    const ku::StridedView<const int, 1> row(&converted(i, 0), {converted.extent(1)},
                                            {converted.stride(1)});
    for (int j = 0; j < row.size(); ++j) flipped(i, j) = row(j);
  }
};

}  // namespace

TEST_CASE("adaptors take a View of any layout") {
  check_adaptors(matrix());
  check_adaptors(matrix<Kokkos::LayoutLeft>());
  check_adaptors(matrix(Kokkos::LayoutStride(2, 2, 3, 7)));
}

TEST_CASE("adaptors take a subview, whose strides its layout does not tell") {
  const Kokkos::View<int**, Kokkos::LayoutRight, HostSpace> whole("whole", 4, 7);
  const auto part = Kokkos::subview(whole, Kokkos::pair(1, 3), Kokkos::pair(2, 5));
  Kokkos::deep_copy(part, matrix());
  check_adaptors(part, "whole");
}

TEST_CASE("adaptors take const, atomic and unmanaged Views") {
  const auto view = matrix();
  const decltype(view)::const_type constant = view;
  STATIC_CHECK(std::same_as<decltype(ku::flip(constant, 0)(0, 0)), const int&>);
  check_adaptors(constant);
  check_adaptors(MatrixWith<Kokkos::MemoryTraits<Kokkos::Atomic>>(view));
  check_adaptors(MatrixWith<Kokkos::MemoryTraits<Kokkos::Unmanaged>>(view.data(), 2, 3), "");
}

TEST_CASE("axes, indices and sizes may be integers of any type") {
  enum Axis : std::uint8_t { down, across };
  const auto view = matrix();
  check_array<1>(ku::select(view, across, view.extent(1) - 1), {2}, {2, 12});
  check_array<2>(ku::slice(view, across, std::optional<short>(1), {}), {2, 2}, {1, 2, 11, 12});
  CHECK(ku::broadcast_to(view, {4, view.extent(int{down}), 3U}).shape() ==
        Shape{4, view.rank(), 3});
  const int extents[] = {4, 2, 3};
  CHECK(ku::broadcast_to(view, extents).shape() == Shape(extents));
}

TEST_CASE("a size_t that has wrapped around does not count from the end") {
  const auto view = matrix();
  const std::size_t wrapped = view.extent(0) - 3;
  CHECK_THROWS_MATCHES(
      ku::select(view, 0, wrapped), ku::OverflowError,
      Message("an axis, an index or a size is 18446744073709551615, which does not fit int64"));
  CHECK_THROWS_AS(ku::slice(view, 0, 0, wrapped), ku::OverflowError);
  CHECK_THROWS_AS(ku::flip(view, wrapped), ku::OverflowError);
  CHECK_THROWS_AS(ku::transpose(view, wrapped, 0), ku::OverflowError);
  CHECK_THROWS_AS(Shape(std::array{wrapped}), ku::OverflowError);
  CHECK_THROWS_AS(Shape::filled(std::int64_t{1} << 32, 1), ku::ShapeError);
}

TEST_CASE("a negative axis of a view or a shape counts from the end") {
  const auto check = [](const auto& view) {
    CHECK(Shape{view.extent(-1), view.extent(-2), view.stride(-1), view.stride(-2)} ==
          Shape{3, 2, 1, 3});
    CHECK(view.shape()[-1] == 3);
    CHECK(view.strides()[-2] == 3);
    CHECK(view.extent(std::int64_t{1} << 32) == 1);
    CHECK_THROWS_MATCHES(view.extent(-3), ku::ValueError,
                         Message("extent: axis -3 is out of bounds for rank 2"));
    CHECK_THROWS_AS(view.stride(-3), ku::ValueError);
  };
  check(ku::StridedView(matrix()));
  check(ku::AnyView(matrix()));
}

TEST_CASE("adaptors that take no index take an OffsetView") {
  const Kokkos::Experimental::OffsetView<int**, Kokkos::LayoutRight, HostSpace> view(matrix(),
                                                                                     {-5, 7});
  check_adaptors(view);
  check_shares_ownership(view);
}

TEST_CASE("select and slice take an OffsetView's own indices") {
  const auto plain = matrix();
  const Kokkos::Experimental::OffsetView<int**, Kokkos::LayoutRight, HostSpace> view(plain,
                                                                                     {-1, 7});
  CHECK(ku::select(view, 0, -1).data() == &view(-1, 7));
  CHECK(ku::select(view, -1, 8).data() == &view(-1, 8));
  CHECK_THROWS_AS(ku::select(view, 0, -2), ku::IndexError);
  CHECK_THROWS_AS(ku::select(view, 1, 0), ku::IndexError);

  const auto forward = ku::slice(view, 1, 8, 100);
  CHECK(forward.data() == &view(-1, 8));
  CHECK(forward.extent(1) == plain.extent_int(1) - 1);
  const auto backward = ku::slice(view, 0, 0, -2, -1);
  CHECK(backward.data() == &view(0, 7));
  CHECK(backward.extent(0) == 2);
}

TEST_CASE("adaptors give an AnyView where the rank is known only at run time") {
  const Kokkos::DynRankView<int, Kokkos::LayoutRight, HostSpace> dynamic(matrix());
  const ku::AnyView any(matrix<Kokkos::LayoutLeft>());
  STATIC_CHECK(std::same_as<decltype(ku::flip(dynamic, 0)), ku::AnyView<HostSpace>>);
  STATIC_CHECK(std::same_as<decltype(ku::flip(any, 0)), ku::AnyView<HostSpace>>);
  check_adaptors(dynamic);
  check_adaptors(any);
  check_shares_ownership(dynamic);
}

TEST_CASE("a StridedView keeps its allocation alive") {
  check_shares_ownership(matrix());
  const auto survivor = ku::flip(ku::flip(matrix(), 0), 0);
  check_adaptors(survivor);
}

TEST_CASE("slices follow Python") {
  const Kokkos::View<int*, HostSpace> v("v", 5);
  std::iota(v.data(), v.data() + 5, 0);
  constexpr auto least = std::numeric_limits<std::int64_t>::min();
  constexpr auto most = std::numeric_limits<std::int64_t>::max();

  CHECK(elements(ku::slice(v, 0, 1, 4)) == Values{1, 2, 3});
  CHECK(elements(ku::slice(v, 0, -2, none)) == Values{3, 4});
  CHECK(elements(ku::slice(v, 0, none, -1, 3)) == Values{0, 3});
  CHECK(elements(ku::slice(v, 0, -99, 99, 2)) == Values{0, 2, 4});
  CHECK(elements(ku::slice(v, 0, 99, -99, -2)) == Values{4, 2, 0});
  CHECK(elements(ku::slice(v, 0, 3, 0, -1)) == Values{3, 2, 1});
  CHECK(elements(ku::slice(v, 0, 2, none, -1)) == Values{2, 1, 0});
  CHECK(elements(ku::slice(v, 0, least, most, most)) == Values{0});
  CHECK(elements(ku::slice(v, 0, most, least, least)) == Values{4});
  CHECK(ku::slice(v, 0, 3, 1).shape() == Shape{0});
  CHECK(ku::slice(v, 0, 5, none).shape() == Shape{0});
  CHECK(ku::slice(v, 0, none, -1, -1).shape() == Shape{0});
  CHECK(ku::slice(v, 0, -99, none, -1).shape() == Shape{0});
  CHECK(ku::flip(ku::slice(v, 0, 0, 0), 0).data() == v.data());
}

TEST_CASE("moving an axis keeps the order of the others") {
  const Kokkos::View<int****, Kokkos::LayoutRight, HostSpace> v("v", 2, 3, 4, 5);
  CHECK(ku::moveaxis(v, 0, 2).shape() == Shape{3, 4, 2, 5});
  CHECK(ku::moveaxis(v, -1, 1).strides() == ku::Strides{60, 1, 20, 5});
  CHECK(ku::moveaxis(v, 2, 2).shape() == Shape{2, 3, 4, 5});
  CHECK(ku::transpose(v, {1, 3, 0, 2}).strides() == ku::Strides{20, 1, 60, 5});
}

TEST_CASE("broadcast_to takes extents in any form") {
  const auto column = ku::slice(matrix(), 1, 1, 2);
  check_array<2>(ku::broadcast_to(column, {2, 2}), {2, 2}, {1, 1, 11, 11});
  check_array<2>(ku::broadcast_to(column, std::array{2, 2}), {2, 2}, {1, 1, 11, 11});
  check_array<2>(ku::broadcast_to(column, Shape{2, 2}), {2, 2}, {1, 1, 11, 11});
  check_array<2>(ku::broadcast_to(column, 2, 0), {2, 0}, {});

  const Kokkos::View<int, HostSpace> scalar("scalar");
  scalar() = 7;
  CHECK(ku::StridedView(scalar)() == 7);
  const auto vast = ku::broadcast_to(scalar, 1 << 20, 1 << 20);
  CHECK(vast.size() == std::int64_t{1} << 40);
  CHECK(vast(1'000'000, 1'000'000) == 7);
}

TEST_CASE("a kernel builds and indexes StridedViews") {
  const Kokkos::View<int**> source("source", 2, 3);
  const Kokkos::View<int**> target("target", 2, 3);
  const auto mirror = Kokkos::create_mirror(source);
  Kokkos::deep_copy(mirror, matrix());
  Kokkos::deep_copy(source, mirror);
  Kokkos::parallel_for("reverse", 2, ReverseRows{source, ku::flip(target, 1)});
  Kokkos::deep_copy(mirror, target);
  CHECK(elements(ku::StridedView(mirror)) == Values{2, 1, 0, 12, 11, 10});
  CHECK(source.use_count() == 1);
  CHECK(target.use_count() == 1);
}

TEST_CASE("an adaptor's error names it and the values") {
  const auto v = matrix();
  CHECK_THROWS_MATCHES(ku::flip(v, 2), ku::ValueError,
                       Message("flip: axis 2 is out of bounds for rank 2"));
  CHECK_THROWS_MATCHES(ku::moveaxis(v, 0, -3), ku::ValueError,
                       Message("moveaxis: axis -3 is out of bounds for rank 2"));
  CHECK_THROWS_MATCHES(ku::transpose(v, 1, -1), ku::ValueError,
                       Message("transpose: axis 1 is repeated in (1, -1)"));
  CHECK_THROWS_MATCHES(ku::transpose(v, 0), ku::ValueError,
                       Message("transpose: axes (0) do not match shape (2, 3)"));
  CHECK_THROWS_MATCHES(ku::slice(v, 0, 0, 1, 0), ku::ValueError, Message("slice: the step is 0"));
  CHECK_THROWS_MATCHES(ku::select(v, 1, 3), ku::IndexError,
                       Message("select: index 3 is out of bounds for axis 1 of shape (2, 3)"));
  CHECK_THROWS_AS(ku::select(v, 1, -4), ku::IndexError);
  CHECK_THROWS_MATCHES(ku::expand_dims(v, 3), ku::ValueError,
                       Message("expand_dims: axis 3 is out of bounds for rank 3"));
  CHECK_THROWS_MATCHES(ku::expand_dims(ku::AnyView(v), 0, 1, 2, 3, 4, 5, 6), ku::ShapeError,
                       Message("an array has at most 8 axes"));
  CHECK_THROWS_MATCHES(ku::broadcast_to(v, 2, 1), ku::ShapeError,
                       Message("broadcast_to: shape (2, 3) does not stretch to (2, 1)"));
  CHECK_THROWS_AS(ku::broadcast_to(v, 3), ku::ShapeError);
  CHECK_THROWS_MATCHES(ku::broadcast_to(v, -1, 2, 3), ku::ShapeError,
                       Message("broadcast_to: shape (-1, 2, 3) has a negative extent"));
}

TEST_CASE("shapes broadcast from their last axes") {
  CHECK(ku::broadcast_shapes({2, 3}, {3}) == Shape{2, 3});
  CHECK(ku::broadcast_shapes({4, 1}, {5, 1, 3}, {}) == Shape{5, 4, 3});
  CHECK(ku::broadcast_shapes({0, 3}, {1, 3}) == Shape{0, 3});
  CHECK(ku::broadcast_shapes(matrix(), std::vector{4, 1, 1}) == Shape{4, 2, 3});
  CHECK(ku::broadcast_shapes() == Shape{});
  CHECK_THROWS_MATCHES(
      ku::broadcast_shapes({0}, {2}), ku::ShapeError,
      Message("broadcast_shapes: argument 1 has shape (2), which does not broadcast with (0)"));
  CHECK_THROWS_MATCHES(
      ku::broadcast_shapes({1 << 30, 1}, {1 << 30}), ku::ShapeError,
      Message("broadcast_shapes: shape (1073741824, 1073741824) has more than 2^48 elements"));
}
