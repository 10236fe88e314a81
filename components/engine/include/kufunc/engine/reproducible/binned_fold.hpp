#pragma once

#include <kufunc/engine/reduce/host_add.hpp>
#include <kufunc/engine/reproducible/exact_rounding.hpp>
#include <kufunc/engine/reproducible/magnitude_bound.hpp>
#include <kufunc/scalars/scalar_types.hpp>

namespace kufunc::detail {

/// For a host: sets a sum for each line of a block of real or complex terms. A complex line has
/// two.
void bin_block(const TermBlock& block, DType dtype, BinnedSum* sums);

/// Addition of float, double or complex terms, whose result does not depend on their order.
template <class T>
struct BinnedFold {
  static constexpr int parts = Complex<T> ? 2 : 1;
  using Term = T;
  using Sum = Kokkos::Array<BinnedSum, parts>;
  using Result = T;
  static constexpr bool is_reorderable = true;

  /// The real part is the first.
  KOKKOS_FORCEINLINE_FUNCTION static double part_of(const Term& term, [[maybe_unused]] int part) {
    if constexpr (Complex<T>) {
      return ieee::cast<double>(part == 0 ? term.real() : term.imag());
    } else {
      return ieee::cast<double>(term);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum lift(const Term& term, std::int64_t /*place*/) const {
    Sum sum{};
    for (int part = 0; part < parts; ++part)
      sum[part].state = BinnedSum::state_for(part_of(term, part));
    absorb(sum, term, 0);
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void absorb(Sum& sum, const Term& term,
                                          std::int64_t /*place*/) const {
    for (int part = 0; part < parts; ++part) sum[part].add(part_of(term, part));
  }

  /// Absorbs all the terms, in a third of the instructions, or else none.
  template <std::size_t Count>
  KOKKOS_FORCEINLINE_FUNCTION bool absorb_at_once(Sum& sum,
                                                  const Kokkos::Array<Term, Count>& terms) const {
    Kokkos::Array<Kokkos::Array<double, Count>, parts> numbers;
    Kokkos::Array<TermBound<double>, parts> bounds;
    for (int part = 0; part < parts; ++part) {
      KUFUNC_UNROLL
      for (std::size_t i = 0; i < Count; ++i)
        bounds[part].admit(numbers[part][i] = part_of(terms[i], part));
      if (!sum[part].has_room_for(bounds[part].value())) return false;
    }
    for (int part = 0; part < parts; ++part) sum[part].add_all(numbers[part], bounds[part].value());
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum operator()(Sum earlier, const Sum& later) const {
    for (int part = 0; part < parts; ++part) earlier[part].merge(later[part]);
    return earlier;
  }

  KOKKOS_FORCEINLINE_FUNCTION Result finish(const Sum& sum) const {
    if constexpr (Complex<T>) {
      return {rounded<typename T::value_type>(sum[0]), rounded<typename T::value_type>(sum[1])};
    } else {
      return rounded<T>(sum[0]);
    }
  }

  static void add_block(const TermBlock& block, Sum* sums) {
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
