#pragma once

#include <kufunc/core/dtype.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/scalars/float16.hpp>

#include <Kokkos_Core.hpp>

#include <bit>
#include <complex>
#include <concepts>
#include <cstdint>
#include <tuple>
#include <type_traits>

namespace kufunc {

namespace detail {

using BuiltinTypes = std::tuple<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                                std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float16,
                                float, double, Kokkos::complex<float>, Kokkos::complex<double>>;

static_assert(std::tuple_size_v<BuiltinTypes> == builtin_count);

template <class T>
consteval DType find_dtype() {
  if (std::same_as<T, bool>) return DType::bool_;
  if (std::integral<T> && sizeof(T) <= 8) {
    const int unsigned_dtype = 2 * static_cast<int>(std::bit_width(sizeof(T)));
    return static_cast<DType>(unsigned_dtype - int{std::is_signed_v<T>});
  }
  if (std::same_as<T, float16>) return DType::float16;
  if (std::same_as<T, float>) return DType::float32;
  if (std::same_as<T, double>) return DType::float64;
  if (std::same_as<T, Kokkos::complex<float>>) return DType::complex64;
  if (std::same_as<T, Kokkos::complex<double>>) return DType::complex128;
  return DType::user;
}

/// The dtype that a kernel's `T` has. It is `user` for a type that merely has a built-in's bits.
template <class T>
inline constexpr DType native_dtype = find_dtype<std::remove_cv_t<T>>();

template <class T>
struct Native : std::type_identity<T> {};
template <class T>
struct Native<const T> : std::type_identity<const typename Native<T>::type> {};
template <>
struct Native<std::complex<float>> : std::type_identity<Kokkos::complex<float>> {};
template <>
struct Native<std::complex<double>> : std::type_identity<Kokkos::complex<double>> {};

/// A build without a device makes `half_t` a name for float.
template <>
struct Native<Kokkos::Experimental::half_t>
    : std::conditional<sizeof(Kokkos::Experimental::half_t) == 2, float16, float> {};

/// The built-in type that has the same bits as `T`, or else `T`.
template <class T>
using NativeOf = Native<T>::type;

template <class T>
concept ForeignNumber = !std::is_same_v<NativeOf<T>, T>;

}  // namespace detail

/// The dtype of a C++ type. Integers map by width and sign, so `long long` and `char` have one, and
/// so do `std::complex` and Kokkos's `half_t`.
template <class T>
inline constexpr DType dtype_of = detail::native_dtype<detail::NativeOf<T>>;

/// The C++ type of a built-in dtype.
template <DType dtype>
using type_of = std::tuple_element_t<static_cast<std::size_t>(dtype), detail::BuiltinTypes>;

/// Returns `visitor(std::type_identity<T>{})` for the C++ type T of a built-in dtype.
template <class Visitor, DType candidate = DType::bool_>
decltype(auto) visit_dtype(DType dtype, Visitor&& visitor) {
  if constexpr (candidate != DType::complex128) {
    constexpr auto next = static_cast<DType>(static_cast<int>(candidate) + 1);
    if (dtype != candidate)
      return visit_dtype<Visitor, next>(dtype, std::forward<Visitor>(visitor));
  } else if (dtype != candidate) {
    throw TypeError("visit_dtype: a user type has no run-time description");
  }
  return std::forward<Visitor>(visitor)(std::type_identity<type_of<candidate>>{});
}

namespace detail {

template <class T>
concept Builtin = native_dtype<T> != DType::user;

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

template <class T>
concept Complex = native_dtype<T> == DType::complex64 || native_dtype<T> == DType::complex128;

}  // namespace detail
}  // namespace kufunc
