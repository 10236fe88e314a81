#pragma once

#include <kufunc/scalars/fast_math.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

// Tests and comparisons of reals that hold for NaNs, infinities and signed zeros, whatever the
// compiler's flags. With fast math they work on the bits, as integers; without, they are the usual
// ones.
KUFUNC_BEGIN_PRECISE
namespace kufunc::detail::ieee {

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// Whether the functions here work on the bits of a `T`.
template <class T>
concept ByBits = has_fast_math && (std::same_as<T, float> || std::same_as<T, double>);

/// The same value, of which the compiler then knows nothing, provided that it cannot see that
/// `zero` is 0. Unlike assembly on the value itself, this lets loops vectorise.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T hidden_by(std::uint32_t zero, T x) {
  const auto zeros = static_cast<Bits<T>>(std::uint64_t{zero} << 32 | zero);
  return Kokkos::bit_cast<T>(Kokkos::bit_cast<Bits<T>>(x) ^ zeros);
}

/// The same value, which fast math can neither merge with its neighbours nor take to be finite.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T opaque(T x) {
#ifdef KUFUNC_DETAIL_FAST_MATH
  if constexpr (sizeof(T) <= 8) {
    std::uint32_t zero = 0;
    asm("" : "+r"(zero));
    x = hidden_by(zero, x);
  }
#endif
  return x;
}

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
  /// Both zeros are 0.
  KOKKOS_FORCEINLINE_FUNCTION Signed rank() const { return bits < 0 ? -magnitude() : magnitude(); }
  /// -0 is below +0.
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
  KOKKOS_INLINE_FUNCTION bool name(long double x) { return __builtin_##name(x); }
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

/// The correctly rounded quotient, where fast math would multiply by an approximate reciprocal.
template <class T>
KUFUNC_PRECISE_FUNCTION T divide(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, float>) {
    return __fdiv_rn(a, b);
  } else
#endif
  {
    return a / b;
  }
}

/// Converts between float and double. It keeps subnormals, which nvcc's --use_fast_math flushes.
template <std::floating_point To, std::floating_point From>
KOKKOS_FORCEINLINE_FUNCTION To cast(From x) {
  auto result = static_cast<To>(x);
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(To) > sizeof(From)) asm("cvt.f64.f32 %0, %1;" : "=d"(result) : "f"(x));
  if constexpr (sizeof(To) < sizeof(From)) asm("cvt.rn.f32.f64 %0, %1;" : "=f"(result) : "d"(x));
#endif
  return result;
}

}  // namespace kufunc::detail::ieee
KUFUNC_END_PRECISE
