#include "kernels.hpp"

namespace kufunc::detail {
namespace {

template <class T>
void dispatch(VectorFunction function, const VectorOperands<T>& operands,
              [[maybe_unused]] InstructionSet set) {
  using enum InstructionSet;
#ifndef KUFUNC_VECTOR_NEON
  if (set == avx512) return VectorKernels<avx512>::apply(function, operands);
  if (set == avx2) return VectorKernels<avx2>::apply(function, operands);
#endif
  VectorKernels<baseline>::apply(function, operands);
}

}  // namespace

#ifdef KUFUNC_VECTOR_NEON
const bool can_apply_to_lanes = true;
#else
const bool can_apply_to_lanes = best_instruction_set() != InstructionSet::baseline;
#endif

void apply_vector_function(VectorFunction function, const VectorOperands<float>& operands,
                           InstructionSet set) {
  dispatch(function, operands, set);
}

void apply_vector_function(VectorFunction function, const VectorOperands<double>& operands,
                           InstructionSet set) {
  dispatch(function, operands, set);
}

template <class T>
void apply_to_array(VectorFunction function, const VectorOperands<T>& operands) {
  dispatch(function, operands, best_instruction_set());
}

template void apply_to_array(VectorFunction, const VectorOperands<float>&);
template void apply_to_array(VectorFunction, const VectorOperands<double>&);

}  // namespace kufunc::detail
