#pragma once

#include <kufunc/backend/hints.hpp>

#include <Kokkos_Macros.hpp>

// These macros keep kufunc's arithmetic right in a source that is compiled with -ffast-math, or
// with one of its parts. Without such a flag, they change nothing.

// nvcc's device code does not follow the host compiler's flags. Intel's compiler has fast math by
// default, which only __NO_MATH_ERRNO__ reveals.
#if !(defined(__NVCC__) && defined(__CUDA_ARCH__)) &&                                     \
    ((defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(__FAST_MATH__) || \
     defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) ||                     \
     defined(__NO_SIGNED_ZEROS__) ||                                                      \
     (defined(__INTEL_LLVM_COMPILER) && defined(__NO_MATH_ERRNO__)))
#define KUFUNC_DETAIL_FAST_MATH
#endif

// Clang compiles this code itself, and is not merely nvcc's host compiler.
#if defined(__clang__) && !defined(__NVCC__)
#define KUFUNC_DETAIL_CLANG
#endif

// Functions between KUFUNC_BEGIN_PRECISE and KUFUNC_END_PRECISE are compiled without fast math.
// g++ achieves that by not inlining them, so there a function that forces inlining takes on its
// caller's flags, and has to be right under those.
// clang-format off
#if defined(KUFUNC_DETAIL_CLANG) && defined(KUFUNC_DETAIL_DEVICE_PASS)
// A GPU has no stack of these settings, so only one that is known can be put back.
#if defined(__INTEL_LLVM_COMPILER) && defined(KUFUNC_DETAIL_FAST_MATH)
#define KUFUNC_BEGIN_PRECISE _Pragma("clang fp reassociate(off)") _Pragma("clang fp reciprocal(off)")
#define KUFUNC_END_PRECISE _Pragma("clang fp reassociate(on)") _Pragma("clang fp reciprocal(on)")
#elif defined(__FAST_MATH__)
#define KUFUNC_BEGIN_PRECISE _Pragma("clang fp reassociate(off)")
#define KUFUNC_END_PRECISE _Pragma("clang fp reassociate(on)")
#else
#define KUFUNC_BEGIN_PRECISE
#define KUFUNC_END_PRECISE
#endif
#elif defined(KUFUNC_DETAIL_CLANG) && (defined(KUFUNC_DETAIL_FAST_MATH) || defined(__NO_MATH_ERRNO__))
// Only __NO_MATH_ERRNO__ reveals Clang's -ffast-math -fno-finite-math-only.
#define KUFUNC_BEGIN_PRECISE _Pragma("float_control(precise, on, push)") _Pragma("clang fp contract(off)")
#define KUFUNC_END_PRECISE _Pragma("float_control(pop)")
#elif defined(KUFUNC_DETAIL_CLANG)
// No macro reveals Clang's -funsafe-math-optimizations.
#define KUFUNC_BEGIN_PRECISE _Pragma("float_control(push)") _Pragma("clang fp reassociate(off)")
#define KUFUNC_END_PRECISE _Pragma("float_control(pop)")
#elif defined(KUFUNC_DETAIL_FAST_MATH)
#ifdef __NVCC__
// nvcc passes these pragmas on to g++, but warns that it does not know them.
#pragma nv_diag_suppress 1675
#endif
#ifdef __x86_64__
// Fast math also turns off this option, without which a NaN may compare equal. The pragma does not
// reach templates, so they compare with `ieee::equal` and `ieee::less` wherever a NaN would matter.
#define KUFUNC_DETAIL_PRECISE_TARGET _Pragma("GCC target(\"ieee-fp\")")
#else
#define KUFUNC_DETAIL_PRECISE_TARGET
#endif
#define KUFUNC_BEGIN_PRECISE \
  _Pragma("GCC push_options") _Pragma("GCC optimize(\"no-fast-math\")") KUFUNC_DETAIL_PRECISE_TARGET
#define KUFUNC_END_PRECISE _Pragma("GCC pop_options")
#else
#define KUFUNC_BEGIN_PRECISE
#define KUFUNC_END_PRECISE
#endif
// clang-format on

/// Marks a precise function that should be inlined, unless that would bring back fast math.
#ifdef KUFUNC_DETAIL_FAST_MATH
#define KUFUNC_PRECISE_FUNCTION KOKKOS_INLINE_FUNCTION
#else
#define KUFUNC_PRECISE_FUNCTION KOKKOS_FORCEINLINE_FUNCTION
#endif

namespace kufunc::detail {

#ifdef KUFUNC_DETAIL_FAST_MATH
constexpr bool has_fast_math = true;
#else
constexpr bool has_fast_math = false;
#endif

}  // namespace kufunc::detail
