// The functions that lane_functions.hpp declares, and their vector forms. A vector ABI
// names a form by a letter for its instruction set, its number of lanes, and a `v` for each input.
// This source is compiled once for each size of vector.
#include <cstdint>

#include "kernels.hpp"

#ifndef KUFUNC_VECTOR_BITS
#define KUFUNC_VECTOR_BITS 128
#endif

namespace kufunc::detail {
namespace {

template <class T, class V>
[[gnu::noinline]] V through_memory(VectorFunction function, V x, V y) {
  auto* const values = reinterpret_cast<T*>(&x);
  constexpr std::size_t bytes = sizeof(V);
  apply_to_array<T>(function, {values, reinterpret_cast<T*>(&y), values, bytes / sizeof(T)});
  return x;
}

template <VectorFunction function, class T, class V>
V evaluate(V x, V y) {
  return can_apply_to_lanes ? apply_to_lanes<function>(x, y) : through_memory<T>(function, x, y);
}

using Floats = VectorOf<float, KUFUNC_VECTOR_BITS / 8>;
using Doubles = VectorOf<double, KUFUNC_VECTOR_BITS / 8>;

#ifdef KUFUNC_VECTOR_NEON
using HalfFloats = VectorOf<float, 8>;

template <VectorFunction function, class T>
HalfFloats evaluate(HalfFloats x, HalfFloats y) {
  const Floats whole =
      evaluate<function, T>(Floats{x[0], x[1], x[0], x[1]}, Floats{y[0], y[1], y[0], y[1]});
  return HalfFloats{whole[0], whole[1]};
}
#endif

}  // namespace

// clang-format off
#if defined(KUFUNC_VECTOR_NEON)
// A vector form has to keep more registers than an ordinary function does.
#define KUFUNC_FORMS(form, name, inputs) \
  form(name, float, float, kufunc_##name##f) \
  form(name, double, double, kufunc_##name) \
  [[gnu::aarch64_vector_pcs]] form(name, float, HalfFloats, _ZGVnN2##inputs##_kufunc_##name##f) \
  [[gnu::aarch64_vector_pcs]] form(name, float, Floats, _ZGVnN4##inputs##_kufunc_##name##f) \
  [[gnu::aarch64_vector_pcs]] form(name, double, Doubles, _ZGVnN2##inputs##_kufunc_##name)
#elif KUFUNC_VECTOR_BITS == 512
#define KUFUNC_FORMS(form, name, inputs) \
  form(name, float, Floats, _ZGVeN16##inputs##_kufunc_##name##f) \
  form(name, double, Doubles, _ZGVeN8##inputs##_kufunc_##name)
#elif KUFUNC_VECTOR_BITS == 256
#define KUFUNC_FORMS(form, name, inputs) \
  form(name, float, Floats, _ZGVcN8##inputs##_kufunc_##name##f) \
  form(name, float, Floats, _ZGVdN8##inputs##_kufunc_##name##f) \
  form(name, double, Doubles, _ZGVcN4##inputs##_kufunc_##name) \
  form(name, double, Doubles, _ZGVdN4##inputs##_kufunc_##name)
#else
#define KUFUNC_FORMS(form, name, inputs) \
  form(name, float, float, kufunc_##name##f) \
  form(name, float, Floats, _ZGVbN4##inputs##_kufunc_##name##f) \
  form(name, double, double, kufunc_##name) \
  form(name, double, Doubles, _ZGVbN2##inputs##_kufunc_##name)
#endif

#define KUFUNC_UNARY_FORM(name, T, V, symbol) \
  V symbol(V x) noexcept { return evaluate<VectorFunction::name, T>(x, x); }
#define KUFUNC_BINARY_FORM(name, T, V, symbol) \
  V symbol(V x, V y) noexcept { return evaluate<VectorFunction::name, T>(x, y); }
#define KUFUNC_UNARY(name) KUFUNC_FORMS(KUFUNC_UNARY_FORM, name, v)
#define KUFUNC_BINARY(name) KUFUNC_FORMS(KUFUNC_BINARY_FORM, name, vv)
// clang-format on

extern "C" {
KUFUNC_DETAIL_LANE_FUNCTIONS(KUFUNC_UNARY, KUFUNC_BINARY)  // NOLINT: the ABI fixes these names
}

}  // namespace kufunc::detail
