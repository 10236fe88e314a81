#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/math/detail/vector_math.hpp>
#include <kufunc/scalars/libm.hpp>

#include <concepts>

// On a host these reach vector math, and g++ replaces them by their vector forms when it vectorises
// a loop. Every form gives the same bits.

#ifdef KUFUNC_ENABLE_SLEEF
#define KUFUNC_DETAIL_UNARY(name)                                 \
  KUFUNC_HAS_VECTOR_FORMS float kufunc_##name##f(float) noexcept; \
  KUFUNC_HAS_VECTOR_FORMS double kufunc_##name(double) noexcept;
#define KUFUNC_DETAIL_BINARY(name)                                       \
  KUFUNC_HAS_VECTOR_FORMS float kufunc_##name##f(float, float) noexcept; \
  KUFUNC_HAS_VECTOR_FORMS double kufunc_##name(double, double) noexcept;
extern "C" {
KUFUNC_DETAIL_LANE_FUNCTIONS(KUFUNC_DETAIL_UNARY, KUFUNC_DETAIL_BINARY)
}
#undef KUFUNC_DETAIL_UNARY
#undef KUFUNC_DETAIL_BINARY

#define KUFUNC_DETAIL_ON_HOST(name)           \
  KOKKOS_IF_ON_HOST((                         \
      if constexpr (std::same_as<T, float>) { \
        return kufunc_##name##f(x, more...);  \
      } else if constexpr (std::same_as<T, double>) { return kufunc_##name(x, more...); }))
#else
#define KUFUNC_DETAIL_ON_HOST(name)
#endif

KUFUNC_BEGIN_PRECISE
namespace kufunc::detail::lanes {

namespace in_libm {
using ieee::cos, ieee::erf, ieee::erfc, ieee::exp, ieee::log, ieee::sin, ieee::sqrt, ieee::tanh;

template <class T>
KOKKOS_FUNCTION T power(T base, T exponent) {
  return ieee::pow(base, exponent);
}
}  // namespace in_libm

#define KUFUNC_DETAIL_FUNCTION(name)                  \
  template <class T, class... More>                   \
  KUFUNC_PRECISE_FUNCTION T name(T x, More... more) { \
    KUFUNC_DETAIL_ON_HOST(name)                       \
    return in_libm::name(x, more...);                 \
  }
KUFUNC_DETAIL_LANE_FUNCTIONS(KUFUNC_DETAIL_FUNCTION, KUFUNC_DETAIL_FUNCTION)
#undef KUFUNC_DETAIL_FUNCTION
#undef KUFUNC_DETAIL_ON_HOST

}  // namespace kufunc::detail::lanes
KUFUNC_END_PRECISE
