#pragma once

#include <kufunc/backend/atomic_update.hpp>
#include <kufunc/backend/backend.hpp>
#include <kufunc/scalars/ieee.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

// The atomics as function objects. Each takes a cell and its operands, and returns what the cell
// held.
namespace kufunc::detail {

#define KUFUNC_DETAIL_ATOMIC(Name, function)                                        \
  struct Name {                                                                     \
    template <class T, class... Operands>                                           \
    KOKKOS_FORCEINLINE_FUNCTION T operator()(T* cell, Operands... operands) const { \
      return intrinsics::function(cell, operands...);                               \
    }                                                                               \
  };
KUFUNC_DETAIL_ATOMIC(FetchAdd, fetch_add)
KUFUNC_DETAIL_ATOMIC(FetchSub, fetch_sub)
KUFUNC_DETAIL_ATOMIC(FetchAnd, fetch_and)
KUFUNC_DETAIL_ATOMIC(FetchOr, fetch_or)
KUFUNC_DETAIL_ATOMIC(FetchXor, fetch_xor)
KUFUNC_DETAIL_ATOMIC(FetchIncrement, fetch_count<true>)
KUFUNC_DETAIL_ATOMIC(FetchDecrement, fetch_count<false>)
KUFUNC_DETAIL_ATOMIC(Exchange, exchange)
KUFUNC_DETAIL_ATOMIC(CompareExchange, compare_exchange)
#undef KUFUNC_DETAIL_ATOMIC

template <bool Largest, bool ReplacesNan>
struct FetchExtreme {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T* cell, T value) const {
    if constexpr (std::floating_point<T>) {
      return atomic_update(cell, [&](T old) {
        const bool wins = Largest ? ieee::less(old, value) : ieee::less(value, old);
        return wins || (ReplacesNan && ieee::isnan(old)) ? value : old;
      });
    } else if constexpr (Largest) {
      return intrinsics::fetch_max(cell, value);
    } else {
      return intrinsics::fetch_min(cell, value);
    }
  }
};

}  // namespace kufunc::detail
