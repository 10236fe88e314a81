#pragma once

// Only kufunc::mpi includes this header, and nothing else in this component needs MPI.
#include <Kokkos_Macros.hpp>

#if __has_include(<mpi.h>)
#include <mpi.h>
#endif
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace kufunc::detail {

/// Whether the MPI says that it can read the default device's memory.
/// Open MPI has a query for each vendor, and MPICH and its heirs have one for all.
inline bool mpi_is_gpu_aware() {
  int is_aware = 0;
#if defined(KOKKOS_ENABLE_CUDA) && defined(OMPI_HAVE_MPI_EXT_CUDA) && OMPI_HAVE_MPI_EXT_CUDA
  is_aware = MPIX_Query_cuda_support();
#elif defined(KOKKOS_ENABLE_HIP) && defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_HAVE_MPI_EXT_ROCM
  is_aware = MPIX_Query_rocm_support();
#elif defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_GPU_SUPPORT_CUDA)
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &is_aware);
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_GPU_SUPPORT_HIP)
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &is_aware);
#elif defined(KOKKOS_ENABLE_SYCL) && defined(MPIX_GPU_SUPPORT_ZE)
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_ZE, &is_aware);
#endif
  return is_aware != 0;
}

}  // namespace kufunc::detail
