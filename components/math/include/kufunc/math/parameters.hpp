#pragma once

#include <kufunc/backend/constant.hpp>
#include <kufunc/call/options.hpp>
#include <kufunc/core/int64_argument.hpp>
#include <kufunc/math/op/closeness.hpp>
#include <kufunc/math/op/rounding.hpp>

#include <cstdint>

// The options that belong to one built-in. Each is a parameter of its scalar function, and
// `applied_to` gives the function that has it.
namespace kufunc {
namespace detail {

template <Option kind>
struct ToleranceOption {
  static constexpr Option option = kind;
  double value;

  KOKKOS_FUNCTION op::isclose applied_to(op::isclose function) const {
    (kind == Option::rtol ? function.rtol : function.atol) = value;
    return function;
  }
};

struct EqualNanOption : FlagOption<Option::equal_nan> {
  KOKKOS_FUNCTION static op::isclose applied_to(op::isclose function) {
    function.equal_nan = true;
    return function;
  }
};

struct DecimalsOption {
  static constexpr Option option = Option::decimals;
  std::int64_t count;

  KOKKOS_FUNCTION op::round_to applied_to(op::round /*function*/) const {
    return op::round_to(count);
  }
};

}  // namespace detail

/// The relative tolerance of `isclose` and `allclose`, by default 1e-5.
KOKKOS_FUNCTION constexpr detail::ToleranceOption<detail::Option::rtol> rtol(double value) {
  return {value};
}

/// Their absolute tolerance, by default 1e-8.
KOKKOS_FUNCTION constexpr detail::ToleranceOption<detail::Option::atol> atol(double value) {
  return {value};
}

/// Makes a NaN equal to a NaN, in `isclose`, `allclose` and `array_equal`.
KUFUNC_CONSTANT detail::EqualNanOption equal_nan{};

/// The decimal places that `round` keeps. -1 rounds to tens.
KOKKOS_INLINE_FUNCTION detail::DecimalsOption decimals(detail::Int64Argument count) {
  return {count.get()};
}

}  // namespace kufunc
