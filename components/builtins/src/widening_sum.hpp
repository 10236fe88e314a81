#pragma once

#include <kufunc/math/ufuncs.hpp>

#include <concepts>
#include <type_traits>

namespace kufunc::detail {

/// NumPy sums booleans and narrow integers as `Wide`. A device's kernel for `Wide` would convert
/// each element by a call, so each of those types has a kernel of its own.
template <class Space, class Functor, class Wide, bool Scans>
void widening_sum(const Reduction& reduction, const void* functor) {
  const auto run = [&]<class Stored, FoldBuild build>() {
    using Launcher = MethodLauncher<Space, Functor, true, Wide, Stored, Wide, build>;
    if constexpr (Scans) {
      Launcher::scan(reduction, functor);
    } else {
      Launcher::reduce(reduction, functor);
    }
  };
  const auto run_if_narrow = [&]<class T>(std::type_identity<T>) {
    constexpr bool is_signed = std::is_signed_v<T> || std::same_as<T, bool>;
    if constexpr (std::integral<T> && sizeof(T) < 8 && is_signed == std::is_signed_v<Wide>) {
      run.template operator()<T, Scans ? FoldBuild::compact : FoldBuild::masked>();
      return true;
    } else {
      return false;
    }
  };
  const DType stored = reduction.values.dtype;
  if (!is_builtin(stored) || !visit_dtype(stored, run_if_narrow))
    run.template operator()<Wide, table_build<Functor, Wide>()>();
}

}  // namespace kufunc::detail
