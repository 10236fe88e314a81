#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/types/detail/promotion.hpp>
#include <kufunc/views/detail/view_concepts.hpp>

#include <complex>
#include <concepts>
#include <type_traits>

namespace kufunc {

/// A scalar whose type counts in the choice of a loop. Made by `typed`.
template <class T>
struct Typed {
  T value;
};

/// Makes a C++ number strong: `float32 * 2.0` is float32, but `float32 * typed(2.0)` is float64.
template <class T>
KOKKOS_FUNCTION constexpr Typed<T> typed(const T& value) {
  return {value};
}

template <std::floating_point T>
Typed<Kokkos::complex<T>> typed(const std::complex<T>& value) {
  return {value};
}

/// A C++ number that `lazy` has wrapped. It stays weak.
template <class T>
struct LazyNumber {
  T value;
};

namespace detail {

template <class T>
inline constexpr bool is_lazy_number = false;
template <class T>
inline constexpr bool is_lazy_number<LazyNumber<T>> = true;

template <class T>
inline constexpr bool is_typed = false;
template <class T>
inline constexpr bool is_typed<Typed<T>> = true;

template <class T>
concept ComplexNumber = std::same_as<T, std::complex<typename T::value_type>> ||
                        std::same_as<T, Kokkos::complex<typename T::value_type>>;

template <class T>
concept WeakScalar = std::is_arithmetic_v<T> || ComplexNumber<T> || is_lazy_number<T>;

template <class T>
struct ValueTypeOf {
  using type = T;
};
template <class T>
struct ValueTypeOf<Typed<T>> {
  using type = T;
};
template <class T>
struct ValueTypeOf<LazyNumber<T>> {
  using type = T;
};
template <TypedView V>
struct ValueTypeOf<V> {
  using type = ElementOf<V>;
};

/// The type of a scalar's value, or of a view's elements.
template <class Operand>
using ValueOf = typename ValueTypeOf<Operand>::type;

/// A weak scalar's value, in the widest built-in type of its kind; any other scalar's own.
template <class Scalar>
KOKKOS_FUNCTION auto value_of(const Scalar& scalar) {
  if constexpr (is_typed<Scalar>) {
    return scalar.value;
  } else if constexpr (Integer<Scalar>) {
    return std::conditional_t<std::is_signed_v<Scalar>, std::int64_t, std::uint64_t>{scalar};
  } else if constexpr (std::floating_point<Scalar>) {
    return static_cast<double>(scalar);
  } else if constexpr (ComplexNumber<Scalar>) {
    return Kokkos::complex<double>(static_cast<double>(scalar.real()),
                                   static_cast<double>(scalar.imag()));
  } else {
    return scalar;
  }
}

/// This overload is not for kernels, which cannot read a `std::complex`.
template <class T>
Kokkos::complex<double> value_of(const std::complex<T>& scalar) {
  return {static_cast<double>(scalar.real()), static_cast<double>(scalar.imag())};
}

KUFUNC_TAKES_HOST_LAMBDAS
template <class T>
KOKKOS_FUNCTION auto value_of(const LazyNumber<T>& scalar) {
  return value_of(scalar.value);
}

/// What the C++ type of an input tells resolution.
template <class Operand>
consteval InputType static_input_type() {
  using T = ValueOf<Operand>;
  if (!WeakScalar<Operand>) return {native_dtype<T>};
  if (std::same_as<T, bool>) return {DType::bool_, true};
  if (std::integral<T>) return {DType::int64, true};
  return {std::floating_point<T> ? DType::float64 : DType::complex128, true};
}

template <class Operand>
constexpr InputType input_type(const Operand& operand) {
  if constexpr (std::same_as<Operand, DType>) {
    return {operand};
  } else if constexpr (is_any_view<Operand>) {
    return {operand.dtype()};
  } else {
    return static_input_type<Operand>();
  }
}

}  // namespace detail
}  // namespace kufunc
