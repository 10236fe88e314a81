#pragma once

#include <kufunc/products/builtins.hpp>
#include <kufunc/ufunc/detail/erased_ufunc.hpp>

#include <Kokkos_Core.hpp>

#include <vector>

namespace kufunc::detail {

struct BuiltinTable {
  Builtins host;
  Builtins device;  ///< for the default space, which may be the host too

  // These compile every loop. `with_loops` drops the mark that would send each function back to
  // this table.
  template <class... Ufuncs>
  void add(const Ufuncs&... ufuncs) {
    (host.ufuncs.push_back(erase<Kokkos::DefaultHostExecutionSpace>(ufuncs.with_loops())), ...);
    (device.ufuncs.push_back(erase<Kokkos::DefaultExecutionSpace>(ufuncs.with_loops())), ...);
  }
  template <class... Gufuncs>
  void add_gufuncs(const Gufuncs&... gufuncs) {
    (host.gufuncs.push_back(
         erase(gufuncs.with_loops(), std::type_identity<Kokkos::DefaultHostExecutionSpace>{})),
     ...);
    (device.gufuncs.push_back(
         erase(gufuncs.with_loops(), std::type_identity<Kokkos::DefaultExecutionSpace>{})),
     ...);
  }
};

// One source each, of about 300 kernels, so that they compile side by side.
void add_arithmetic(BuiltinTable& table);
void add_reducible(BuiltinTable& table);
void add_signs(BuiltinTable& table);
void add_division(BuiltinTable& table);
void add_exponential(BuiltinTable& table);
void add_trigonometric(BuiltinTable& table);
void add_comparison(BuiltinTable& table);
void add_extrema(BuiltinTable& table);
void add_nan_extrema(BuiltinTable& table);
void add_logical(BuiltinTable& table);
void add_bitwise(BuiltinTable& table);
void add_floating(BuiltinTable& table);
void add_products(BuiltinTable& table);

}  // namespace kufunc::detail
