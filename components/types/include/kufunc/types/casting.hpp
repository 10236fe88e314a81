#pragma once

#include <kufunc/backend/constant.hpp>
#include <kufunc/scalars/scalar_types.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <string_view>

namespace kufunc {

/// Which conversions a call may make, from the strictest to the loosest.
enum class Casting : std::uint8_t {
  no,         ///< none
  safe,       ///< those that keep every value (and 64-bit integers to float64, as in NumPy)
  same_kind,  ///< any width, but never down in bool < unsigned < signed < real < complex
  unsafe,     ///< any
};

constexpr std::string_view to_string(Casting rule) {
  constexpr std::array<std::string_view, 4> names{"no", "safe", "same_kind", "unsafe"};
  return names[static_cast<std::size_t>(rule)];
}

/// The inverse of `to_string`. Throws ValueError for any other text.
Casting parse_casting(std::string_view name);

/// The rules as constants, with which a typed call is checked when it is compiled. A `Casting`
/// value is checked when the call runs.
namespace casting {
KUFUNC_CONSTANT std::integral_constant<Casting, Casting::no> no{};
KUFUNC_CONSTANT std::integral_constant<Casting, Casting::safe> safe{};
KUFUNC_CONSTANT std::integral_constant<Casting, Casting::same_kind> same_kind{};
KUFUNC_CONSTANT std::integral_constant<Casting, Casting::unsafe> unsafe{};
}  // namespace casting

namespace detail {

constexpr bool casts_safely(DType from, DType to) {
  if (from == DType::bool_) return true;
  if (kind_of(from) > kind_of(to)) return false;
  if (kind_of(from) == kind_of(to)) return size_of(from) <= size_of(to);
  const int precision = kind_of(to) == Kind::complex ? size_of(to) / 2 : size_of(to);
  if (!is_integer(from)) return size_of(from) <= precision;
  return size_of(from) < precision || (!is_integer(to) && precision == 8);
}

}  // namespace detail

/// Whether `rule` allows the conversion. A user type converts to nothing but itself.
constexpr bool can_cast(DType from, DType to, Casting rule = Casting::safe) {
  if (from == to) return true;
  if (!detail::is_builtin(from) || !detail::is_builtin(to)) return false;
  switch (rule) {
    case Casting::no: return false;
    case Casting::safe: return detail::casts_safely(from, to);
    case Casting::same_kind: return detail::kind_of(from) <= detail::kind_of(to);
    case Casting::unsafe: return true;
  }
  return false;
}

template <class From, class To>
constexpr bool can_cast(Casting rule = Casting::safe) {
  if (!detail::Builtin<From> || !detail::Builtin<To>) return std::same_as<const From, const To>;
  return can_cast(dtype_of<From>, dtype_of<To>, rule);
}

}  // namespace kufunc
