#pragma once

#include <kufunc/engine/reduce/element_block.hpp>
#include <kufunc/engine/reproducible/exact_rounding.hpp>
#include <kufunc/engine/reproducible/magnitude_bound.hpp>
#include <kufunc/scalars/scalar_types.hpp>

namespace kufunc::detail {

/// The host's loop. It sets a sum for each row of real summands, and two for each row of complex
/// ones.
void bin_block(const ElementBlock& block, DType dtype, BinnedSum* sums);

/// Addition of float, double or complex summands, whose result does not depend on their order.
template <class T>
struct BinnedFold {
  static constexpr int components = Complex<T> ? 2 : 1;
  using Element = T;
  using Accumulator = Kokkos::Array<BinnedSum, components>;
  using Result = T;
  static constexpr bool is_reorderable = true;

  /// The real part is the first.
  KOKKOS_FORCEINLINE_FUNCTION static double component_of(const Element& summand,
                                                         [[maybe_unused]] int component) {
    if constexpr (Complex<T>) {
      return ieee::cast<double>(component == 0 ? summand.real() : summand.imag());
    } else {
      return ieee::cast<double>(summand);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Accumulator map(const Element& summand,
                                              std::int64_t /*index*/) const {
    Accumulator sum{};
    for (int component = 0; component < components; ++component)
      sum[component].state = BinnedSum::state_for(component_of(summand, component));
    accumulate(sum, summand, 0);
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void accumulate(Accumulator& sum, const Element& summand,
                                              std::int64_t /*index*/) const {
    for (int component = 0; component < components; ++component)
      sum[component].add(component_of(summand, component));
  }

  /// Adds all the summands, in a third of the instructions, or else none.
  template <std::size_t Count>
  KOKKOS_FORCEINLINE_FUNCTION bool try_accumulate_batch(
      Accumulator& sum, const Kokkos::Array<Element, Count>& summands, unsigned selected) const {
    if (selected != (1U << Count) - 1) return false;
    Kokkos::Array<Kokkos::Array<double, Count>, components> numbers;
    Kokkos::Array<MagnitudeBound<double>, components> bounds;
    for (int component = 0; component < components; ++component) {
      KUFUNC_UNROLL
      for (std::size_t i = 0; i < Count; ++i)
        bounds[component].admit(numbers[component][i] = component_of(summands[i], component));
      if (!sum[component].has_room_for(bounds[component].value())) return false;
    }
    for (int component = 0; component < components; ++component)
      sum[component].add_all(numbers[component], bounds[component].value());
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION Accumulator operator()(Accumulator earlier,
                                                     const Accumulator& later) const {
    for (int component = 0; component < components; ++component)
      earlier[component].merge(later[component]);
    return earlier;
  }

  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Accumulator& sum) const {
    if constexpr (Complex<T>) {
      return {rounded<typename T::value_type>(sum[0]), rounded<typename T::value_type>(sum[1])};
    } else {
      return rounded<T>(sum[0]);
    }
  }

  static void fold_block(const ElementBlock& block, Accumulator* sums) {
    bin_block(block, dtype_of<T>, reinterpret_cast<BinnedSum*>(sums));
  }
};

/// Whether reproducible addition needs bins. That of other built-in types is exact anyway.
constexpr bool needs_bins(DType dtype) {
  return kind_of(dtype) == Kind::real || kind_of(dtype) == Kind::complex;
}

/// Calls `visitor(fold)` with the BinnedFold for such a dtype. That of float16 works in float.
template <class Visitor>
void visit_binned_fold(DType dtype, const Visitor& visitor) {
  switch (dtype) {
    case DType::float64: return visitor(BinnedFold<double>{});
    case DType::complex64: return visitor(BinnedFold<Kokkos::complex<float>>{});
    case DType::complex128: return visitor(BinnedFold<Kokkos::complex<double>>{});
    default: return visitor(BinnedFold<float>{});
  }
}

}  // namespace kufunc::detail
