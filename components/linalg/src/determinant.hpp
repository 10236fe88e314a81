#pragma once

#include "scaling.hpp"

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

  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION void give(Out& value) const {
    // Adding zero makes a singular matrix's -0 positive.
    set_result(value, (exponent_ == 0 ? mantissa_ : scaled(mantissa_, exponent_)) + T{});
  }

  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION void give(Out& sign, RealOf<Out>& logarithm) const {
    const double modulus = Kokkos::abs(mantissa_);
    if constexpr (Complex<T>) {
      set_result(sign, complex_sign(mantissa_));
    } else {
      set_result(sign, modulus > 0 ? Kokkos::copysign(1.0, mantissa_) : modulus);
    }
    set_result(logarithm, Kokkos::log(modulus) + exponent_ * Kokkos::numbers::ln2);
  }

 private:
  T mantissa_{1};
  int exponent_ = 0;
};

}  // namespace kufunc::detail
