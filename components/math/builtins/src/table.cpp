#include "table.hpp"

#include <kufunc/math/builtins.hpp>

#include <algorithm>
#include <array>

namespace kufunc::detail {

std::span<const ErasedUfunc> builtin_table(bool on_host) {
  static const BuiltinTable table = [] {
    BuiltinTable filled;
    for (const auto add_family :
         {add_arithmetic, add_signs, add_division, add_exponential, add_trigonometric,
          add_comparison, add_extrema, add_logical, add_bitwise, add_floating})
      add_family(filled);
    return filled;
  }();
  return on_host ? table.host : table.device;
}

std::span<const ErasedLoop> loops_from_kufunc_builtins(std::string_view name, bool on_host) {
  const auto has_name = [&](const ErasedUfunc& ufunc) { return ufunc.description.name == name; };
  return std::ranges::find_if(builtin_table(on_host), has_name)->loops;
}

std::span<const Alias> builtin_aliases() {
  static constexpr std::array<Alias, 16> aliases{{
      {"abs", "absolute"},
      {"acos", "arccos"},
      {"acosh", "arccosh"},
      {"asin", "arcsin"},
      {"asinh", "arcsinh"},
      {"atan", "arctan"},
      {"atan2", "arctan2"},
      {"atanh", "arctanh"},
      {"bitwise_invert", "invert"},
      {"bitwise_left_shift", "left_shift"},
      {"bitwise_not", "invert"},
      {"bitwise_right_shift", "right_shift"},
      {"conj", "conjugate"},
      {"mod", "remainder"},
      {"pow", "power"},
      {"true_divide", "divide"},
  }};
  return aliases;
}

}  // namespace kufunc::detail
