// Containers, mdspans and a user's own array types as operands.
#include "support/arrays.hpp"

#include <kufunc/kufunc.hpp>
#include <kufunc/npy.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <filesystem>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kufunc::test::arrays {

using Space = Kokkos::DefaultExecutionSpace;
using Doubles = std::vector<double>;

/// A dense matrix in Fortran's order. It cannot be copied, so no call can have copied it.
struct Matrix {
  Matrix(int row_count, Doubles elements)
      : rows(row_count), values(std::make_shared<Doubles>(std::move(elements))) {}
  Matrix(const Matrix&) = delete;
  Matrix& operator=(const Matrix&) = delete;

  int rows;
  std::shared_ptr<Doubles> values;
};

/// The inside of a View, from its end back.
struct Interior {
  Kokkos::View<double*, Space> with_halo;
};

}  // namespace kufunc::test::arrays

template <>
struct kufunc::array_traits<kufunc::test::arrays::Matrix> {
  using Matrix = test::arrays::Matrix;
  using memory_space = Kokkos::HostSpace;
  static constexpr int rank = 2;
  static constexpr Order order = Order::column_major;

  static double* data(Matrix& a) { return a.values->data(); }
  static const double* data(const Matrix& a) { return a.values->data(); }
  static auto extent(const Matrix& a, int axis) {
    return axis == 0 ? a.rows : std::ssize(*a.values) / a.rows;
  }
  static auto owner(const Matrix& a) { return a.values; }
};

template <>
struct kufunc::array_traits<kufunc::test::arrays::Interior> {
  using Interior = test::arrays::Interior;
  using memory_space = test::arrays::Space::memory_space;
  static constexpr int rank = 1;
  static constexpr bool in_kernels = true;

  KOKKOS_FUNCTION static double* data(const Interior& a) {
    return a.with_halo.data() + extent(a, 0);
  }
  KOKKOS_FUNCTION static std::size_t extent(const Interior& a, int /*axis*/) {
    return a.with_halo.size() - 2;
  }
  KOKKOS_FUNCTION static int stride(const Interior& /*a*/, int /*axis*/) { return -1; }
  static auto owner(const Interior& a) { return a.with_halo; }
};

namespace kufunc::test::arrays {

using Point = Kokkos::Array<double, 2>;

struct AddPoints {
  KOKKOS_FUNCTION Point operator()(const Point& a, const Point& b) const {
    return {a[0] + b[0], a[1] + b[1]};
  }
};

KUFUNC_CONSTANT auto add_points = vectorize("add_points", AddPoints{});

struct Line {
  KOKKOS_FUNCTION double operator()(double x, const Point& c) const { return c[0] + c[1] * x; }
};

struct InKernel {
  Interior interior;
  decltype(Kokkos::View<double*, Space>().to_mdspan()) span;

