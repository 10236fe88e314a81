#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/engine/reduce/row_elements.hpp>

namespace kufunc::detail {

/// A left fold, or its scan, with a thread for each line. The terms lie along one axis.
template <Fold F, class Stored>
struct OrderedKernel {
  F fold;
  ReaderFor<Stored> reader;
  ReductionLayout lineup;
  Seeds<F> seeds;
  bool scans;

  KOKKOS_FUNCTION void operator()(std::int64_t line) const {
    const Tracks& terms = lineup.terms;
    const LineTerms<typename F::Term, Stored> values(reader, lineup, line);
    const std::int64_t results = lineup.lines.offset(track::results, line);
    const TermRange range = lineup.range_of(line);

    auto sum = seeds.of(fold, lineup, line);
    KUFUNC_DO_NOT_UNROLL
    for (std::int64_t term = range.begin; term < range.end; ++term) {
      sum.merge(fold, values(term));
      if (scans) write(lineup.results, results + term * terms.stride(track::results), sum.value());
    }
    if (!scans) write(lineup.results, results, sum.value());
  }
};

template <class Stored, class Space, Fold F>
void fold_in_order(const Space& exec, const F& fold, const Reduction& reduction) {
  const Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>> lines(exec, 0,
                                                                          reduction.lines.size());
  launch_kernel(
      kernel_label(reduction.name, "ordered"), lines,
      OrderedKernel<F, Stored>{
          fold, ReaderFor<Stored>(reduction.fused), reduction, {fold, reduction}, reduction.scans});
}

}  // namespace kufunc::detail
