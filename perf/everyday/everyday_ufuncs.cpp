#include <algorithm>
#include <span>
#include <string>

#include "everyday.hpp"

namespace kufunc::perf {
namespace {

struct PlainMaskedAdd {
  Vector<float> a, b, sums;
  Vector<bool> mask;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    if (mask(i)) sums(i) = a(i) + b(i);
  }
};

void masked_add(benchmark::State& state) {
  const auto a = random_array<Vector<float>>(everyday_size);
  const auto b = random_array<Vector<float>>(everyday_size);
  const Vector<bool> mask = greater(random_array<Vector<float>>(everyday_size), 0);
  const Vector<float> sums("sums", everyday_size);
  const PlainMaskedAdd plain{a, b, Vector<float>("expected", everyday_size), mask};
  compare_to_loop(
      state, bytes_of(a, b, mask, sums, sums), [&] { add(a, b, where(mask), out(sums)); }, sums,
      plain.sums, 0, everyday_size, plain);
}

template <class T, class Function>
struct PlainMap {
  Vector<T> x, y;

  KOKKOS_FUNCTION void operator()(std::size_t i) const { y(i) = T(Function{}(x(i))); }
};

struct AdiabaticPower {
  template <class T>
  KOKKOS_FUNCTION T operator()(T x) const {
    return Kokkos::pow(x, T(1.4));
  }
  static void call(const auto& x, const auto& y) { power(x, 1.4, out(y)); }
};

struct HalfTanh {
  KOKKOS_FUNCTION float operator()(float16 x) const { return Kokkos::tanh(static_cast<float>(x)); }
  static void call(const auto& x, const auto& y) { kufunc::tanh(x, out(y)); }
};

/// The inputs lie between 0.5 and 1.5.
template <class T, class Function>
bool add_map(const std::string& name, std::size_t size, double tolerance) {
  return add_case(name, [=](benchmark::State& state) {
    const Vector<T> x("x", size);
    into(x) = lazy(random_array<Vector<float>>(size)) / 100 + 1;
    const Vector<T> y("y", size);
    const PlainMap<T, Function> plain{x, Vector<T>("expected", size)};
    compare_to_loop(
        state, bytes_of(x, y), [&] { Function::call(x, y); }, y, plain.y, tolerance, size, plain);
  });
}

/// This is the manual's.
struct RowSoftmax {
  template <class Team, class X, class Y>
  KOKKOS_FUNCTION void operator()(const Team& team, X x, Y y) const {
    float total = 0;
    kufunc::exp(team, x, out(y));
    team.team_barrier();
    sum(team, y, out(total));
    team.team_barrier();
    divide(team, y, total, out(y));
  }
};

KUFUNC_CONSTANT auto row_softmax =
    team_guvectorize<"(n)->(n)", void(float, float&)>("softmax", RowSoftmax{});

struct PlainSoftmax {
  Matrix<float> x, y;

  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    double total = 0;
    for (std::size_t k = 0; k < everyday_columns; ++k) total += y(row, k) = Kokkos::exp(x(row, k));
    for (std::size_t k = 0; k < everyday_columns; ++k) y(row, k) /= static_cast<float>(total);
  }
};

void softmax_of_rows(benchmark::State& state) {
  const auto x = random_array<Matrix<float>>(everyday_rows, everyday_columns);
  const Matrix<float> y("y", x.layout());
  const PlainSoftmax plain{x, Matrix<float>("expected", x.layout())};
  compare_to_loop(
      state, bytes_of(x, y), [&] { row_softmax(x, out(y)); }, y, plain.y, 1e-6, everyday_rows,
      plain);
}

/// The plain way copies each array whole.
void host_arrays(benchmark::State& state) {
  const auto a = random_array<Vector<float>>(everyday_size);
  const auto b = random_array<Vector<float>>(everyday_size);
  const Vector<float> c("c", everyday_size);
  const auto on_host_a = to_host(a);
  const auto on_host_b = to_host(b);
  const auto result = Kokkos::create_mirror(c);
  const auto expected = Kokkos::create_mirror(c);
  const auto plain = [&] {
    Kokkos::deep_copy(a, on_host_a);
    Kokkos::deep_copy(b, on_host_b);
    kufunc::hypot(a, b, out(c));
    Kokkos::deep_copy(expected, c);
  };
  compare(state, {.bytes = bytes_of(a, b, c),
                  .kufunc = [&] { kufunc::hypot(Space{}, on_host_a, on_host_b, out(result)); },
                  .plain = plain,
                  .agree =
                      [&] {
                        return std::ranges::equal(std::span(result.data(), everyday_size),
                                                  std::span(expected.data(), everyday_size));
                      }});
}

[[maybe_unused]] const bool everyday_ufunc_cases =
    add_case("masked add", masked_add) &&
    add_map<float, AdiabaticPower>("power float32", everyday_size, 1e-6) &&
    add_map<double, AdiabaticPower>("power float64", everyday_size, 1e-14) &&
    add_map<float16, HalfTanh>("tanh float16", 2 * everyday_size, 1e-3) &&
    add_case("softmax of rows", softmax_of_rows) &&
    (on_host || add_case("hypot of host arrays", host_arrays, few_rounds));

}  // namespace
}  // namespace kufunc::perf
