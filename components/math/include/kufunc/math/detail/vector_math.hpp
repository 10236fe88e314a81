#pragma once

#include <kufunc/backend/cpu_features.hpp>

#include <cstdint>

// SLEEF's functions on whole arrays. Their sources see neither Kokkos nor nvcc. An element's value
// depends on that element and the instruction set alone; AVX2 and AVX-512 give the same bits.
namespace kufunc::detail {

enum class VectorFunction : std::uint8_t {
  // clang-format off
  sin, cos, tan, arcsin, arccos, arctan, arctan2, sinh, cosh, tanh, arcsinh, arccosh, arctanh,
  exp, exp2, expm1, log, log2, log10, log1p, power, cbrt, hypot,
  sqrt, floor, ceil, trunc, rint,  // exact
  erf, erfc, gamma, lgamma,
  // clang-format on
};

template <VectorFunction function>
inline constexpr bool is_exact =
    function >= VectorFunction::sqrt && function <= VectorFunction::rint;

/// `result` may be one of the inputs. A function of one input ignores `y`.
template <class T>
struct VectorOperands {
  const T* x;
  const T* y;
  T* result;
  std::int64_t count;
};

void apply_vector_function(VectorFunction function, const VectorOperands<float>& operands,
                           InstructionSet set = best_instruction_set());
void apply_vector_function(VectorFunction function, const VectorOperands<double>& operands,
                           InstructionSet set = best_instruction_set());

}  // namespace kufunc::detail
