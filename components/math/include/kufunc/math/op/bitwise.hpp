#pragma once

#include <kufunc/math/detail/scalar_function.hpp>

namespace kufunc::op {

struct bitwise_and : detail::ScalarFunction<bitwise_and> {
  template <std::integral T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    return static_cast<T>(a & b);
  }
};

struct bitwise_or : detail::ScalarFunction<bitwise_or> {
  template <std::integral T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    return static_cast<T>(a | b);
  }
};

struct bitwise_xor : detail::ScalarFunction<bitwise_xor> {
  template <std::integral T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    return static_cast<T>(a ^ b);
  }
};

struct invert : detail::ScalarFunction<invert> {
  template <std::same_as<bool> T>
  KOKKOS_FUNCTION static bool of(T x) {
    return !x;
  }
  template <detail::Integer T>
  KOKKOS_FUNCTION static T of(T x) {
    return static_cast<T>(~detail::wrapping(x));
  }
};

/// A count that is negative, or at least the width, shifts every bit out.
struct left_shift : detail::ScalarFunction<left_shift> {
  template <detail::Integer T>
  KOKKOS_FUNCTION static T of(T x, T count) {
    return detail::wrapping(count) < 8 * sizeof(T) ? static_cast<T>(detail::wrapping(x) << count)
                                                   : T{0};
  }
};

struct right_shift : detail::ScalarFunction<right_shift> {
  template <detail::Integer T>
  KOKKOS_FUNCTION static T of(T x, T count) {
    if (detail::wrapping(count) < 8 * sizeof(T)) return static_cast<T>(x >> count);
    return static_cast<T>(detail::is_negative(x) ? -1 : 0);
  }
};

/// Counts the bits of the absolute value.
struct bitwise_count : detail::ScalarFunction<bitwise_count> {
  template <detail::Integer T>
  KOKKOS_FUNCTION static std::uint8_t of(T x) {
    return static_cast<std::uint8_t>(Kokkos::Experimental::popcount_builtin(detail::magnitude(x)));
  }
};

}  // namespace kufunc::op
