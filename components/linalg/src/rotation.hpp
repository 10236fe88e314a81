#pragma once

#include <kufunc/linalg/detail/scaling.hpp>

namespace kufunc::detail {

/// The length of (x, y), whose squares must not overflow. It is faster than `hypot`.
KOKKOS_FORCEINLINE_FUNCTION double length_of(double x, double y) {
  const double square = x * x + y * y;
  if (!has_underflowed(square)) return Kokkos::sqrt(square);
  return scaled_down(Kokkos::sqrt(squared_modulus(scaled_up(x)) + squared_modulus(scaled_up(y))));
}

/// The Givens rotation that takes (x, y) to (length, 0).
struct Rotation {
  double c = 1;
  double s = 0;
  double length = 0;

  Rotation() = default;

  KOKKOS_FORCEINLINE_FUNCTION Rotation(double x, double y) {
    double square = x * x + y * y;
    const bool is_tiny = has_underflowed(square);
    if (is_tiny) [[unlikely]] {
      // A subnormal length has too few digits to divide by.
      x = scaled_up(x);
      y = scaled_up(y);
      square = x * x + y * y;
      if (square == 0) return;
    }
    const double root = Kokkos::sqrt(square);
    c = x / root;
    s = y / root;
    length = is_tiny ? scaled_down(root) : root;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void apply(T& x, T& y) const {
    const T first = x;
    const T second = y;
    x = c * first + s * second;
    y = c * second - s * first;
  }
};

}  // namespace kufunc::detail
