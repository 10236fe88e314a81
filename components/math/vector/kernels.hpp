#pragma once

#include <kufunc/math/detail/vector_math.hpp>

#include <cstddef>

// These are defined by `kernels.cpp`, which is compiled once for each instruction set.
namespace kufunc::detail {

template <InstructionSet set>
struct VectorKernels {
  static void apply(VectorFunction function, const VectorOperands<float>& operands);
  static void apply(VectorFunction function, const VectorOperands<double>& operands);
};

template <class T, std::size_t Bytes>
struct LanesOf {
  using Vector [[gnu::vector_size(Bytes)]] = T;
};

template <class T, std::size_t Bytes>
using VectorOf = LanesOf<T, Bytes>::Vector;

/// A lane function of one value, or of one vector. On x86-64 it needs AVX2 and FMA. A function of
/// one input ignores `y`.
template <VectorFunction function, class V>
V apply_to_lanes(V x, V y);

/// Whether the processor can run that. It is false until the program's statics are initialised.
extern const bool can_apply_to_lanes;

/// The slow way round, on any processor.
template <class T>
void apply_to_array(VectorFunction function, const VectorOperands<T>& operands);

}  // namespace kufunc::detail
