#pragma once

#include <kufunc/scalars/ieee.hpp>
#include <kufunc/scalars/scalar_types.hpp>

#include <concepts>

KUFUNC_BEGIN_PRECISE
namespace kufunc::detail {

template <class T>
concept MayBeNan = std::floating_point<T> || Complex<T> || std::same_as<T, float16>;

/// A complex number is one if either of its parts is.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_nan([[maybe_unused]] T x) {
  if constexpr (Complex<T>) {
    return ieee::isnan(x.real()) || ieee::isnan(x.imag());
  } else if constexpr (std::same_as<T, float16>) {
    return ieee::isnan(static_cast<float>(x));
  } else if constexpr (MayBeNan<T>) {
    return ieee::isnan(x);
  } else {
    return false;
  }
}

}  // namespace kufunc::detail
KUFUNC_END_PRECISE
