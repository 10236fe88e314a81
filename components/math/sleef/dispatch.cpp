#include "kernels.hpp"

namespace kufunc::detail {
namespace {

InstructionSet detect_instruction_set() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f")) return InstructionSet::avx512;
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  return avx2 ? InstructionSet::avx2 : InstructionSet::sse2;
}

template <class T>
void dispatch(VectorFunction function, const VectorOperands<T>& operands, InstructionSet set) {
  using enum InstructionSet;
  switch (set) {
    case sse2: return VectorKernels<sse2>::apply(function, operands);
    case avx2: return VectorKernels<avx2>::apply(function, operands);
    case avx512: return VectorKernels<avx512>::apply(function, operands);
  }
}

}  // namespace

InstructionSet best_instruction_set() {
  static const InstructionSet best = detect_instruction_set();
  return best;
}

void apply_vector_function(VectorFunction function, const VectorOperands<float>& operands,
                           InstructionSet set) {
  dispatch(function, operands, set);
}

void apply_vector_function(VectorFunction function, const VectorOperands<double>& operands,
                           InstructionSet set) {
  dispatch(function, operands, set);
}

}  // namespace kufunc::detail
