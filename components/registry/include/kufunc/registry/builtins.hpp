#pragma once

#include <kufunc/registry/registry.hpp>

#include <span>
#include <string_view>
#include <vector>

namespace kufunc {
namespace detail {

struct Alias {
  std::string_view name;
  std::string_view target;
};

std::span<const RegistryEntry> builtin_table(bool on_host);
std::span<const Alias> builtin_aliases();

}  // namespace detail

/// Every built-in ufunc, product and routine, by NumPy's names. Copy it to add your own. Link
/// `kufunc::builtins`.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
const Registry<ExecutionSpace>& builtins() {
  static const auto registry = [] {
    Registry<ExecutionSpace> filled;
    for (const auto& entry : detail::builtin_table(detail::RunsOnHost<ExecutionSpace>))
      filled.add(AnyUfunc<ExecutionSpace>(entry));
    for (const auto& alias : detail::builtin_aliases()) filled.add_alias(alias.name, alias.target);
    return filled;
  }();
  return registry;
}

}  // namespace kufunc