  KOKKOS_FUNCTION void operator()(int /*i*/) const {
    const Kokkos::Array<double, 3> weights{1, 10, 100};
    const Kokkos::Array<bool, 3> mask{true, false, true};
    Kokkos::Array<double, 3> local{-1, -1, -1};
    multiply(this_thread, interior, weights, out(local), where(mask));
    add(this_thread, local, span, out(interior));
    double total = 0;
    sum(this_thread, local, out(total));
    span(0) = total;

    // Here the inner arrays are values.
    const Kokkos::Array<Point, 2> points{{{1, 2}, {3, 4}}};
    Point all{};
    add_points.reduce(this_thread, points, initial(Point{10, 20}), out(all));
    span(1) = all[1];
  }
};

TEST_CASE("standard containers are inputs, outputs and masks") {
  const Doubles a{1, 2, 3};
  std::array<double, 3> b{10, 20, 30};
  Doubles c(3);
  const std::array mask{true, false, true};

  add(Space{}, a, b, out(c));
  CHECK(c == Doubles{11, 22, 33});
  add(Space{}, std::span(a), Doubles{100}, out(b), where(mask));
  CHECK(b == std::array<double, 3>{101, 20, 103});
  add(a, Kokkos::Array<double, 1>{1}, out(std::span(c)));
  CHECK(c == Doubles{2, 3, 4});

  const auto result = add(Space{}, a, a);
  static_assert(std::same_as<decltype(result)::memory_space, Kokkos::HostSpace>);
  CHECK(read_back(result) == Doubles{2, 4, 6});
  CHECK(add(Space{}, Doubles{}, Doubles{}).extent(0) == 0);
  CHECK_THROWS_AS(add(Space{}, a, Doubles(2), out(c)), ShapeError);

  // The overlap is found, whatever types describe it.
  copy(Space{}, std::span(c).first(2), out(std::span(c).last(2)));
  CHECK(c == Doubles{2, 2, 3});
}

TEST_CASE("an option refers to its container, and keeps it const") {
  Doubles values{1, 2};
  const std::array mask{true, false};
  CHECK(detail::get<0>(out(values).arrays).data() == values.data());
  CHECK(where(mask).mask.data() == mask.data());
  CHECK(initial(values).value.data() == values.data());
  static_assert(std::same_as<decltype(detail::get<0>(out(std::as_const(values)).arrays).data()),
                             const double*>);
}

TEST_CASE("methods, reducers and gufuncs take containers and a user's type") {
  const Space exec;
  Matrix m(2, {1, 4, 2, 5, 3, 6});
  Doubles sums(3);
  add.reduce(exec, m, initial(Doubles{10, 20, 30}), out(sums));
  CHECK(sums == Doubles{15, 27, 39});
  add.reduce(exec, m, initial(std::array{1.}), out(sums));
  CHECK(sums == Doubles{6, 8, 10});
  CHECK(read_back(argmax(exec, sums)) == std::vector<std::int64_t>{2});
  CHECK(read_back(add.reduceat(exec, sums, std::array{0, 2})) == Doubles{14, 10});
  CHECK(read_back(matvec(exec, m, sums)) == Doubles{52, 124});

  add.at(exec, sums, std::vector{2, 2, 0}, std::array{1., 2., 3.});
  CHECK(sums == Doubles{9, 8, 13});
  add.at(std::span(sums), std::vector{1}, Doubles{1});
  CHECK(sums == Doubles{9, 9, 13});
  CHECK_THROWS_AS(add.at(exec, sums, std::vector{0, 3}, Doubles{1}), IndexError);
  CHECK(sums == Doubles{9, 9, 13});

  add(exec, m, sums, out(m));
  CHECK(*m.values == Doubles{10, 13, 11, 14, 16, 19});
}

TEST_CASE("adaptors, lazy operands and assignments take containers") {
  const Space exec;
  Doubles v{1, 2, 3};
  const std::vector indices{2, 2, 0};
  into(exec, v) += lazy(v) * take(v, indices);
  CHECK(v == Doubles{4, 8, 6});
  copy(exec, flip(std::span(v), 0), out(v));
  CHECK(v == Doubles{6, 8, 4});

  // The lazy operand alone keeps the matrix's elements.
  const auto squares = square.lazy(Matrix(2, {1, 3, 2, 4}));
  const auto result = eval(exec, squares);
  static_assert(std::same_as<decltype(result)::array_layout, Kokkos::LayoutLeft>);
  CHECK(read_back(result) == Doubles{1, 4, 9, 16});
}

TEST_CASE("an mdspan has its layout's strides, and its accessor's memory") {
  Doubles memory = counting<double>(12);
  using Extents = Kokkos::dextents<int, 2>;
  const Kokkos::mdspan<const double, Extents, Kokkos::layout_left> left(memory.data(), 2, 2);
  const Kokkos::layout_stride::mapping<Extents> every_other(Extents(2, 2), std::array{4, 2});
  const Kokkos::mdspan<double, Extents, Kokkos::layout_stride> strided(&memory[4], every_other);
  // In Kokkos 4.5, only a View that is not const has `to_mdspan`.
  auto view = make_view<Space, double>("view", {100, 200, 300, 400}, 2, 2);

  add(Space{}, left, view.to_mdspan(), out(strided));
  CHECK(memory == Doubles{0, 1, 2, 3, 100, 5, 202, 7, 301, 9, 403, 11});
  static_assert(std::same_as<detail::OperandOf<decltype(view.to_mdspan())>::memory_space,
                             Space::memory_space>);
}

TEST_CASE("a span of a GPU's memory is refused") {
  using Memory = Space::memory_space;
  const auto view = make_filled<Space>("view", 1., 4);
  const std::span span(view.data(), view.size());
  if (detail::Reaches<Kokkos::HostSpace, Memory>) {
    CHECK(read_back(AnyView(span).as<double, 1>()) == Doubles(4, 1));
  } else {
    CHECK_THROWS_AS(AnyView(span), ValueError);
  }
}

TEST_CASE("a view shares the owner that the traits name") {
  std::weak_ptr<Doubles> watched;
  {
    const auto any = [&] {
      const Matrix m(2, {1, 3, 2, 4});
      watched = m.values;
      return AnyView(m);
    }();
    CHECK(any.read_only());
    CHECK(read_back<double>(any) == Doubles{1, 2, 3, 4});
    CHECK(!watched.expired());
  }
  CHECK(watched.expired());

  const AnyView inside(Interior{make_vector<Space>("field", counting<double>(4))});
  CHECK(inside.label() == "field");
  CHECK(read_back<double>(inside) == Doubles{2, 1});
}

TEST_CASE("the registry and save_npy take containers") {
  Registry<Space> registry;
  registry.add(vectorize<double(double, double)>("plus", op::add{}));
  const Doubles a{1, 2};
  Doubles b{10, 20};
  registry.at("plus")({a, b}, {.out = {b}});
  CHECK(b == Doubles{11, 22});
  CHECK_THROWS_AS(registry.at("plus")({a, b}, {.out = {a}}), ValueError);

  const auto path = std::filesystem::temp_directory_path() /
                    ("kufunc-matrix-" + std::to_string(std::random_device{}()) + ".npy");
  save_npy(path, Matrix(2, {1, 3, 2, 4}));
  CHECK(read_back<double>(load_npy(path)) == Doubles{1, 2, 3, 4});
  std::filesystem::remove(path);
}

TEST_CASE("a fixed array is one value where a call is about such values") {
  const Space exec;
  const auto x = make_vector<Space, double>("x", {1, 2, 3});
  const Point c{10, 2};
  CHECK(read_back(vectorize<double(double, Point)>("line", Line{})(exec, x, c)) ==
        Doubles{12, 14, 16});
  CHECK(read_back(vectorize("line", Line{})(exec, x, typed(c))) == Doubles{12, 14, 16});

  const auto points = make_vector<Space, Point>("points", {{1, 2}, {3, 4}, {5, 6}});
  add_points(exec, points, c, out(points));
  Point total{};
  add_points.reduce(exec, points, initial(c), out(total));
  CHECK(Doubles{total[0], total[1]} == Doubles{49, 20});
}

TEST_CASE("arrays whose traits allow it are operands inside a kernel") {
  const auto field = make_vector<Space, double>("field", {7, 1, 2, 3, 7});
  auto other = make_vector<Space, double>("other", {1000, 2000, 3000});
  Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, 1), InKernel{{field}, other.to_mdspan()});
  CHECK(read_back(field) == Doubles{7, 3100, 1999, 1003, 7});
  CHECK(read_back(other) == Doubles{102, 26, 3000});
}

}  // namespace kufunc::test::arrays
