#include "kernels.hpp"

namespace kufunc::detail {
namespace {

template <class T>
void dispatch(VectorFunction function, const VectorOperands<T>& operands, InstructionSet set) {
  using enum InstructionSet;
  switch (set) {
    case baseline: return VectorKernels<baseline>::apply(function, operands);
    case avx2: return VectorKernels<avx2>::apply(function, operands);
    case avx512: return VectorKernels<avx512>::apply(function, operands);
  }
}

}  // namespace

void apply_vector_function(VectorFunction function, const VectorOperands<float>& operands,
                           InstructionSet set) {
  dispatch(function, operands, set);
}

void apply_vector_function(VectorFunction function, const VectorOperands<double>& operands,
                           InstructionSet set) {
  dispatch(function, operands, set);
}

}  // namespace kufunc::detail
