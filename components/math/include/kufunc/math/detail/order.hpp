#pragma once

#include <kufunc/math/detail/complex/complex_arithmetic.hpp>
#include <kufunc/scalars/nan.hpp>

// NumPy's order on numbers. Nothing is less than or equal to a NaN, or the reverse.
namespace kufunc::detail {

template <class A, class B>
concept Comparable = (Integer<A> && Integer<B>) || (std::same_as<A, B> && Number<Widened<A>>);

template <class A, class B>
KOKKOS_FORCEINLINE_FUNCTION bool is_equal(A a, B b) {
  if constexpr (Complex<A>) {
    return ieee::equal(a.real(), b.real()) && ieee::equal(a.imag(), b.imag());
  } else if constexpr (std::same_as<A, B>) {
    return ieee::equal(a, b);
  } else {
    return is_negative(a) == is_negative(b) &&
           static_cast<std::uint64_t>(a) == static_cast<std::uint64_t>(b);
  }
}

template <class A, class B>
KOKKOS_FORCEINLINE_FUNCTION bool is_less(A a, B b) {
  if constexpr (Complex<A>) {
    if (ieee::equal(a.real(), b.real())) return ieee::less(a.imag(), b.imag());
    return ieee::less(a.real(), b.real()) && !is_nan(a) && !is_nan(b);
  } else if constexpr (std::same_as<A, B>) {
    return ieee::less(a, b);
  } else {
    // Two's complement keeps the order of numbers of one sign.
    if (is_negative(a) != is_negative(b)) return is_negative(a);
    return static_cast<std::uint64_t>(a) < static_cast<std::uint64_t>(b);
  }
}

template <class A, class B>
KOKKOS_FORCEINLINE_FUNCTION bool is_less_or_equal(A a, B b) {
  if constexpr (std::same_as<A, B> && !Complex<A>) {
    return ieee::less_equal(a, b);
  } else {
    return is_less(a, b) || is_equal(a, b);
  }
}

/// `a >= b`, except that for reals -0 is below +0.
template <Number T>
KOKKOS_FORCEINLINE_FUNCTION bool is_at_least(T a, T b) {
  if constexpr (ieee::ByBits<T>) {
    const bool holds = ieee::Fields<T>(a).total_rank() >= ieee::Fields<T>(b).total_rank();
    return ieee::are_ordered(a, b) && holds;
  } else if constexpr (Real<T>) {
    return b < a || (a == b && ieee::copysign(T{1}, a) >= ieee::copysign(T{1}, b));
  } else {
    return is_less_or_equal(b, a);
  }
}

/// The larger of two numbers, or the smaller. If one is a NaN, that is the result unless
/// `SkipsNan`.
template <bool Larger, bool SkipsNan, Number T>
KOKKOS_FORCEINLINE_FUNCTION T extreme_of(T a, T b) {
  // A host's compiler vectorises this form. The two choices differ only for zeros of unlike sign.
  KOKKOS_IF_ON_HOST((if constexpr (Real<T> && sizeof(T) <= 8 && !has_fast_math) {
    const auto first = Kokkos::bit_cast<ieee::Bits<T>>((Larger ? b < a : a < b) ? a : b);
    const auto second = Kokkos::bit_cast<ieee::Bits<T>>((Larger ? a < b : b < a) ? b : a);
    const T ordered = Kokkos::bit_cast<T>(Larger ? first & second : first | second);
    const T unordered = is_nan(SkipsNan ? b : a) ? a : b;
    return std::isunordered(a, b) ? unordered : ordered;
  }))
  return is_nan(SkipsNan ? b : a) || (Larger ? is_at_least(a, b) : is_at_least(b, a)) ? a : b;
}

}  // namespace kufunc::detail
