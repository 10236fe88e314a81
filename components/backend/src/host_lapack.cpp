#include <kufunc/backend/vendor_lapack.hpp>

#include <algorithm>

#ifdef KUFUNC_ENABLE_BLAS

// Fortran takes every argument by address, and after them the length of each text.
namespace fortran {
using Letter = const char*;
using Int = const int*;
using Length = std::size_t;
using Getrf = void(Int, Int, void*, Int, int*, int*);
using Getrs = void(Letter, Int, Int, const void*, Int, Int, void*, Int, int*, Length);
using Potrf = void(Letter, Int, void*, Int, int*, Length);
using Trsm = void(Letter, Letter, Letter, Letter, Int, Int, const void*, const void*, Int, void*,
                  Int, Length, Length, Length, Length);
using Geqrf = void(Int, Int, void*, Int, void*, void*, Int, int*);
using Ungqr = void(Int, Int, Int, void*, Int, const void*, void*, Int, int*);

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
Getrf dgetrf_, zgetrf_;
Getrs dgetrs_, zgetrs_;
Potrf dpotrf_, zpotrf_;
Trsm dtrsm_, ztrsm_;
Geqrf dgeqrf_, zgeqrf_;
Ungqr dorgqr_, zungqr_;
void dsyevd_(Letter, Letter, Int, void*, Int, void*, void*, Int, int*, Int, int*, Length, Length);
void zheevd_(Letter, Letter, Int, void*, Int, void*, void*, Int, double*, Int, int*, Int, int*,
             Length, Length);
void dgesdd_(Letter, Int, Int, void*, Int, void*, void*, Int, void*, Int, void*, Int, int*, int*,
             Length);
void zgesdd_(Letter, Int, Int, void*, Int, void*, void*, Int, void*, Int, void*, Int, double*, int*,
             int*, Length);
}
// NOLINTEND(readability-identifier-naming)
}  // namespace fortran

namespace kufunc::detail {
namespace {

/// LAPACK's three work arrays. A `length` of -1 only asks for the best one, in `elements[0]`.
struct WorkArrays {
  int length = -1;
  int real_count = 0;
  int integer_count = 0;
  void* elements = nullptr;
  double* reals = nullptr;
  int* integers = nullptr;
};

void call_routine(const LapackCall& call, std::int64_t i, const WorkArrays& work, int* info) {
  using namespace fortran;  // NOLINT(google-build-using-namespace)
  constexpr double one[2]{1, 0};
  const bool is_complex = call.is_complex();
  const int* const m = &call.a.rows;
  const int* const n = &call.a.columns;
  void* const a = call.a.matrix(i);
  void* const b = call.b.matrix(i);
  void* const vector = call.vector.matrix(i);
  const char job = call.vectors_job();
  const char* const vectors = call.has_vectors ? "V" : "N";
  switch (call.routine) {
    case LapackRoutine::getrf:
      return (is_complex ? zgetrf_ : dgetrf_)(m, n, a, m, static_cast<int*>(vector), info);
    case LapackRoutine::getrs:
      return (is_complex ? zgetrs_ : dgetrs_)("N", m, &call.b.columns, a, m,
                                              static_cast<int*>(vector), b, m, info, 1);
    case LapackRoutine::potrf: return (is_complex ? zpotrf_ : dpotrf_)("L", m, a, m, info, 1);
    case LapackRoutine::trsm:
      return (is_complex ? ztrsm_ : dtrsm_)("L", call.is_upper ? "U" : "L",
                                            call.is_adjoint ? "C" : "N", "N", m, &call.b.columns,
                                            one, a, m, b, m, 1, 1, 1, 1);
    case LapackRoutine::geqrf:
      return (is_complex ? zgeqrf_ : dgeqrf_)(m, n, a, m, vector, work.elements, &work.length,
                                              info);
    case LapackRoutine::ungqr:
      return (is_complex ? zungqr_ : dorgqr_)(m, n, &call.vector.rows, a, m, vector, work.elements,
                                              &work.length, info);
    case LapackRoutine::heevd:
      return is_complex
                 ? zheevd_(vectors, "L", m, a, m, vector, work.elements, &work.length, work.reals,
                           &work.real_count, work.integers, &work.integer_count, info, 1, 1)
                 : dsyevd_(vectors, "L", m, a, m, vector, work.elements, &work.length,
                           work.integers, &work.integer_count, info, 1, 1);
    case LapackRoutine::gesvd:
      return is_complex ? zgesdd_(&job, m, n, a, m, vector, b, m, call.c.matrix(i), n,
                                  work.elements, &work.length, work.reals, work.integers, info, 1)
                        : dgesdd_(&job, m, n, a, m, vector, b, m, call.c.matrix(i), n,
                                  work.elements, &work.length, work.integers, info, 1);
  }
}

/// The lengths of the real and integer arrays are those that LAPACK's manual asks for.
WorkArrays measure_work(const LapackCall& call) {
  using enum LapackRoutine;
  if (call.routine < heevd) return {.length = 0};
  const int m = call.a.rows;
  const int n = call.a.columns;
  const int squares = call.has_vectors ? n * std::max(5 * n, 2 * (m + n)) : 0;
  const bool iterates = call.routine == heevd || call.routine == gesvd;
  double best[2]{};
  double real = 0;
  int integer = 0;
  int info = 0;
  WorkArrays work{.real_count = iterates && call.is_complex() ? squares + 7 * n + 1 : 0,
                  .integer_count = iterates ? 8 * n + 3 : 0,
                  .elements = best,
                  .reals = &real,
                  .integers = &integer};
  call_routine(call, 0, work, &info);
  return {static_cast<int>(best[0]), work.real_count, work.integer_count};
}

}  // namespace

std::int64_t host_lapack_bytes(const LapackCall& call) {
  const WorkArrays work = measure_work(call);
  return std::int64_t{work.length} * call.a.element_size +
         work.real_count * std::int64_t{sizeof(double)} +
         work.integer_count * std::int64_t{sizeof(int)};
}

void host_lapack(const LapackCall& call, std::int64_t matrix, std::byte* workspace) {
  WorkArrays work = measure_work(call);
  work.elements = workspace;
  work.reals =
      reinterpret_cast<double*>(workspace + std::int64_t{work.length} * call.a.element_size);
  work.integers = reinterpret_cast<int*>(work.reals + work.real_count);
  call_routine(call, matrix, work, call.info + matrix);
}

}  // namespace kufunc::detail

#else

namespace kufunc::detail {

std::int64_t host_lapack_bytes(const LapackCall& /*call*/) { return 0; }
void host_lapack(const LapackCall& /*call*/, std::int64_t /*matrix*/, std::byte* /*workspace*/) {}

}  // namespace kufunc::detail

#endif
