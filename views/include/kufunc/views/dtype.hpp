#pragma once

#include <kufunc/views/errors.hpp>
#include <kufunc/views/float16.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace kufunc {

/// An element type as a value. The built-in types stand in the order in which NumPy promotes.
enum class DType : std::uint8_t {
  bool_,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  float32,
  float64,
  complex64,
  complex128,
  user,  ///< any other trivially copyable type
};

namespace detail {

using BuiltinTypes = std::tuple<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                                std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float16,
                                float, double, Kokkos::complex<float>, Kokkos::complex<double>>;

inline constexpr std::size_t builtin_count = std::tuple_size_v<BuiltinTypes>;

/// Ordered so that `same_kind` casts never go down.
enum class Kind : std::uint8_t { boolean, unsigned_integer, signed_integer, real, complex, user };

struct DTypeFacts {
  std::string_view name;
  Kind kind;
  int size;
};

constexpr bool is_builtin(DType dtype) { return dtype < DType::user; }

inline constexpr std::array<DTypeFacts, builtin_count + 1> dtype_facts{{
    {"bool", Kind::boolean, 1},
    {"int8", Kind::signed_integer, 1},
    {"uint8", Kind::unsigned_integer, 1},
    {"int16", Kind::signed_integer, 2},
    {"uint16", Kind::unsigned_integer, 2},
    {"int32", Kind::signed_integer, 4},
    {"uint32", Kind::unsigned_integer, 4},
    {"int64", Kind::signed_integer, 8},
    {"uint64", Kind::unsigned_integer, 8},
    {"float16", Kind::real, 2},
    {"float32", Kind::real, 4},
    {"float64", Kind::real, 8},
    {"complex64", Kind::complex, 8},
    {"complex128", Kind::complex, 16},
    {"user type", Kind::user, 0},
}};

constexpr const DTypeFacts& facts(DType dtype) {
  return dtype_facts[is_builtin(dtype) ? static_cast<std::size_t>(dtype) : builtin_count];
}

constexpr Kind kind_of(DType dtype) { return facts(dtype).kind; }

constexpr bool is_integer(DType dtype) {
  return kind_of(dtype) == Kind::signed_integer || kind_of(dtype) == Kind::unsigned_integer;
}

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

/// The built-in dtypes, in order.
inline constexpr auto all_dtypes = [] {
  std::array<DType, detail::builtin_count> dtypes{};
  for (std::size_t i = 0; i < dtypes.size(); ++i) dtypes[i] = static_cast<DType>(i);
  return dtypes;
}();

/// NumPy's name for it, such as "float32".
constexpr std::string_view to_string(DType dtype) { return detail::facts(dtype).name; }

/// The inverse of `to_string`. Throws TypeError for any other text.
DType parse_dtype(std::string_view name);

/// Bytes per element; 0 for `DType::user`.
constexpr int size_of(DType dtype) { return detail::facts(dtype).size; }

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
