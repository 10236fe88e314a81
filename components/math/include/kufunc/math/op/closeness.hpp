#pragma once

#include <kufunc/math/op/arithmetic.hpp>
#include <kufunc/math/op/comparison.hpp>
#include <kufunc/math/op/floating.hpp>

KUFUNC_BEGIN_PRECISE
namespace kufunc::op {

/// Whether `|a - b| <= atol + rtol * |b|`. An infinity is close only to itself.
struct isclose {
  double rtol = 1e-5;
  double atol = 1e-8;
  bool equal_nan = false;

  /// Each step is rounded to the inputs' precision, as NumPy's are.
  template <class T>
    requires detail::Real<detail::Widened<T>> || detail::Complex<T>
  KOKKOS_FUNCTION bool operator()(T a, T b) const {
    using Size = decltype(absolute{}(b));
    const Size tolerance =
        add{}(detail::convert<Size>(atol), multiply{}(detail::convert<Size>(rtol), absolute{}(b)));
    const bool is_near = less_equal{}(absolute{}(subtract{}(a, b)), tolerance);
    return (is_near && isfinite{}(b)) || equal{}(a, b) || (equal_nan && isnan{}(a) && isnan{}(b));
  }

  template <std::integral T>
  KOKKOS_FUNCTION bool operator()(T a, T b) const {
    return (*this)(static_cast<double>(a), static_cast<double>(b));
  }
};

}  // namespace kufunc::op
KUFUNC_END_PRECISE
