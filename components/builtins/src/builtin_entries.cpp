#include <kufunc/registry/builtins.hpp>

#include <Kokkos_Core.hpp>

#include <array>

#include "builtin_list.hpp"
#include "routines/routine_entries.hpp"

// The registry's entries. They compile no kernels, but find them by name in the compiled table.
namespace kufunc::detail {
namespace {

template <class Space>
std::span<const RegistryEntry> builtin_entries() {
  static const std::vector<RegistryEntry> entries = [] {
    std::vector<RegistryEntry> filled;
    with_builtin_ufuncs(
        [&](const auto&... ufuncs) { (filled.push_back(erase<Space>(ufuncs)), ...); });
    for (RegistryEntry& entry : filled) entry.call_without_nan = call_method_without_nan;
    with_builtin_products(
        [&](const auto&... gufuncs) { (filled.push_back(erase<Space>(gufuncs)), ...); });
    filled.push_back(copy_entry());
    add_selection_routines(filled);
    add_sorting_routines(filled);
    add_statistics_routines(filled);
    add_histogram_routines(filled);
    return filled;
  }();
  return entries;
}

}  // namespace

std::span<const RegistryEntry> builtin_table(bool on_host) {
  if (on_host) return builtin_entries<Kokkos::DefaultHostExecutionSpace>();
  return builtin_entries<Kokkos::DefaultExecutionSpace>();
}

std::span<const Alias> builtin_aliases() {
  static constexpr std::array<Alias, 17> aliases{{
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
      {"std", "stddev"},
      {"true_divide", "divide"},
  }};
  return aliases;
}

}  // namespace kufunc::detail
