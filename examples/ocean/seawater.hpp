#pragma once

#include <kufunc/ufunc.hpp>

#include <Kokkos_Core.hpp>

namespace ocean {

/// The density of seawater in kg/m³ by UNESCO's equation of state (EOS-80), from salinity in parts
/// per thousand, temperature in degrees Celsius, and pressure in decibars.
struct Density {
  template <class T>
  KOKKOS_FUNCTION T operator()(T s, T t, T decibars) const {
    const T s15 = s * Kokkos::sqrt(s);
    const T p = decibars * T(0.1);

    const T at_surface =
        series(t, 999.842594, 6.793952e-2, -9.095290e-3, 1.001685e-4, -1.120083e-6, 6.536332e-9) +
        s * series(t, 8.24493e-1, -4.0899e-3, 7.6438e-5, -8.2467e-7, 5.3875e-9) +
        s15 * series(t, -5.72466e-3, 1.0227e-4, -1.6546e-6) + T(4.8314e-4) * s * s;

    const T k0 = series(t, 19652.21, 148.4206, -2.327105, 1.360477e-2, -5.155288e-5) +
                 s * series(t, 54.6746, -0.603459, 1.09987e-2, -6.1670e-5) +
                 s15 * series(t, 7.944e-2, 1.6483e-2, -5.3009e-4);
    const T a = series(t, 3.239908, 1.43713e-3, 1.16092e-4, -5.77905e-7) +
                s * series(t, 2.2838e-3, -1.0981e-5, -1.6078e-6) + T(1.91075e-4) * s15;
    const T b = series(t, 8.50935e-5, -6.12293e-6, 5.2787e-8) +
                s * series(t, -9.9348e-7, 2.0816e-8, 9.1697e-10);
    const T bulk_modulus = k0 + p * (a + p * b);

    return at_surface * bulk_modulus / (bulk_modulus - p);
  }

  /// A polynomial in x, constant first.
  template <class T, class... Higher>
  KOKKOS_FUNCTION static T series(T x, double constant, Higher... higher) {
    if constexpr (sizeof...(Higher) == 0) {
      return static_cast<T>(constant);
    } else {
      return static_cast<T>(constant) + x * series(x, higher...);
    }
  }
};

KUFUNC_CONSTANT auto density =
    kufunc::vectorize<float(float, float, float), double(double, double, double)>("density",
                                                                                  Density{});

}  // namespace ocean
