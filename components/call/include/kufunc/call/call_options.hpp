#pragma once

#include <kufunc/core/dtype.hpp>
#include <kufunc/core/shape.hpp>
#include <kufunc/engine/slices/slice_call.hpp>
#include <kufunc/types/casting.hpp>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

namespace kufunc::detail {

/// What a caller asks of a function. Only a gufunc has `gufunc`, which is its plain call.
enum class Method : std::uint8_t {
  call,
  outer,
  lazy,
  gufunc,
  reduce,
  accumulate,
  reduceat,
  at,
  eval,
  join,
  compress,
  whole,  ///< `nonzero`, `unique` and `permute`, which have no options of their own
  sort,
  search,
  interpolate,
  quantile,
  histogram
};

enum class Option : std::uint8_t {
  none,
  out,
  where,
  dtype,
  casting,
  no_copy,
  unchecked,
  axis,
  all_axes,
  axes,
  keepdims,
  team_size,
  initial,
  include_initial,
  reproducible,
  skip_nan,
  weights,
  ddof,
  rtol,
  atol,
  equal_nan,
  decimals,
  count,
  descending,
  side,
  upper,
  ranks,
};

struct OptionSet {
  std::uint32_t bits = 0;

  constexpr OptionSet() = default;
  constexpr OptionSet(std::initializer_list<Option> options) {
    for (const Option option : options) add(option);
  }

  constexpr void add(Option option) { bits |= 1U << static_cast<unsigned>(option); }
  constexpr bool has(Option option) const { return (bits & OptionSet{option}.bits) != 0; }
  constexpr bool is_within(OptionSet allowed) const { return (bits & ~allowed.bits) == 0; }
};

/// The options of any call, typed or not. Those that hold arrays are among the call's operands. It
/// refers to the caller's values.
struct CallOptions {
  OptionSet given;
  Casting casting = Casting::same_kind;
  std::optional<DType> dtype{};
  const Shape* axis = nullptr;
  std::span<const Shape> axes{};
  std::optional<TeamSize> team{};
};

}  // namespace kufunc::detail
