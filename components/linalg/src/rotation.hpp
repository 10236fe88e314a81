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
    double root = 0;
    KOKKOS_IF_ON_HOST((root = Kokkos::sqrt(square); c = x / root; s = y / root;))
    KOKKOS_IF_ON_DEVICE((root = normalise(x, y, square);))
    length = is_tiny ? scaled_down(root) : root;
  }

  /// On a device, a root and two divisions are three times as long a chain as this. One step of
  /// Newton's method brings the sum of the two squares as close to 1 as they do.
  KOKKOS_FORCEINLINE_FUNCTION double normalise(double x, double y, double square) {
    const double inverse = Kokkos::rsqrt(square);
    c = x * inverse;
    s = y * inverse;
    const double error = Kokkos::fma(-s, s, Kokkos::fma(-c, c, 1.0)) / 2;
    c = Kokkos::fma(c, error, c);
    s = Kokkos::fma(s, error, s);
    return Kokkos::fma(c, x, s * y);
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
