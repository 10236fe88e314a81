// `apply_to_lanes`. This source is compiled for AVX2 and again for AVX-512, or for NEON.
#include <cstring>
#include <sleef.h>
#include <type_traits>

#include "elementary.hpp"
#include "kernels.hpp"

namespace kufunc::detail {
namespace {

#define KUFUNC_SINES(Vector, lanes, set)                                \
  Vector sine(Vector x) { return Sleef_finz_sin##lanes##_u10##set(x); } \
  Vector cosine(Vector x) { return Sleef_finz_cos##lanes##_u10##set(x); }

#if defined(KUFUNC_VECTOR_NEON)
KUFUNC_SINES(NeonFloats, f4, advsimd)
KUFUNC_SINES(NeonDoubles, d2, advsimd)
#elif KUFUNC_VECTOR_BITS == 512
KUFUNC_SINES(__m512, f16, avx512f)
KUFUNC_SINES(__m512d, d8, avx512f)
#else
KUFUNC_SINES(__m128, f4, avx2128)
KUFUNC_SINES(__m128d, d2, avx2128)
KUFUNC_SINES(__m256, f8, avx2)
KUFUNC_SINES(__m256d, d4, avx2)
#endif

template <VectorFunction function, bool IsPrecise, class V>
V elementary(V x, [[maybe_unused]] V y) {
  using Functions = Elementary<V, IsPrecise>;
  if constexpr (function == VectorFunction::exp) return Functions::exp(x);
  if constexpr (function == VectorFunction::log) return Functions::log(x);
  if constexpr (function == VectorFunction::tanh) return Functions::tanh(x);
  if constexpr (function == VectorFunction::erf) return Functions::erf(x);
  if constexpr (function == VectorFunction::erfc) return Functions::erfc(x);
  if constexpr (function == VectorFunction::power) return Functions::power(x, y);
}

/// Most functions of floats are computed as doubles, in two halves. With `IsLone`, only the first
/// lane counts.
template <VectorFunction function, bool IsLone, class V>
V of_reals(V x, V y) {
  if constexpr (sizeof(x[0]) == sizeof(double) || function == VectorFunction::exp ||
                function == VectorFunction::log) {
    return elementary<function, true>(x, y);
  } else {
    const auto half = [&](auto widened) {
      return elementary<function, false>(widened(x), widened(y));
    };
    const auto lower = half([](V whole) { return widen_lower_half(whole); });
    return narrow_halves(lower,
                         IsLone ? lower : half([](V whole) { return widen_upper_half(whole); }));
  }
}

template <VectorFunction function, bool IsLone, class V>
V of_vector(V x, [[maybe_unused]] V y) {
  if constexpr (function == VectorFunction::sin) {
    return sine(x);
  } else if constexpr (function == VectorFunction::cos) {
    return cosine(x);
  } else if constexpr (function == VectorFunction::sqrt) {
    return square_roots(x);
  } else if constexpr (function == VectorFunction::power) {
    return power_with_shortcuts(x, y, of_reals<function, IsLone, V>);
  } else {
    return of_reals<function, IsLone>(x, y);
  }
}

}  // namespace

template <VectorFunction function, class V>
[[gnu::flatten]] V apply_to_lanes(V x, V y) {
  if constexpr (std::is_floating_point_v<V>) {
    constexpr VectorOf<V, 16> zeros{};
    return of_vector<function, true>(x - zeros, y - zeros)[0];
  } else {
    return of_vector<function, false>(x, y);
  }
}

#define KUFUNC_FORM(name, ...) \
  template __VA_ARGS__ apply_to_lanes<VectorFunction::name>(__VA_ARGS__, __VA_ARGS__);
#define KUFUNC_FORMS_OF(name, bytes) \
  KUFUNC_FORM(name, VectorOf<float, bytes>) KUFUNC_FORM(name, VectorOf<double, bytes>)

#if defined(KUFUNC_VECTOR_NEON)
#define KUFUNC_ALL_FORMS(name) \
  KUFUNC_FORM(name, float) KUFUNC_FORM(name, double) KUFUNC_FORMS_OF(name, 16)
#elif KUFUNC_VECTOR_BITS == 512
#define KUFUNC_ALL_FORMS(name) KUFUNC_FORMS_OF(name, 64)
#else
#define KUFUNC_ALL_FORMS(name) \
  KUFUNC_FORM(name, float)     \
  KUFUNC_FORM(name, double) KUFUNC_FORMS_OF(name, 16) KUFUNC_FORMS_OF(name, 32)
#endif
KUFUNC_DETAIL_LANE_FUNCTIONS(KUFUNC_ALL_FORMS, KUFUNC_ALL_FORMS)

}  // namespace kufunc::detail
