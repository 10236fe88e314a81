#include <kufunc/kufunc.hpp>

#include "support/arrays.hpp"
#include "support/compare.hpp"

namespace kufunc::perf {
namespace {

using Right = Kokkos::LayoutRight;
using Left = Kokkos::LayoutLeft;

/// A product as a user would write it.
struct Multiply {
  template <class A, class B, class C>
  KOKKOS_FUNCTION void operator()(const A& a, const B& b, const C& c) const {
    for (int i = 0; i < c.extent_int(0); ++i) {
      for (int j = 0; j < c.extent_int(1); ++j) {
        typename C::value_type sum = 0;
        for (int k = 0; k < a.extent_int(1); ++k) sum += a(i, k) * b(k, j);
        c(i, j) = sum;
      }
    }
  }
};

KUFUNC_CONSTANT auto frozen =
    guvectorize<"(3,3),(3,3)->(3,3)", void(float, float, float&), void(double, double, double&)>(
        "frozen", Multiply{});
KUFUNC_CONSTANT auto any_size =
    guvectorize<"(n,k),(k,m)->(n,m)", void(double, double, double&)>("any_size", Multiply{});

/// One index for each slice or, if there is only one, for each element.
template <class View>
struct PlainProduct {
  View a;
  View b;
  View c;

  KOKKOS_FUNCTION void operator()(std::size_t index) const {
    if (c.extent(0) == 1) return element(0, index / c.extent(2), index % c.extent(2));
    for (std::size_t i = 0; i < c.extent(1); ++i) {
      for (std::size_t j = 0; j < c.extent(2); ++j) element(index, i, j);
    }
  }
  KOKKOS_FUNCTION void element(std::size_t slice, std::size_t i, std::size_t j) const {
    double sum = 0;
    for (std::size_t k = 0; k < a.extent(2); ++k) sum += a(slice, i, k) * b(slice, k, j);
    c(slice, i, j) = static_cast<View::value_type>(sum);
  }
};

struct Sizes {
  std::size_t slices;
  std::size_t rows;
  std::size_t depth = rows;
  std::size_t columns = rows;
};

template <class T, class Layout = Right, class Call>
void product(benchmark::State& state, Sizes sizes, const Call& call) {
  using View = Stack<T, Layout>;
  const auto a = random_array<View>(sizes.slices, sizes.rows, sizes.depth);
  const auto b = random_array<View>(sizes.slices, sizes.depth, sizes.columns);
  const View c("c", sizes.slices, sizes.rows, sizes.columns);
  const View expected("expected", c.layout());
  // A term is at most 2500.
  const double tolerance =
      2500.0 * 4 * static_cast<double>(sizes.depth) * std::numeric_limits<T>::epsilon();
  const std::size_t indices = sizes.slices == 1 ? c.size() : sizes.slices;
  compare(
      state,
      {.bytes = bytes_of(a, b, c),
       .kufunc = [&] { call(a, b, c); },
       .plain = [&] { Kokkos::parallel_for("plain", indices, PlainProduct<View>{a, b, expected}); },
       .agree = [&] { return agree(c, expected, tolerance); }});
}

constexpr auto by_frozen = [](const auto& a, const auto& b, const auto& c) {
  frozen(a, b, out(c));
};
constexpr auto by_any_size = [](const auto& a, const auto& b, const auto& c) {
  any_size(a, b, out(c));
};
constexpr auto by_matmul = [](const auto& a, const auto& b, const auto& c) {
  matmul(a, b, out(c));
};
constexpr auto by_vecdot = [](const auto& a, const auto& b, const auto& c) {
  vecdot(select(a, 1, 0), select(b, 2, 0), out(select(select(c, 1, 0), 1, 0)));
};

template <class T, class Layout = Right, class Call>
bool add_product(const char* name, Sizes sizes, const Call& call) {
  return add_case(name, [=](benchmark::State& state) { product<T, Layout>(state, sizes, call); });
}

void matmul_step(benchmark::State& state, std::size_t n) {
  product<double>(state, {sweep_slices(3 * n * n), n}, by_matmul);
}
void vecdot_step(benchmark::State& state, std::size_t n) {
  product<double>(state, {sweep_slices(2 * n), 1, n, 1}, by_vecdot);
}

constexpr std::size_t many = side * side / 16;
constexpr std::size_t large = on_host ? 512 : 4096;

[[maybe_unused]] const bool product_cases =
    add_product<double>("user's 3x3 product", {many, 3}, by_frozen) &&
    add_product<double, Left>("user's 3x3 product, LayoutLeft", {many, 3}, by_frozen) &&
    add_product<float>("user's 3x3 product, float32", {many, 3}, by_frozen) &&
    add_product<double>("user's product, run-time sizes", {many, 3}, by_any_size) &&
    add_product<double, Left>("user's product, run-time, LayoutLeft", {many, 3}, by_any_size) &&
    add_product<float>("vecdot float32, n = 1024", {side * side / 1024, 1, 1024, 1}, by_vecdot) &&
    add_product<float, Left>("vecdot float32, n = 1024, LayoutLeft",
                             {side * side / 1024, 1, 1024, 1}, by_vecdot) &&
    add_product<float>("vecdot float32, 16 long vectors", {16, 1, side* side / 64, 1}, by_vecdot) &&
    add_product<double>("matmul 3x3", {many, 3}, by_matmul) &&
    add_product<double>("matmul 8x8", {many / 8, 8}, by_matmul) &&
    add_product<double, Left>("matmul 8x8, LayoutLeft", {many / 8, 8}, by_matmul) &&
    add_product<float>("matmul 8x8 float32", {many / 8, 8}, by_matmul) &&
    add_product<float>("matmul float32, matrix by vector", {1, side, side, 1}, by_matmul) &&
    add_product<float>("matmul float32, vector by matrix", {1, 1, side, side}, by_matmul) &&
    add_product<double>("matmul, one tall matrix by a 3x3", {1, many, 3, 3}, by_matmul) &&
    add_product<float>("matmul float32, one large square", {1, large}, by_matmul) &&
    add_product<double>("matmul, one large square", {1, large}, by_matmul) &&
    add_sweep("matmul", matmul_step) && add_sweep("vecdot", vecdot_step);

}  // namespace
}  // namespace kufunc::perf
