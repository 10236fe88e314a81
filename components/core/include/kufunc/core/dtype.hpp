#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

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
  user,  ///< any other type
};

namespace detail {

inline constexpr auto builtin_count = static_cast<std::size_t>(DType::user);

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

}  // namespace detail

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

}  // namespace kufunc
