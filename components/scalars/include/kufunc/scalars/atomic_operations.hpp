#pragma once

#include <kufunc/backend/atomic_update.hpp>
#include <kufunc/scalars/ieee.hpp>
#include <kufunc/scalars/scalar_types.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
#include <type_traits>

// Each is called with a cell and its operands, and returns what the cell held. They are Kokkos's
// atomics, except with CUDA: there Kokkos writes assembly, which hides from the compiler that a
// cell is in shared memory or that a result is not used, and so forgoes the cheaper instructions.
namespace kufunc::detail {

#ifdef __CUDA_ARCH__

/// The type under which the backend has instructions for a `T`.
template <class T>
using AtomicType =
    std::conditional_t<std::integral<T> && sizeof(T) == 8,
                       std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>,
                       type_of<dtype_of<T>>>;

/// Only `max` and `min` have instructions for signed integers.
template <class T>
__device__ auto without_sign(T x) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<decltype(without_sign(*x))*>(x);
  } else if constexpr (std::integral<T>) {
    return static_cast<std::make_unsigned_t<T>>(x);
  } else {
    return x;
  }
}

#define KUFUNC_DETAIL_EITHER(kokkos, cuda) cuda
#else

template <class T>
using AtomicType = type_of<dtype_of<T>>;

#define KUFUNC_DETAIL_EITHER(kokkos, cuda) kokkos
#endif

#define KUFUNC_DETAIL_ATOMIC(Name, kokkos, cuda)                                    \
  struct Name {                                                                     \
    template <class T, class... Operands>                                           \
    KOKKOS_FORCEINLINE_FUNCTION T operator()(T* cell, Operands... operands) const { \
      return KUFUNC_DETAIL_EITHER(                                                  \
          Kokkos::kokkos(cell, operands...),                                        \
          static_cast<T>(cuda(without_sign(cell), without_sign(operands)...)));     \
    }                                                                               \
  };

KUFUNC_DETAIL_ATOMIC(FetchAdd, atomic_fetch_add, atomicAdd)
KUFUNC_DETAIL_ATOMIC(FetchAnd, atomic_fetch_and, atomicAnd)
KUFUNC_DETAIL_ATOMIC(FetchOr, atomic_fetch_or, atomicOr)
KUFUNC_DETAIL_ATOMIC(FetchXor, atomic_fetch_xor, atomicXor)
KUFUNC_DETAIL_ATOMIC(Exchange, atomic_exchange, atomicExch)
KUFUNC_DETAIL_ATOMIC(CompareExchange, atomic_compare_exchange, atomicCAS)

struct FetchSub {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T* cell, T value) const {
    return KUFUNC_DETAIL_EITHER(Kokkos::atomic_fetch_sub(cell, value),
                                FetchAdd{}(cell, -without_sign(value)));
  }
};

/// There is an instruction only for 32 bits.
template <bool Up>
struct FetchCount {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T* cell, T limit) const {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) {
      return Up ? atomicInc(cell, limit) : atomicDec(cell, limit);
    } else
#endif
    {
      const desul::MemoryOrderRelaxed order;
      const desul::MemoryScopeDevice scope;
      return Up ? desul::atomic_fetch_inc_mod(cell, limit, order, scope)
                : desul::atomic_fetch_dec_mod(cell, limit, order, scope);
    }
  }
};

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
      return KUFUNC_DETAIL_EITHER(Kokkos::atomic_fetch_max, atomicMax)(cell, value);
    } else {
      return KUFUNC_DETAIL_EITHER(Kokkos::atomic_fetch_min, atomicMin)(cell, value);
    }
  }
};

#undef KUFUNC_DETAIL_ATOMIC
#undef KUFUNC_DETAIL_EITHER

}  // namespace kufunc::detail
