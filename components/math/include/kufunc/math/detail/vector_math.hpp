#pragma once

#include <kufunc/backend/cpu_features.hpp>

#include <cstdint>

// Vector math on whole arrays, most of it SLEEF's. Its sources see neither Kokkos nor nvcc. An
// element's value depends on that element and the instruction set alone; AVX2 and AVX-512 give the
// same bits.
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

/// The functions that are also given a value at a time, in forms that a compiler can vectorise.
#define KUFUNC_DETAIL_LANE_FUNCTIONS(unary, binary)                                          \
  unary(exp) unary(log) unary(sin) unary(cos) unary(tanh) unary(erf) unary(erfc) unary(sqrt) \
      binary(power)

#define KUFUNC_DETAIL_OR_IS(name) || function == VectorFunction::name
template <VectorFunction function>
inline constexpr bool is_lane_function =
    // NOLINTNEXTLINE(readability-simplify-boolean-expr): each entry of the list begins with ||
    false KUFUNC_DETAIL_LANE_FUNCTIONS(KUFUNC_DETAIL_OR_IS, KUFUNC_DETAIL_OR_IS);
#undef KUFUNC_DETAIL_OR_IS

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
