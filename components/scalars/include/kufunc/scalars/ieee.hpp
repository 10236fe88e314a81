#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/backend/fast_math.hpp>
#include <kufunc/backend/opaque.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

// Tests and comparisons of reals that hold for NaNs, infinities and signed zeros, whatever the
// compiler's flags. With fast math they work on the bits, as integers; without, they are the usual
// ones.
KUFUNC_BEGIN_PRECISE
namespace kufunc::detail::ieee {

using intrinsics::cast;
using intrinsics::divide;

/// Whether the functions here work on the bits of a `T`.
template <class T>
concept ByBits = has_fast_math && (std::same_as<T, float> || std::same_as<T, double>);

/// A real's sign and magnitude, as integers that are ordered as the reals are.
template <class T>
struct Fields {
  using Signed = std::make_signed_t<Bits<T>>;
  static constexpr auto infinity =
      static_cast<Signed>(sizeof(T) == 4 ? 0x7f80'0000 : 0x7ff0'0000'0000'0000);

  KOKKOS_FORCEINLINE_FUNCTION explicit Fields(T x) : bits(Kokkos::bit_cast<Signed>(x)) {
#ifdef __clang__
    bits = opaque(bits);  // Clang recognises tests of these bits, and would fold them too.
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION Signed magnitude() const {
    return bits & static_cast<Signed>(~Bits<T>{0} >> 1);
  }
  /// A key that sorts as the reals do, with both zeros equal.
  KOKKOS_FORCEINLINE_FUNCTION Signed rank() const { return bits < 0 ? -magnitude() : magnitude(); }
  /// The same key, but with -0 below +0.
  KOKKOS_FORCEINLINE_FUNCTION Signed total_rank() const { return bits < 0 ? ~magnitude() : bits; }

  Signed bits;
};

// Clang drops code that it can see produces one of these under fast math.
template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T infinity() {
  return Kokkos::bit_cast<float>(opaque(0x7f80'0000U));
}
template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T not_a_number() {
  return Kokkos::bit_cast<float>(opaque(0x7fc0'0000U));
}

#ifdef KUFUNC_DETAIL_FAST_MATH
#define KUFUNC_DETAIL_TEST(name, of_fields)    \
  template <ByBits T>                          \
  KOKKOS_FORCEINLINE_FUNCTION bool name(T x) { \
    const Fields<T> fields(x);                 \
    return of_fields;                          \
  }                                            \
  KUFUNC_WITH_LONG_DOUBLE(                     \
      KOKKOS_INLINE_FUNCTION bool name(long double x) { return __builtin_##name(x); })
#else
#define KUFUNC_DETAIL_TEST(name, of_fields) using Kokkos::name;
#endif

KUFUNC_DETAIL_TEST(isnan, fields.magnitude() > fields.infinity)
KUFUNC_DETAIL_TEST(isinf, fields.magnitude() == fields.infinity)
KUFUNC_DETAIL_TEST(isfinite, fields.magnitude() < fields.infinity)
KUFUNC_DETAIL_TEST(signbit, fields.bits < 0)
#undef KUFUNC_DETAIL_TEST

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool are_ordered(T a, T b) {
  return Kokkos::max(Fields<T>(a).magnitude(), Fields<T>(b).magnitude()) <= Fields<T>::infinity;
}

// These take any type that has the operator.
#define KUFUNC_DETAIL_COMPARISON(name, relation)                           \
  template <class T>                                                       \
  KOKKOS_FORCEINLINE_FUNCTION bool name(T a, std::type_identity_t<T> b) {  \
    if constexpr (ByBits<T>) {                                             \
      const bool holds = Fields<T>(a).rank() relation Fields<T>(b).rank(); \
      return are_ordered(a, b) && holds;                                   \
    } else {                                                               \
      return a relation b;                                                 \
    }                                                                      \
  }

KUFUNC_DETAIL_COMPARISON(equal, ==)
KUFUNC_DETAIL_COMPARISON(less, <)
KUFUNC_DETAIL_COMPARISON(less_equal, <=)
#undef KUFUNC_DETAIL_COMPARISON

}  // namespace kufunc::detail::ieee
KUFUNC_END_PRECISE
