#pragma once

#include <Kokkos_Macros.hpp>

namespace kufunc::detail {

/// The same pointer, which is into team scratch at level 0, in a form that tells the compiler so.
/// Kokkos hands out a generic pointer, and shared-memory instructions are cheaper. So are wide
/// ones, which need the pointer to have an `Alignment` of up to 16.
template <int Alignment = 1, class T>
KOKKOS_FORCEINLINE_FUNCTION T* as_shared(T* pointer) {
#ifdef __CUDA_ARCH__
  // An assumption about the pointer would also hold for the code in other branches.
  extern __shared__ __align__(16) unsigned char kufunc_level_0[];
  const auto offset = __cvta_generic_to_shared(pointer) - __cvta_generic_to_shared(kufunc_level_0);
  return reinterpret_cast<T*>(kufunc_level_0 + (static_cast<int>(offset) & -Alignment));
#else
  return pointer;
#endif
}

}  // namespace kufunc::detail
