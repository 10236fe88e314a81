#pragma once

#include <arm_neon.h>

// NEON's forms of the functions in x86_vectors.hpp.
namespace kufunc::detail {

using NeonFloats [[gnu::vector_size(16)]] = float;
using NeonDoubles [[gnu::vector_size(16)]] = double;

inline NeonFloats multiply_add(NeonFloats a, NeonFloats b, NeonFloats c) {
  return vfmaq_f32(c, a, b);
}
inline NeonDoubles multiply_add(NeonDoubles a, NeonDoubles b, NeonDoubles c) {
  return vfmaq_f64(c, a, b);
}

inline NeonFloats square_roots(NeonFloats x) { return vsqrtq_f32(x); }
inline NeonDoubles square_roots(NeonDoubles x) { return vsqrtq_f64(x); }

inline NeonDoubles widen_lower_half(NeonFloats x) { return vcvt_f64_f32(vget_low_f32(x)); }
inline NeonDoubles widen_upper_half(NeonFloats x) { return vcvt_high_f64_f32(x); }
inline NeonFloats narrow_halves(NeonDoubles lower, NeonDoubles upper) {
  return vcvt_high_f32_f64(vcvt_f32_f64(lower), upper);
}

template <class Mask>
bool any_lane(Mask mask) {
  return vmaxvq_u32(reinterpret_cast<uint32x4_t>(mask)) != 0;
}

}  // namespace kufunc::detail
