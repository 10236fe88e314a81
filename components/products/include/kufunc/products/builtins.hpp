#pragma once

#include <kufunc/math/detail/builtin.hpp>
#include <kufunc/registry/registry.hpp>
#include <kufunc/ufunc/detail/erased_ufunc.hpp>
#include <kufunc/ufunc/detail/gufunc/erased_gufunc.hpp>

#include <span>
#include <string_view>
#include <vector>

namespace kufunc {
namespace detail {

struct Alias {
  std::string_view name;
  std::string_view target;
};

struct Builtins {
  std::vector<ErasedUfunc> ufuncs;
  std::vector<ErasedGufunc> gufuncs;
};

const Builtins& builtin_table(bool on_host);
std::span<const Alias> builtin_aliases();

}  // namespace detail

/// Every built-in ufunc and product, by NumPy's names. Copy it to add your own. Link
/// `kufunc::builtins`.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
const Registry<ExecutionSpace>& builtins() {
  static const auto registry = [] {
    Registry<ExecutionSpace> filled;
    const detail::Builtins& table = detail::builtin_table(detail::RunsOnHost<ExecutionSpace>);
    for (const auto& ufunc : table.ufuncs) filled.add(detail::entry_for<ExecutionSpace>(ufunc));
    for (const auto& gufunc : table.gufuncs) filled.add(detail::entry_for<ExecutionSpace>(gufunc));
    for (const auto& alias : detail::builtin_aliases()) filled.add_alias(alias.name, alias.target);
    return filled;
  }();
  return registry;
}

}  // namespace kufunc
