#pragma once

#include <kufunc/scalars/ieee.hpp>

#include <cmath>

// The C library's functions. They are Kokkos's, except with fast math: Kokkos's wrappers are then
// compiled with it, and lose NaNs and signed zeros even if their caller is not.
KUFUNC_BEGIN_PRECISE
namespace kufunc::detail::ieee {

#define KUFUNC_DETAIL_IN_C(name)                            \
  template <class... T>                                     \
  KOKKOS_INLINE_FUNCTION auto name(T... x) {                \
    using Common = std::common_type_t<T...>;                \
    if constexpr (std::same_as<Common, float>) {            \
      return ::name##f(x...);                               \
    } else if constexpr (sizeof(Common) > sizeof(double)) { \
      KUFUNC_WITH_LONG_DOUBLE(return ::name##l(x...);)      \
    } else {                                                \
      return ::name(static_cast<double>(x)...);             \
    }                                                       \
  }
#ifdef KUFUNC_DETAIL_FAST_MATH
#define KUFUNC_DETAIL_LIBM(name) KUFUNC_DETAIL_IN_C(name)
#else
#define KUFUNC_DETAIL_LIBM(name) using Kokkos::name;
#endif

KUFUNC_DETAIL_LIBM(acos)
KUFUNC_DETAIL_LIBM(acosh)
KUFUNC_DETAIL_LIBM(asin)
KUFUNC_DETAIL_LIBM(asinh)
KUFUNC_DETAIL_LIBM(atan)
KUFUNC_DETAIL_LIBM(atan2)
KUFUNC_DETAIL_LIBM(atanh)
KUFUNC_DETAIL_LIBM(cbrt)
KUFUNC_DETAIL_LIBM(ceil)
KUFUNC_DETAIL_LIBM(copysign)
KUFUNC_DETAIL_LIBM(cos)
KUFUNC_DETAIL_LIBM(cosh)
KUFUNC_DETAIL_LIBM(erf)
KUFUNC_DETAIL_LIBM(erfc)
KUFUNC_DETAIL_LIBM(exp)
KUFUNC_DETAIL_LIBM(exp2)
KUFUNC_DETAIL_LIBM(expm1)
KUFUNC_DETAIL_LIBM(fabs)
KUFUNC_DETAIL_LIBM(floor)
KUFUNC_DETAIL_LIBM(fmod)
KUFUNC_DETAIL_LIBM(hypot)
KUFUNC_DETAIL_LIBM(log)
KUFUNC_DETAIL_LIBM(log10)
KUFUNC_DETAIL_LIBM(log1p)
KUFUNC_DETAIL_LIBM(log2)
KUFUNC_DETAIL_LIBM(nextafter)
KUFUNC_DETAIL_LIBM(pow)
KUFUNC_DETAIL_LIBM(sin)
KUFUNC_DETAIL_LIBM(sinh)
KUFUNC_DETAIL_LIBM(sqrt)
KUFUNC_DETAIL_LIBM(tan)
KUFUNC_DETAIL_LIBM(tanh)
KUFUNC_DETAIL_LIBM(tgamma)
KUFUNC_DETAIL_LIBM(trunc)

// Not every Kokkos has this one.
KUFUNC_DETAIL_IN_C(rint)

#ifdef KUFUNC_DETAIL_CLANG
// If Clang may reassociate, which no macro reveals, it splits Kokkos's fma into two operations.
template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T fma(T a, T b, T c) {
  if constexpr (std::same_as<T, float>) {
    return __builtin_fmaf(a, b, c);
  } else if constexpr (std::same_as<T, double>) {
    return __builtin_fma(a, b, c);
  } else {
    KUFUNC_WITH_LONG_DOUBLE(return __builtin_fmal(a, b, c);)
  }
}
#else
KUFUNC_DETAIL_LIBM(fma)
#endif
#undef KUFUNC_DETAIL_LIBM
#undef KUFUNC_DETAIL_IN_C

#ifdef KUFUNC_DETAIL_FAST_MATH
// Under fast math, Clang assumes that the library's fmax and fmin are never given a NaN.
template <class A, class B, class T = std::common_type_t<A, B>>
KOKKOS_FORCEINLINE_FUNCTION T fmax(A a, B b) {
  return isnan(a) || less<T>(a, b) ? b : a;
}
template <class A, class B, class T = std::common_type_t<A, B>>
KOKKOS_FORCEINLINE_FUNCTION T fmin(A a, B b) {
  return isnan(a) || less<T>(b, a) ? b : a;
}
#else
using Kokkos::fmax;
using Kokkos::fmin;
#endif

}  // namespace kufunc::detail::ieee
KUFUNC_END_PRECISE
