#pragma once

#include <kufunc/engine/map/convert_halves.hpp>
#include <kufunc/math/detail/vector_math.hpp>
#include <kufunc/math/op/arithmetic.hpp>
#include <kufunc/math/op/exponential.hpp>
#include <kufunc/math/op/hyperbolic.hpp>
#include <kufunc/math/op/power.hpp>
#include <kufunc/math/op/rounding.hpp>
#include <kufunc/math/op/special.hpp>
#include <kufunc/math/op/trigonometric.hpp>
#include <kufunc/ufunc/detail/batch.hpp>

#include <array>
#include <cstdint>

namespace kufunc::detail {

/// Widens a batch of halves, has `apply(x, y)` leave its results in `x`, and rounds those.
template <class Apply>
void apply_as_floats(float16* result, std::int64_t count, const float16* x, const float16* y,
                     const Apply& apply) {
  std::array<float, batch_length> wide_x;
  std::array<float, batch_length> wide_y;
  convert_halves(x, wide_x.data(), count);
  convert_halves(y, wide_y.data(), count);
  apply(wide_x.data(), wide_y.data());
  convert_halves(wide_x.data(), result, count);
}

/// Arithmetic, whose halves a host converts with its own instructions, a batch at a time.
template <class Op>
struct WithHalfBatches : Op {
  static void batch(float16* result, std::int64_t count, const float16* x, const float16* y) {
    apply_as_floats(result, count, x, y, [count](float* first, const float* second) {
      for (std::int64_t i = 0; i < count; ++i) first[i] = Op{}(first[i], second[i]);
    });
  }
};

/// A scalar function whose real loops run through vector math on the host.
template <class Op, VectorFunction function>
struct Vectorised {
  /// A lone element, as under a mask, takes the same route as its neighbours, and so has the same
  /// value.
  template <class T, class... More>
    requires std::invocable<Op, T, More...>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(T x, More... more) const {
    if constexpr (Real<Widened<T>> && !is_exact<function> && !is_lane_function<function>) {
      KOKKOS_IF_ON_HOST((batch(&x, 1, &x, &more...); return x;))
      KOKKOS_IF_ON_DEVICE((return Op{}(x, more...);))
    } else {
      return Op{}(x, more...);
    }
  }

  template <Real T>
  static void batch(T* result, std::int64_t count, const T* x, const T* y = nullptr) {
    apply_vector_function(function, VectorOperands<T>{x, y, result, count});
  }

  /// There are so few halves that a function of one is a table, which its first call fills.
  static void batch(float16* result, std::int64_t count, const float16* x) {
    static const Table table;
    for (std::int64_t i = 0; i < count; ++i) result[i] = table.values[x[i].bits()];
  }

  static void batch(float16* result, std::int64_t count, const float16* x, const float16* y) {
    apply_as_floats(result, count, x, y,
                    [&](float* first, const float* second) { batch(first, count, first, second); });
  }

 private:
  struct Table {
    std::array<float16, 1 << 16> values;

    [[gnu::noinline]] Table() {
      for (std::uint16_t bits = 0; float16 & value : values) value = float16::from_bits(bits++);
      for (float16* part = values.begin(); part != values.end(); part += batch_length)
        batch(part, batch_length, part, part);
    }
  };
};

/// Its result type is the functor that a built-in ufunc calls for `Op`. It is never defined.
template <class Op>
Op fastest_form(Op);

WithHalfBatches<op::add> fastest_form(op::add);
WithHalfBatches<op::subtract> fastest_form(op::subtract);
WithHalfBatches<op::multiply> fastest_form(op::multiply);
WithHalfBatches<op::divide> fastest_form(op::divide);

#ifdef KUFUNC_ENABLE_SLEEF
Vectorised<op::sin, VectorFunction::sin> fastest_form(op::sin);
Vectorised<op::cos, VectorFunction::cos> fastest_form(op::cos);
Vectorised<op::tan, VectorFunction::tan> fastest_form(op::tan);
Vectorised<op::arcsin, VectorFunction::arcsin> fastest_form(op::arcsin);
Vectorised<op::arccos, VectorFunction::arccos> fastest_form(op::arccos);
Vectorised<op::arctan, VectorFunction::arctan> fastest_form(op::arctan);
Vectorised<op::arctan2, VectorFunction::arctan2> fastest_form(op::arctan2);
Vectorised<op::sinh, VectorFunction::sinh> fastest_form(op::sinh);
Vectorised<op::cosh, VectorFunction::cosh> fastest_form(op::cosh);
Vectorised<op::tanh, VectorFunction::tanh> fastest_form(op::tanh);
Vectorised<op::arcsinh, VectorFunction::arcsinh> fastest_form(op::arcsinh);
Vectorised<op::arccosh, VectorFunction::arccosh> fastest_form(op::arccosh);
Vectorised<op::arctanh, VectorFunction::arctanh> fastest_form(op::arctanh);
Vectorised<op::exp, VectorFunction::exp> fastest_form(op::exp);
Vectorised<op::exp2, VectorFunction::exp2> fastest_form(op::exp2);
Vectorised<op::expm1, VectorFunction::expm1> fastest_form(op::expm1);
Vectorised<op::log, VectorFunction::log> fastest_form(op::log);
Vectorised<op::log2, VectorFunction::log2> fastest_form(op::log2);
Vectorised<op::log10, VectorFunction::log10> fastest_form(op::log10);
Vectorised<op::log1p, VectorFunction::log1p> fastest_form(op::log1p);
Vectorised<op::power, VectorFunction::power> fastest_form(op::power);
Vectorised<op::cbrt, VectorFunction::cbrt> fastest_form(op::cbrt);
Vectorised<op::hypot, VectorFunction::hypot> fastest_form(op::hypot);
Vectorised<op::sqrt, VectorFunction::sqrt> fastest_form(op::sqrt);
Vectorised<op::floor, VectorFunction::floor> fastest_form(op::floor);
Vectorised<op::ceil, VectorFunction::ceil> fastest_form(op::ceil);
Vectorised<op::trunc, VectorFunction::trunc> fastest_form(op::trunc);
Vectorised<op::rint, VectorFunction::rint> fastest_form(op::rint);
Vectorised<op::round, VectorFunction::rint> fastest_form(op::round);
Vectorised<op::erf, VectorFunction::erf> fastest_form(op::erf);
Vectorised<op::erfc, VectorFunction::erfc> fastest_form(op::erfc);
Vectorised<op::gamma, VectorFunction::gamma> fastest_form(op::gamma);
Vectorised<op::lgamma, VectorFunction::lgamma> fastest_form(op::lgamma);
#endif

}  // namespace kufunc::detail
