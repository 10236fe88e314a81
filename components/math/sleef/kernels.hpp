#pragma once

#include <kufunc/math/detail/vector_math.hpp>

namespace kufunc::detail {

/// Defined by `kernels.cpp`, which is compiled once for each instruction set.
template <InstructionSet set>
struct VectorKernels {
  static void apply(VectorFunction function, const VectorOperands<float>& operands);
  static void apply(VectorFunction function, const VectorOperands<double>& operands);
};

}  // namespace kufunc::detail
