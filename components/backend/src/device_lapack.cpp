#include <kufunc/backend/vendor_lapack.hpp>

#ifdef KUFUNC_ENABLE_CUBLAS

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/linalg_tuning.hpp>

#include <algorithm>
#include <cusolverDn.h>
#include <type_traits>
#include <vector>

#include "cuda_library.hpp"

namespace kufunc::detail {
namespace {

struct Cusolver {
  using Handle = cusolverDnHandle_t;
  using Status = cusolverStatus_t;
  static constexpr std::string_view name = "cuSOLVER";
  static constexpr auto create = cusolverDnCreate;
  static constexpr auto destroy = cusolverDnDestroy;
  static constexpr auto set_stream = cusolverDnSetStream;
};

/// The one of two things that is for `T`, which is `double` or `cuDoubleComplex`.
template <class T, class Real, class Complex>
constexpr auto pick([[maybe_unused]] Real real, [[maybe_unused]] Complex complex) {
  if constexpr (std::is_same_v<T, double>) {
    return real;
  } else {
    return complex;
  }
}

template <class T>
void solve_triangles(const CublasHandle& blas, const LapackCall& call, std::int64_t count) {
  const T one{1};
  for (std::int64_t i = 0; i < count; ++i) {
    blas.check(pick<T>(cublasDtrsm, cublasZtrsm)(
        blas.get(), CUBLAS_SIDE_LEFT,
        call.is_upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
        call.is_adjoint ? CUBLAS_OP_C : CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, call.b.rows,
        call.b.columns, &one, call.a.matrix<T>(i), call.a.rows, call.b.matrix<T>(i), call.b.rows));
  }
}

/// This is the one routine that has a form for stacks of any size of matrix.
template <class T>
void find_eigenvalues(Executor exec, const LockedHandle<Cusolver>& solver, const LapackCall& call,
                      std::int64_t count) {
  const auto job = call.has_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
  constexpr cudaDataType type = pick<T>(CUDA_R_64F, CUDA_C_64F);
  const int n = call.a.rows;
  for (std::int64_t first = 0; first < count; first += DeviceLinalgTuning::max_vendor_batch) {
    const std::int64_t batch = std::min(count - first, DeviceLinalgTuning::max_vendor_batch);
    const auto run = [&](auto routine, auto... more) {
      solver.check(routine(solver.get(), nullptr, job, CUBLAS_FILL_MODE_LOWER, n, type,
                           call.a.matrix(first), n, CUDA_R_64F, call.vector.matrix(first), type,
                           more..., batch));
    };
    std::size_t bytes = 0;
    std::size_t host_bytes = 0;
    run(cusolverDnXsyevBatched_bufferSize, &bytes, &host_bytes);
    const LibraryWorkspace workspace(exec, bytes);
    std::vector<std::byte> on_host(host_bytes);
    run(cusolverDnXsyevBatched, workspace.data(), bytes, on_host.data(), host_bytes,
        call.info + first);
  }
}

/// The number of elements of workspace that a routine for one matrix needs.
template <class T>
int work_length(const LockedHandle<Cusolver>& solver, const LapackCall& call) {
  const int m = call.a.rows;
  const int n = call.a.columns;
  T* const a = call.a.matrix<T>(0);
  int length = 0;
  const auto ask = [&](auto real, auto complex, auto... arguments) {
    solver.check(pick<T>(real, complex)(solver.get(), arguments..., &length));
    return length;
  };
  switch (call.routine) {
    case LapackRoutine::getrf:
      return ask(cusolverDnDgetrf_bufferSize, cusolverDnZgetrf_bufferSize, m, n, a, m);
    case LapackRoutine::potrf:
      return ask(cusolverDnDpotrf_bufferSize, cusolverDnZpotrf_bufferSize, CUBLAS_FILL_MODE_LOWER,
                 m, a, m);
    case LapackRoutine::geqrf:
      return ask(cusolverDnDgeqrf_bufferSize, cusolverDnZgeqrf_bufferSize, m, n, a, m);
    case LapackRoutine::ungqr:
      return ask(cusolverDnDorgqr_bufferSize, cusolverDnZungqr_bufferSize, m, n, call.vector.rows,
                 a, m, call.vector.matrix<T>(0));
    case LapackRoutine::gesvd:
      return ask(cusolverDnDgesvd_bufferSize, cusolverDnZgesvd_bufferSize, m, n);
    default: return 0;
  }
}

template <class T>
void run_on_matrix(const LockedHandle<Cusolver>& solver, const LapackCall& call, std::int64_t i,
                   T* work, int length) {
  const int m = call.a.rows;
  const int n = call.a.columns;
  T* const a = call.a.matrix<T>(i);
  T* const b = call.b.matrix<T>(i);
  const auto job = static_cast<signed char>(call.vectors_job());
  const auto run = [&](auto real, auto complex, auto... arguments) {
    solver.check(pick<T>(real, complex)(solver.get(), arguments..., call.info + i));
  };
  switch (call.routine) {
    case LapackRoutine::getrf:
      return run(cusolverDnDgetrf, cusolverDnZgetrf, m, n, a, m, work, call.vector.matrix<int>(i));
    case LapackRoutine::getrs:
      return run(cusolverDnDgetrs, cusolverDnZgetrs, CUBLAS_OP_N, m, call.b.columns, a, m,
                 call.vector.matrix<int>(i), b, m);
    case LapackRoutine::potrf:
      return run(cusolverDnDpotrf, cusolverDnZpotrf, CUBLAS_FILL_MODE_LOWER, m, a, m, work, length);
    case LapackRoutine::geqrf:
      return run(cusolverDnDgeqrf, cusolverDnZgeqrf, m, n, a, m, call.vector.matrix<T>(i), work,
                 length);
    case LapackRoutine::ungqr:
      return run(cusolverDnDorgqr, cusolverDnZungqr, m, n, call.vector.rows, a, m,
                 call.vector.matrix<T>(i), work, length);
    default:
      return run(cusolverDnDgesvd, cusolverDnZgesvd, job, job, m, n, a, m,
                 call.vector.matrix<double>(i), b, m, call.c.matrix<T>(i), n, work, length,
                 nullptr);
  }
}

template <class T>
void run_on_stack(Executor exec, std::string_view name, const LapackCall& call,
                  std::int64_t count) {
  if (call.routine == LapackRoutine::trsm)
    return solve_triangles<T>(CublasHandle(exec, name), call, count);
  const LockedHandle<Cusolver> solver(exec, name);
  if (call.routine == LapackRoutine::heevd) {
    find_eigenvalues<T>(exec, solver, call, count);
  } else {
    const int length = work_length<T>(solver, call);
    const LibraryWorkspace workspace(exec, static_cast<std::size_t>(length) * sizeof(T));
    for (std::int64_t i = 0; i < count; ++i)
      run_on_matrix(solver, call, i, workspace.data<T>(), length);
  }
  // The handle has memory of its own, which the next caller's stream must not share.
  std::get<const Kokkos::Cuda*>(exec)->fence(step_label(name, "lapack"));
}

}  // namespace

void device_lapack(Executor exec, std::string_view name, const LapackCall& call,
                   std::int64_t count) {
  (call.is_complex() ? run_on_stack<cuDoubleComplex> : run_on_stack<double>)(exec, name, call,
                                                                             count);
}

}  // namespace kufunc::detail

#else

namespace kufunc::detail {

void device_lapack(Executor /*exec*/, std::string_view /*name*/, const LapackCall& /*call*/,
                   std::int64_t /*count*/) {}

}  // namespace kufunc::detail

#endif
