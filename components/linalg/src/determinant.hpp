#pragma once

#include <kufunc/linalg/detail/scaling.hpp>

#include "matrices.hpp"

namespace kufunc::detail {

/// A product of pivots, with an exponent of its own so that no partial product overflows.
template <class T>
class Determinant {
 public:
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const T& pivot, bool swaps_rows) {
    const T factor = swaps_rows ? -pivot : pivot;
    const T product = mantissa_ * factor;
    const double size = rough_modulus(product);
    if (size > 1e-30 && size < 1e30) {
      mantissa_ = product;
      return;
    }
    const int own = exponent_of(larger_part(mantissa_));
    const int other = exponent_of(larger_part(factor));
    mantissa_ = scaled(mantissa_, -own) * scaled(factor, -other);
    exponent_ += own + other;
  }

  /// Writes the result of `det`, or the sign and the logarithm of `slogdet`.
  KOKKOS_FORCEINLINE_FUNCTION void write(bool as_logarithm, const MatrixRef& first,
                                         const MatrixRef& second) const {
    first.set(0, 0, as_logarithm ? sign() : value());
    if (as_logarithm) second.set(0, 0, logarithm());
  }

  KOKKOS_FORCEINLINE_FUNCTION double logarithm() const {
    return Kokkos::log(Kokkos::abs(mantissa_)) + exponent_ * Kokkos::numbers::ln2;
  }

  /// Adding zero makes a singular matrix's -0 positive.
  KOKKOS_FORCEINLINE_FUNCTION T value() const {
    return (exponent_ == 0 ? mantissa_ : scaled(mantissa_, exponent_)) + T{};
  }

  KOKKOS_FORCEINLINE_FUNCTION T sign() const {
    if constexpr (Complex<T>) {
      return complex_sign(mantissa_);
    } else {
      const double modulus = Kokkos::abs(mantissa_);
      return modulus > 0 ? Kokkos::copysign(1.0, mantissa_) : modulus;
    }
  }

 private:
  T mantissa_{1};
  int exponent_ = 0;
};

}  // namespace kufunc::detail
