#pragma once

#include <kufunc/core/annotations.hpp>

// Hints to the compiler.

/// This pass of the compiler generates code for a GPU.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define KUFUNC_DETAIL_DEVICE_PASS
#endif

/// Unrolls a loop over a per-thread array, which keeps the array in registers.
#if defined(KUFUNC_DETAIL_DEVICE_PASS)
#define KUFUNC_UNROLL _Pragma("unroll")
#define KUFUNC_UNROLL_BY(count) KUFUNC_PRAGMA(unroll count)
#else
#define KUFUNC_UNROLL
#define KUFUNC_UNROLL_BY(count)
#endif
#define KUFUNC_DO_NOT_UNROLL KUFUNC_UNROLL_BY(1)
#define KUFUNC_PRAGMA(text) _Pragma(#text)

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define KUFUNC_CLANG_SANITIZES_ADDRESSES
#endif
#endif

/// Inlines all that a host's loop calls, so that it vectorises. Under AddressSanitizer it cannot,
/// and would only be slow to compile.
#if defined(__SANITIZE_ADDRESS__) || defined(KUFUNC_CLANG_SANITIZES_ADDRESSES)
#define KUFUNC_FLATTEN
#else
#define KUFUNC_FLATTEN [[gnu::flatten]]
#endif

/// Leaves out code that names `long double`, which these device passes refuse even in a template.
#if defined(__SYCL_DEVICE_ONLY__) || (defined(__NVCC__) && defined(__CUDA_ARCH__))
#define KUFUNC_WITH_LONG_DOUBLE(...)
#else
#define KUFUNC_WITH_LONG_DOUBLE(...) __VA_ARGS__
#endif

/// Lets host code pass its own lambdas and containers to the KOKKOS_FUNCTION template that follows.
#ifdef __NVCC__
#define KUFUNC_TAKES_HOST_LAMBDAS _Pragma("nv_exec_check_disable")
#else
#define KUFUNC_TAKES_HOST_LAMBDAS
#endif

/// Lets a loop vectorise without checks for aliasing. Unlike `restrict`, this stays true when an
/// output is also an input.
#if defined(KUFUNC_DETAIL_DEVICE_PASS)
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

/// Declares a pure function that also has the vector forms of the processor's vector ABI. Only g++
/// makes use of those.
#if defined(__clang__) || defined(KUFUNC_DETAIL_DEVICE_PASS)
#define KUFUNC_HAS_VECTOR_FORMS [[gnu::const]]
#else
#define KUFUNC_HAS_VECTOR_FORMS [[gnu::const, gnu::simd("notinbranch")]]
#endif

/// Between these, Clang does not warn of such a loop that it cannot vectorise.
#ifdef __clang__
#define KUFUNC_BEGIN_VECTOR_LOOPS \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wpass-failed\"")
#define KUFUNC_END_VECTOR_LOOPS _Pragma("clang diagnostic pop")
#else
#define KUFUNC_BEGIN_VECTOR_LOOPS
#define KUFUNC_END_VECTOR_LOOPS
#endif

namespace kufunc::detail {

/// Makes the host's compiler assume that code which it cannot see reads and writes `*address`.
template <class T>
void escape(T* address) {
  asm volatile("" : : "r"(address) : "memory");
}

/// Keeps the compiler from moving any access to memory across this point, on a host or a device.
KOKKOS_FORCEINLINE_FUNCTION void compiler_barrier() {
#ifdef __SYCL_DEVICE_ONLY__
  sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::work_item);
#else
  asm volatile("" : : : "memory");
#endif
}

}  // namespace kufunc::detail
