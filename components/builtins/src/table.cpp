#include "table.hpp"

#include <kufunc/products/builtins.hpp>
#include <kufunc/products/detail/product_dispatch.hpp>

#include <algorithm>
#include <array>

namespace kufunc::detail {

namespace {

template <class Erased>
const Erased& named(const std::vector<Erased>& functions, std::string_view name) {
  return *std::ranges::find_if(
      functions, [&](const Erased& erased) { return erased.description.name == name; });
}

}  // namespace

const Builtins& builtin_table(bool on_host) {
  static const BuiltinTable table = [] {
    BuiltinTable filled;
    for (const auto add_family :
         {add_arithmetic, add_reducible, add_signs, add_division, add_exponential,
          add_trigonometric, add_comparison, add_extrema, add_nan_extrema, add_logical, add_bitwise,
          add_floating, add_products})
      add_family(filled);
    return filled;
  }();
  return on_host ? table.host : table.device;
}

std::span<const ErasedLoop> loops_from_kufunc_builtins(std::string_view name, bool on_host) {
  return named(builtin_table(on_host).ufuncs, name).loops;
}

std::span<const MethodLoop> methods_from_kufunc_builtins(std::string_view name, bool on_host) {
  return named(builtin_table(on_host).ufuncs, name).methods;
}

std::span<const SliceLaunch> products_from_kufunc_builtins(std::string_view name, bool on_host) {
  return named(builtin_table(on_host).gufuncs, name).loops;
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
