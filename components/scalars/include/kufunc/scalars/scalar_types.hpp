#pragma once

#include <kufunc/core/dtype.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/scalars/float16.hpp>

#include <Kokkos_Core.hpp>

#include <bit>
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

}  // namespace detail

/// The dtype of a C++ type. Integers map by width and sign, so `long long` and `char` have one.
template <class T>
inline constexpr DType dtype_of = detail::find_dtype<std::remove_cv_t<T>>();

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
concept Builtin = dtype_of<T> != DType::user;

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

template <class T>
concept Complex = dtype_of<T> == DType::complex64 || dtype_of<T> == DType::complex128;

}  // namespace detail
}  // namespace kufunc
