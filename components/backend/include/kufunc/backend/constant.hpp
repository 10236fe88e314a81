#pragma once

#include <Kokkos_Macros.hpp>

/// Declares a ufunc at namespace scope so that host code and kernels can both name it.
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
#define KUFUNC_CONSTANT [[maybe_unused]] static constexpr __device__
#else
#define KUFUNC_CONSTANT inline constexpr
#endif
