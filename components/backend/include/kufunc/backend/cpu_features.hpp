#pragma once

#include <kufunc/backend/hints.hpp>

#include <cstdint>

// This header does not include Kokkos, so that sources which never see Kokkos can use it.

// Clang's device passes also define the host's macros.
#if defined(__x86_64__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__) && \
    !(defined(__clang__) && defined(__CUDA_ARCH__) && !defined(__NVCC__))
#define KUFUNC_DETAIL_X86
#endif

/// Compiles a function, and all that it calls, for `InstructionSet::avx2`. It is defined only where
/// that would gain something over the build's own flags.
#if defined(KUFUNC_DETAIL_X86) && !defined(__AVX2__)
#define KUFUNC_TARGET_AVX2 [[gnu::target("avx2,fma"), gnu::flatten]]
/// The same without FMA, so that a user's arithmetic rounds as it does elsewhere in the program.
#ifdef __OPTIMIZE__
#define KUFUNC_TARGET_UNFUSED_AVX2 [[gnu::target("avx2"), gnu::flatten]]
#endif
#endif

KUFUNC_BEGIN_VECTOR_LOOPS

namespace kufunc::detail {

/// Each includes those before it, and `avx2` includes FMA. Only x86-64 has more than the first.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

/// The best that this processor has.
inline InstructionSet best_instruction_set() {
#ifdef KUFUNC_DETAIL_X86
  static const InstructionSet best = [] {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
      return InstructionSet::baseline;
    return __builtin_cpu_supports("avx512f") ? InstructionSet::avx512 : InstructionSet::avx2;
  }();
  return best;
#else
  return InstructionSet::baseline;
#endif
}

#ifdef KUFUNC_TARGET_UNFUSED_AVX2
template <class Work>
KUFUNC_TARGET_UNFUSED_AVX2 auto run_in_unfused_avx2(const Work& work) {
  return Work(work)();
}
#endif

/// Calls `work()`, which is also compiled for AVX2. Both forms give the same bits. Each copies the
/// work itself, which keeps its captures in registers; a copy by the caller would stall short work.
template <class Work>
[[gnu::noinline]] KUFUNC_FLATTEN auto run_in_wide_vectors(const Work& work) {
#ifdef KUFUNC_TARGET_UNFUSED_AVX2
  if (best_instruction_set() != InstructionSet::baseline) return run_in_unfused_avx2(work);
#endif
  return Work(work)();
}

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
