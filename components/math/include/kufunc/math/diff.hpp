#pragma once

#include <kufunc/math/lazy_operators.hpp>
#include <kufunc/views/adaptors.hpp>

namespace kufunc {

/// Each element along an axis less the one before it, as a lazy operand that is one shorter. For
/// bool it says whether they differ, as in NumPy.
KUFUNC_TAKES_HOST_LAMBDAS
template <detail::Adaptable X>
KOKKOS_FUNCTION auto diff(X&& x, detail::Int64Argument axis = -1) {
  if constexpr (detail::LazyInputs<detail::LazyInputOf<X>>) {
    const auto source = lazy(static_cast<X&&>(x));
    const int at = detail::axis_of("diff", axis.get(), source.rank());
    if constexpr (std::same_as<detail::ValueOf<std::remove_const_t<decltype(source)>>, bool>) {
      return slice(source, at, 1, {}) != slice(source, at, {}, -1);
    } else {
      return slice(source, at, 1, {}) - slice(source, at, {}, -1);
    }
  }
}

}  // namespace kufunc
