#pragma once

#include <kufunc/math/detail/lane_functions.hpp>
#include <kufunc/scalars/convert.hpp>
#include <kufunc/scalars/libm.hpp>
#include <kufunc/scalars/scalar_types.hpp>

#include <Kokkos_Core.hpp>

#include <cmath>
#include <concepts>
#include <type_traits>

// What the scalar functions share.
namespace kufunc::detail {

template <class T>
concept Real = std::floating_point<T>;

template <class T>
concept Number = std::integral<T> || Real<T> || Complex<T>;

using ieee::infinity;
using ieee::not_a_number;

template <class T>
using Widened = std::conditional_t<std::same_as<T, float16>, float, T>;

/// Gives `Op` its call operator. Its static `of` need not know float16, which is computed in float,
/// and may answer complex64 in complex128. Either result is rounded here, once.
template <class Op>
struct ScalarFunction {
  template <class T, std::same_as<T>... More>
    requires requires(Widened<T> x, Widened<More>... more) { Op::of(x, more...); }
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(T x, More... more) const {
    auto result = Op::of(static_cast<Widened<T>>(x), static_cast<Widened<More>>(more)...);
    using Result = decltype(result);
    if constexpr (Real<Result> ? std::same_as<T, float16> : Complex<Result>) {
      return convert<T>(result);
    } else {
      return result;
    }
  }
};

/// An integer as an unsigned type that does not promote to `int`, so that arithmetic on it wraps.
template <Integer T>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto wrapping(T x) {
  return static_cast<std::common_type_t<std::make_unsigned_t<T>, unsigned>>(x);
}

template <Integer T>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool is_negative([[maybe_unused]] T x) {
  if constexpr (std::is_signed_v<T>) {
    return x < 0;
  } else {
    return false;
  }
}

/// The absolute value, which as an unsigned number even the most negative integer has.
template <Integer T>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto magnitude(T x) {
  return is_negative(x) ? 0U - wrapping(x) : wrapping(x);
}

}  // namespace kufunc::detail
