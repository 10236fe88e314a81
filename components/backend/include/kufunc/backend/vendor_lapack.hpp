#pragma once

#include <kufunc/backend/executor.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

// Factorisations by a host's LAPACK, or by cuSOLVER, in double precision. A build has them wherever
// it has `vendor_gemm`.
namespace kufunc::detail {

/// Each routine overwrites the arrays that LAPACK's does. Pivots count from 1.
enum class LapackRoutine : std::uint8_t {
  getrf,  ///< factors `a`, with the pivots in `vector`
  getrs,  ///< solves for `b`, from those two
  potrf,  ///< factors the lower triangle of `a`
  trsm,   ///< solves for `b`, with a triangle of `a`
  heevd,  ///< puts the eigenvalues of the lower triangle of `a` in `vector`
  geqrf,  ///< factors `a`, with the reflections' factors in `vector`
  ungqr,  ///< turns those two into Q
  gesvd,  ///< puts the singular values of `a` in `vector`, U in `b` and the adjoint of V in `c`
};

/// Column-major matrices that follow each other without gaps.
struct LapackStack {
  std::byte* data = nullptr;
  int rows = 0;
  int columns = 0;
  int element_size = 0;

  template <class T = void>
  T* matrix(std::int64_t i) const {
    return reinterpret_cast<T*>(data + i * rows * columns * element_size);
  }
};

struct LapackCall {
  LapackRoutine routine;
  LapackStack a;  ///< for `gesvd`, no wider than it is tall
  LapackStack vector{};
  LapackStack b{};
  LapackStack c{};
  bool has_vectors = false;  ///< for `heevd` and `gesvd`
  bool is_upper = false;     ///< for `trsm`
  bool is_adjoint = false;   ///< for `trsm`
  int* info = nullptr;       ///< for each matrix; not 0 if the routine fails on it

  bool is_complex() const { return a.element_size == 2 * sizeof(double); }

  /// LAPACK's letter for which singular vectors `gesvd` is to find.
  char vectors_job() const {
    if (!has_vectors) return 'N';
    return b.columns == b.rows ? 'A' : 'S';
  }
};

/// A matrix has at most this many elements, so that the size of its workspace fits an int.
inline constexpr std::int64_t max_lapack_elements = 1 << 28;

/// The workspace that `host_lapack` needs.
std::int64_t host_lapack_bytes(const LapackCall& call);

/// Works on one matrix of the stacks, on the calling thread.
void host_lapack(const LapackCall& call, std::int64_t matrix, std::byte* workspace);

/// Works on all of them. It may wait for the instance.
void device_lapack(Executor exec, std::string_view name, const LapackCall& call,
                   std::int64_t count);

}  // namespace kufunc::detail
