#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/core/dtype.hpp>

#include <cstddef>
#include <cstdint>

// Products of matrices by a host's BLAS, or by cuBLAS. Kokkos Kernels would call these for one
// product at a time, which is too slow for a stack.
namespace kufunc::detail {

/// A stack of column-major matrices. The distances count elements.
struct GemmOperand {
  std::byte* data;
  int column_distance;
  std::int64_t matrix_distance;
  bool is_transposed;
};

/// C = A B for `count` matrices of a real or complex dtype, where C is not transposed.
struct Gemm {
  DType dtype;
  int rows;
  int columns;
  int depth;
  int count;
  GemmOperand a;
  GemmOperand b;
  GemmOperand c;
};

bool has_vendor_gemm(Executor exec);

/// On a host, the calling thread makes the calls.
void vendor_gemm(Executor exec, const Gemm& gemm);

}  // namespace kufunc::detail
