#pragma once

#include <Kokkos_Macros.hpp>

// What kernels' loops tell the compiler.

/// Unrolls a loop over a per-thread array, which keeps the array in registers.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define KUFUNC_UNROLL _Pragma("unroll")
#define KUFUNC_UNROLL_BY(count) KUFUNC_PRAGMA(unroll count)
#else
#define KUFUNC_UNROLL
#define KUFUNC_UNROLL_BY(count)
#endif
#define KUFUNC_DO_NOT_UNROLL KUFUNC_UNROLL_BY(1)
#define KUFUNC_PRAGMA(text) _Pragma(#text)

/// Precedes a function template for kernels to which host code also gives its lambdas.
#ifdef __NVCC__
#define KUFUNC_TAKES_HOST_LAMBDAS _Pragma("nv_exec_check_disable")
#else
#define KUFUNC_TAKES_HOST_LAMBDAS
#endif

/// Lets a loop vectorise without checks for aliasing. Unlike `restrict`, this stays true when an
/// output is also an input.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define KUFUNC_INDEPENDENT_ITERATIONS
#elif defined(__clang__)
#define KUFUNC_INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#elif defined(_OPENMP)
#define KUFUNC_INDEPENDENT_ITERATIONS _Pragma("omp simd")
#elif defined(__GNUC__) && !defined(__NVCC__)
#define KUFUNC_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#else
#define KUFUNC_INDEPENDENT_ITERATIONS
#endif
