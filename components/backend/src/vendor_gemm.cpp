#include <kufunc/backend/vendor_gemm.hpp>

#include <array>

#ifdef KUFUNC_ENABLE_CUBLAS
#include "cuda_library.hpp"
#endif

#ifdef KUFUNC_ENABLE_BLAS
/// Every BLAS has Fortran's interface, whose last two arguments are the lengths of the texts.
using FortranGemm = void(const char*, const char*, const int*, const int*, const int*, const void*,
                         const void*, const int*, const void*, const int*, const void*, void*,
                         const int*, std::size_t, std::size_t);
extern "C" FortranGemm sgemm_, dgemm_, cgemm_, zgemm_;  // NOLINT(readability-identifier-naming)
#endif

namespace kufunc::detail {
namespace {

/// The factors of C = 1 A B + 0 C. A real routine reads only the real part of either.
[[maybe_unused]] std::array<const void*, 2> one_and_zero(DType dtype) {
  alignas(16) static constexpr float singles[4]{1, 0, 0, 0};
  alignas(16) static constexpr double doubles[4]{1, 0, 0, 0};
  if (dtype == DType::float32 || dtype == DType::complex64) return {singles, singles + 2};
  return {doubles, doubles + 2};
}

/// float32, float64, complex64 and complex128 are 0 to 3.
[[maybe_unused]] std::size_t routine_number(DType dtype) {
  return static_cast<std::size_t>(dtype) - static_cast<std::size_t>(DType::float32);
}

#ifdef KUFUNC_ENABLE_BLAS
constexpr bool has_blas = true;

void host_gemm(const Gemm& gemm) {
  constexpr std::array<FortranGemm*, 4> routines{sgemm_, dgemm_, cgemm_, zgemm_};
  const auto [one, zero] = one_and_zero(gemm.dtype);
  const auto form = [](const GemmOperand& operand) { return operand.is_transposed ? "T" : "N"; };
  for (int i = 0; i < gemm.count; ++i) {
    const auto at = [&](const GemmOperand& operand) {
      return operand.data + i * operand.matrix_distance * size_of(gemm.dtype);
    };
    routines[routine_number(gemm.dtype)](form(gemm.a), form(gemm.b), &gemm.rows, &gemm.columns,
                                         &gemm.depth, one, at(gemm.a), &gemm.a.column_distance,
                                         at(gemm.b), &gemm.b.column_distance, zero, at(gemm.c),
                                         &gemm.c.column_distance, 1, 1);
  }
}
#else
constexpr bool has_blas = false;

void host_gemm(const Gemm& /*gemm*/) {}
#endif

#ifdef KUFUNC_ENABLE_CUBLAS
constexpr bool has_device_blas = true;

void device_gemm(Executor exec, const Gemm& gemm) {
  const CublasHandle blas(exec, "matmul");
  constexpr std::array<cudaDataType, 4> types{CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
  const std::size_t number = routine_number(gemm.dtype);
  const cudaDataType type = types[number];
  const auto [one, zero] = one_and_zero(gemm.dtype);
  const auto form = [](const GemmOperand& x) {
    return x.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  blas.check(cublasGemmStridedBatchedEx(
      blas.get(), form(gemm.a), form(gemm.b), gemm.rows, gemm.columns, gemm.depth, one, gemm.a.data,
      type, gemm.a.column_distance, gemm.a.matrix_distance, gemm.b.data, type,
      gemm.b.column_distance, gemm.b.matrix_distance, zero, gemm.c.data, type,
      gemm.c.column_distance, gemm.c.matrix_distance, gemm.count,
      number % 2 == 0 ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT));
}
#else
constexpr bool has_device_blas = false;

void device_gemm(Executor /*exec*/, const Gemm& /*gemm*/) {}
#endif

}  // namespace

bool has_vendor_gemm(Executor exec) {
  return (has_blas && runs_on_host(exec)) || (has_device_blas && !runs_on_host(exec));
}

void vendor_gemm(Executor exec, const Gemm& gemm) {
  runs_on_host(exec) ? host_gemm(gemm) : device_gemm(exec, gemm);
}

}  // namespace kufunc::detail
