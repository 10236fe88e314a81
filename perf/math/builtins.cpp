#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <limits>
#include <vector>

#include "support/arrays.hpp"

namespace kufunc::perf {
namespace {

template <class Op, class T>
struct PlainUnary {
  Vector<T> x;
  Vector<T> y;
  KOKKOS_FUNCTION void operator()(std::size_t i) const { y(i) = Op{}(x(i)); }
};

/// The arguments lie within 50 / `Divisor` of 0.
template <class T, const auto& ufunc, class Op, int Divisor = 1>
void unary(benchmark::State& state) {
  const auto x = random_array<Vector<T>>(side * side);
  into(x) /= Divisor;
  const Vector<T> y("y", x.size());
  const Vector<T> expected("expected", x.size());
  compare(
      state,
      {.bytes = bytes_of(x, y),
       .kufunc = [&] { ufunc(x, out(y)); },
       .plain = [&] { Kokkos::parallel_for("plain", x.size(), PlainUnary<Op, T>{x, expected}); },
       .agree = [&] { return agree(y, expected, 2 * std::numeric_limits<T>::epsilon()); }});
}

/// Here the typed call takes the place of the plain loop. The entry is looked up, and the operands
/// are erased, on every call.
template <class A, class B, std::size_t Size>
void add_by_name(benchmark::State& state) {
  const auto a = random_array<Vector<A>>(Size);
  const auto b = random_array<Vector<B>>(Size);
  const Vector<B> c("c", Size);
  const Vector<B> expected("expected", Size);
  const Space exec;
  compare(state, {.bytes = bytes_of(a, b, c),
                  .kufunc = [&] { builtins<Space>().at("add")(exec, {a, b}, {.out = {c}}); },
                  .plain = [&] { add(exec, a, b, out(expected)); },
                  .agree = [&] { return agree(c, expected); },
                  .calls = Size < side ? 2000 : 1});
}

[[maybe_unused]] const bool builtin_cases =
    add_case("sin float32", unary<float, kufunc::sin, op::sin>) &&
    add_case("sin float64", unary<double, kufunc::sin, op::sin>) &&
    add_case("erf float64", unary<double, kufunc::erf, op::erf, 16>) &&
    add_case("registry: add float32", add_by_name<float, float, side * side>) &&
    add_case("registry: add int32 + float64", add_by_name<std::int32_t, double, side * side>) &&
    add_case("registry: add, 16 elements", add_by_name<float, float, 16>);

}  // namespace
}  // namespace kufunc::perf
