#pragma once

#include "numbers.hpp"

namespace kufunc::detail {

/// A product of pivots, with an exponent of its own so that no partial product overflows.
template <class T>
class Determinant {
  using R = RealOf<T>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const T& pivot, bool swaps_rows) {
    const T factor = swaps_rows ? -pivot : pivot;
    const T product = mantissa_ * factor;
    const R size = rough_modulus(product);
    if (size > R(1e-30) && size < R(1e30)) {
      mantissa_ = product;
      return;
    }
    const int own = exponent_of(rough_modulus(mantissa_));
    const int other = exponent_of(rough_modulus(factor));
    mantissa_ = scaled(mantissa_, -own) * scaled(factor, -other);
    exponent_ += own + other;
  }

  KOKKOS_FORCEINLINE_FUNCTION void give(T& value) const {
    // Adding zero makes a singular matrix's -0 positive.
    value = (exponent_ == 0 ? mantissa_ : scaled(mantissa_, exponent_)) + T{};
  }

  KOKKOS_FORCEINLINE_FUNCTION void give(T& sign, R& logarithm) const {
    const R modulus = Kokkos::abs(mantissa_);
    if constexpr (Complex<T>) {
      sign = complex_sign(mantissa_);
    } else {
      sign = modulus > 0 ? Kokkos::copysign(T{1}, mantissa_) : modulus;
    }
    logarithm = Kokkos::log(modulus) + static_cast<R>(exponent_) * R(Kokkos::numbers::ln2);
  }

 private:
  T mantissa_{1};
  int exponent_ = 0;
};

}  // namespace kufunc::detail
